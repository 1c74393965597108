#include "fuzz/fuzzer.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/time.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <random>
#include <ranges>
#include <set>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/bytes.h"
#include "ledgerwood/text/download.h"

namespace {

constexpr std::size_t kEdges = 1 << 18;
// NOLINTBEGIN(modernize-avoid-c-arrays): the callback below must call nothing, since that might call it back
bool seen_edges[kEdges];
// NOLINTEND(modernize-avoid-c-arrays)
std::size_t edge_count = 0;
std::size_t last_block = 0;
bool tracing = false;

}  // namespace

// The sanitizer build calls this from every block of the parsers' folders. Other builds fuzz without its guidance.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc() {
  if (!tracing) return;
  const auto block = reinterpret_cast<std::size_t>(__builtin_return_address(0));
  bool& seen = seen_edges[(block ^ last_block) % kEdges];
  edge_count += seen ? 0 : 1;
  seen = true;
  last_block = block * 31;
}

namespace ledgerwood {
namespace {

constexpr std::size_t kLongestInput = 1 << 16;
constexpr int kSecondsOfHang = 20;

constexpr std::array kExtremeNumbers = {"0",
                                        "-1",
                                        "1",
                                        "13",
                                        "255",
                                        "9999",
                                        "16385",
                                        "65536",
                                        "1e308",
                                        "-1e400",
                                        "1e-320",
                                        "1048576",
                                        "2147483647",
                                        "-2147483649",
                                        "nan",
                                        "0.5",
                                        "4294967296",
                                        "9999999999",
                                        "18446744073709551616"};

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Past it, SIGPROF ends the program.
void limit_processor_seconds(int seconds) {
  const itimerval limit{.it_value = {seconds, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

// What the target threw that it should not have, if anything.
std::string fault_in(const FuzzTarget& target, const std::string& input, std::size_t& accepted) {
  std::string fault;
  limit_processor_seconds(kSecondsOfHang);
  tracing = true;
  try {
    target.read(input);
    ++accepted;
  } catch (const InputError&) {
    fault.clear();
  } catch (const std::exception& error) {
    fault = error.what();
  }
  tracing = false;
  limit_processor_seconds(0);
  return fault;
}

void mutate_text(std::string& text, const std::string& other, std::span<const std::string> words, Random& random) {
  const std::size_t at = random.below(text.size() + 1);
  const std::size_t length = 1 + random.below(std::size_t{1} << random.below(8));
  const std::size_t digits = std::min(text.find_first_of("0123456789", at), text.size());
  const std::size_t line = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  switch (random.below(9)) {
    case 0:
      text.replace(at, 1, 1, static_cast<char>(random.below(random.below(4) == 0 ? 256 : 128)));
      break;
    case 1:
      text.erase(at, length);
      break;
    case 2:
      text.insert(at, other.substr(random.below(other.size() + 1), length));
      break;
    case 3:
      text.insert_range(text.begin() + at,
                        std::views::repeat(text.substr(at, length), 1 << random.below(9)) | std::views::join);
      break;
    case 4:
      text.replace(digits, text.find_first_not_of("0123456789", digits) - digits,
                   any_of_these(kExtremeNumbers, random));
      break;
    case 5:
      text.replace(digits, 1, std::to_string(random.below(10)));
      break;
    case 6:
      text.insert(line, text.substr(line, text.find('\n', line) + 1 - line));
      break;
    default:
      text.replace(at, random.below(2) * random.below(8), any_of_these(words, random));
  }
  text.resize(std::min(text.size(), kLongestInput));
}

}  // namespace

decltype(FuzzTarget::mutate) text_mutator(std::string_view words) {
  auto all = std::ranges::to<std::vector<std::string>>(std::views::split(words, ' '));
  all.append_range(std::array{" ", "\n"});
  return [all](std::string& text, const std::string& other, Random& random) { mutate_text(text, other, all, random); };
}

void fuzz(const FuzzTarget& target) {
  if (const std::string file = environment_text("LEDGERWOOD_FUZZ_INPUT"); !file.empty())
    return target.read(std::string(read_bytes(file).view));
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  const double seconds = std::strtod(environment_text("LEDGERWOOD_FUZZ_SECONDS").c_str(), nullptr);
  const double start = processor_seconds();
  const unsigned seed = seconds > 0 ? std::random_device()() : 0;
  const std::string unfinished = fmt::format("{}-{:x}-crash", name, seed);
  Random random(seed);
  std::vector<std::string> corpus = target.seeds;
  std::size_t accepted = 0;
  tracing = true;
  for (const std::string& input : corpus) EXPECT_NO_THROW(target.read(input)) << input.substr(0, 40);
  tracing = false;

  std::set<std::string> faults;
  int runs = 0;
  const auto report = [&] {
    fmt::println("{}: {} runs in {:.0f} s, {} accepted, {} edges, {} kept", name, runs, processor_seconds() - start,
                 accepted, edge_count, corpus.size());
    std::fflush(stdout);
  };
  for (double reported = start; seconds > 0 ? processor_seconds() < start + seconds : runs < target.brief_runs;
       ++runs) {
    std::string input = any_of_these(random.below(4) == 0 ? target.seeds : corpus, random);
    do {
      target.mutate(input, any_of_these(corpus, random), random);
    } while (random.below(2) == 0);
    // It is there only if the program dies.
    if (seconds > 0) std::ofstream(unfinished, std::ios::binary) << input;
    const std::size_t edges_before = edge_count;
    if (const std::string fault = fault_in(target, input, accepted); !fault.empty() && faults.insert(fault).second) {
      ADD_FAILURE() << "run " << runs << ": " << fault;
      if (seconds > 0) std::filesystem::copy_file(unfinished, fmt::format("{}-{:x}-{}", name, seed, runs));
    }
    if (seconds == 0) continue;
    std::filesystem::remove(unfinished);
    if (edge_count > edges_before) corpus.push_back(std::move(input));
    if (processor_seconds() < reported + 10) continue;
    reported = processor_seconds();
    report();
  }
  if (seconds > 0) report();
  EXPECT_GT(accepted, 0) << "no mutation got past the first checks";
}

}  // namespace ledgerwood
