#include "ledgerwood/io/read.h"

#include <algorithm>
#include <ranges>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/formats.h"
#include "ledgerwood/io/layout.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

namespace fs = std::filesystem;

// What a folder or a zip is searched for. CSMAR puts a description, "...[DES][xlsx].txt", beside each table.
bool is_data_file(const fs::path& path, bool plain_text_too) {
  const std::string extension = lower_case(path.extension().string());
  if (path.filename().string().starts_with('.') || path.filename().string().starts_with("~$")) return false;
  return listed(extension,
                ".csv|.tsv|.gz|.zst|.xlsx|.xlsm|.xls|.parquet|.feather|.arrow|.dta|.sas7bdat|.xpt|.sav|.zsav|.json") ||
         (plain_text_too && listed(extension, ".txt|.tab|.dat|"));
}

class Reader {
 public:
  Reader(ReadOptions options, Contents& contents, const Context& context)
      : options_(std::move(options)), contents_(contents), context_(context) {}

  void read_input(const InputFile& file) {
    const fs::path& path = file.path;
    if (file.table) return add({*file.table});
    if (file.bytes) return read(unpacked({path.string(), *file.bytes, file.bytes}), true);
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) return read(read_bytes(path), true);
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
      if (entry.is_regular_file(ignored)) names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    read_each(path.string(), std::move(names), true, [&](const std::string& name) { return read_bytes(path / name); });
  }

 private:
  void read(const Bytes& bytes, bool may_be_archive) {
    context_.check_cancelled();
    const std::string_view start = bytes.view.substr(0, 512);
    if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) return read_zip(Zip(bytes), may_be_archive);
    if (start.starts_with("PAR1")) return add(read_parquet(bytes, context_));
    if (start.starts_with("ARROW1") || start.starts_with("\xff\xff\xff\xff")) return add(read_feather(bytes, context_));
    if (start.starts_with("\xd0\xcf\x11\xe0")) return add(read_xls(bytes, options_, context_));
    if (is_statistics_file(start)) return add(read_statistics_file(bytes, options_));
    if (start.starts_with("FEA1") && bytes.view.ends_with("FEA1"))
      throw InputError("{}: it is in the first version of Feather. Save it again with Arrow, or as CSV.", bytes.source);
    if (start.starts_with("PARE") && bytes.view.ends_with("PARE"))
      throw InputError("{}: it is encrypted Parquet. Save it again without encryption.", bytes.source);
    if (start.starts_with("%PDF") || start.starts_with("\x89PNG") || start.starts_with("Rar!") ||
        start.starts_with("7z\xbc\xaf"))
      refuse(bytes.source);
    const Bytes text = decode_text(bytes, options_.encoding, context_);
    const std::string opening = name_key(text.view.substr(0, 64));
    if (opening.starts_with("{\"") || opening.starts_with("[{") || opening == "{}") {
      return contents_.facts.append_range(std::views::as_rvalue(read_company_facts(text, options_)));
    }
    if (opening.starts_with("<!doctype") || opening.starts_with("<html") || opening.starts_with("<?xml"))
      refuse(bytes.source);
    add(read_csv(text, options_, context_));
  }

  [[noreturn]] static void refuse(const std::string& source) {
    throw InputError("{}: it is not in a format that can be read. Save its table as CSV, xlsx or Parquet.", source);
  }

  void read_zip(Zip zip, bool may_be_archive) {
    if (zip.has("xl/workbook.xml")) return add(read_xlsx(zip, options_, context_));
    if (zip.has("sub.txt") && zip.has("num.txt")) {
      return contents_.facts.append_range(std::views::as_rvalue(read_statement_data_set(zip, options_, context_)));
    }
    if (!may_be_archive || zip.has("[Content_Types].xml") || zip.has("mimetype")) refuse(zip.source());
    std::vector<std::string> names = zip.names();
    if (zip.has(options_.sheet)) {
      names = {options_.sheet};
      options_.sheet.clear();
    }
    read_each(zip.source(), names, false, [&](const std::string& name) {
      Bytes member = zip.read(name);
      if (names.size() > 1) member.source += "/" + name;
      return unpacked(std::move(member));
    });
  }

  template <class Load>
  void read_each(const std::string& source, std::vector<std::string> names, bool in_folder, Load load) {
    const auto wanted = [&](const std::string& name, bool text) {
      return is_data_file(name, text) || (in_folder && name.ends_with(".zip"));
    };
    const bool text = std::ranges::none_of(names, [&](const std::string& name) { return wanted(name, false); });
    const auto others =
        std::ranges::stable_partition(names, [&](const std::string& name) { return wanted(name, text); });
    if (others.size() == names.size())
      throw InputError("{}: there is no data file in it. Name a CSV, xlsx or Parquet file.", source);
    if (!others.empty()) context_.notice(fmt::format("{}: left out {}.", source, quoted_list(others, 3)));
    names.erase(others.begin(), others.end());
    for (std::size_t i = 0; i < names.size(); ++i) {
      read(load(names[i]), in_folder);
      context_.progress("Reading", i + 1, names.size());
    }
  }

  void add(RawTable raw) {
    check_column_count(raw.table.source, raw.table.columns.size());
    check_text_lengths(raw.table);
    if (!raw.lines.empty()) periods_to_rows(raw, options_, context_);
    interpret(raw, options_, context_);
    // A table that was joined already knows the file of each column.
    for (Column& column : raw.table.columns) {
      if (column.origin.empty()) column.origin = raw.table.source;
    }
    contents_.tables.push_back({std::move(raw.table), raw.title_unit});
  }

  ReadOptions options_;
  Contents& contents_;
  const Context& context_;
};

}  // namespace

void read_file(const InputFile& file, const ReadOptions& options, Contents& contents, const Context& context) {
  Reader(options, contents, context).read_input(file);
}

}  // namespace ledgerwood
