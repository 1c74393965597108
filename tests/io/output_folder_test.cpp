#include "ledgerwood/io/output_folder.h"

#include <fmt/ranges.h>

#include <set>
#include <thread>

#include "ledgerwood/io/folder_update.h"
#include "support/expect_error.h"
#include "support/scratch_folder.h"

namespace ledgerwood {
namespace {

class OutputFolder : public testing::Test {
 protected:
  // Each file holds the mark.
  std::vector<std::string> run(const std::string& mark, const std::vector<std::string>& names,
                               const std::vector<std::filesystem::path>& inputs = {}) const {
    std::vector<OutputFile> files;
    files.reserve(names.size());
    for (const std::string& name : names) files.push_back({name, [&](std::ostream& out) { out << mark; }});
    return write_outputs(folder.path(), files, inputs);
  }

  // All but the records, as "a=1 sub/ sub/b=2".
  std::string contents() const {
    std::set<std::string> entries;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      const std::string name = entry.path().lexically_relative(folder.path());
      if (!name.ends_with(".ledgerwood")) entries.insert(name + (entry.is_directory() ? "/" : "=" + folder.read(name)));
    }
    return fmt::format("{}", fmt::join(entries, " "));
  }

  ScratchFolder folder;
};

TEST_F(OutputFolder, AFailedWriteLeavesEarlierOutputs) {
  run("1", {"a", "c"});
  const std::vector<OutputFile> files = {{"a", [](std::ostream& out) { out << "2"; }},
                                         {"b", [](std::ostream&) { throw InputError("failed"); }}};
  EXPECT_THAT([&] { write_outputs(folder.path(), files, {}); }, refuses("failed"));
  EXPECT_THAT([&] { run("2", {"a"}, {folder.path() / "a"}); }, refuses("replace this input"));
  EXPECT_THAT([&] { check_output_folder(folder.path() / "a/inside"); }, refuses("is a file"));
  EXPECT_EQ(contents(), "a=1 c=1");
}

TEST_F(OutputFolder, AFailedMoveUndoesThoseBeforeIt) {
  const std::vector<Move> moves = {{folder.write("a", "1"), folder.path() / "b"},
                                   {folder.path() / "absent", folder.path() / "c"}};
  EXPECT_THROW(move_together(moves), std::system_error);
  EXPECT_EQ(contents(), "a=1");
}

TEST_F(OutputFolder, ARerunRemovesOnlyItsOwnUnchangedFiles) {
  run("1", {"summary", "stale", "edited", "model"});
  run("0", {"unrelated"});
  folder.write("edited", "7");
  folder.write("notes", "mine");
  EXPECT_THAT(run("2", {"summary"}, {folder.path() / "model"}), testing::ElementsAre("stale"));
  // The model was an input once, and no longer belongs with the summary.
  run("3", {"summary"});
  EXPECT_EQ(contents(), "edited=7 model=1 notes=mine summary=3 unrelated=0");
}

TEST_F(OutputFolder, AFolderThatWasReadLosesNothing) {
  run("1", {"summary", "table"});
  folder.write("scores", "mine");
  EXPECT_THAT([&] { run("2", {"scores"}, {folder.path()}); }, refuses("replace this input"));
  run("2", {"summary"}, {folder.path()});
  EXPECT_EQ(contents(), "scores=mine summary=2 table=1");
}

TEST_F(OutputFolder, SubfoldersAreRetiredOnlyByARunWithSubfolders) {
  run("1", {"summary", "gone/a", "kept/a", "kept/b", "noted/a", "redone/a"});
  folder.write("noted/notes", "mine");
  const OutputFile own_run{"a", [](std::ostream& out) { out << "own"; }};
  write_outputs(folder.path() / "redone", {&own_run, 1}, {});
  EXPECT_THAT(run("2", {"summary"}), testing::IsEmpty());
  run("3", {"summary", "kept/a"});
  EXPECT_EQ(contents(), "kept/ kept/a=3 noted/ noted/notes=mine redone/ redone/a=own summary=3");
}

TEST_F(OutputFolder, ADamagedRecordRemovesNothing) {
  const ScratchFolder elsewhere;
  elsewhere.write("empty", "");
  const Json outside = {{"runs", {{{"a", ""}, {elsewhere.path() / "empty", "0 00000000"}}}},
                        {"subfolders", Json::object()}};
  for (const std::string& record : {std::string("{\"runs\": [{"), std::string("[]"), outside.dump()}) {
    run("1", {"a", "b"});
    folder.write(".ledgerwood", record);
    run("2", {"a"});
    EXPECT_EQ(contents(), "a=2 b=1");
  }
  EXPECT_TRUE(std::filesystem::exists(elsewhere.path() / "empty"));
}

TEST_F(OutputFolder, RunsAtTheSameTimeNeverMix) {
  const auto repeat = [&](const std::string& mark) {
    for (int i = 0; i < 10; ++i) {
      run(mark, {"a", "b", mark});
      const FolderLock lock(folder.path(), FolderLock::Purpose::reading);
      EXPECT_THAT(contents(), testing::AnyOf("a=x b=x x=x", "a=y b=y y=y"));
    }
  };
  const std::jthread other(repeat, "x");
  repeat("y");
}

}  // namespace
}  // namespace ledgerwood
