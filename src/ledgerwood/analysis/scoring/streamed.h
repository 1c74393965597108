// `score` on a file that need not fit in memory: a piece is read, scored and set down on disk before the next.
#pragma once

#include <filesystem>
#include <optional>

#include "ledgerwood/analysis/score.h"

namespace ledgerwood {

struct StreamedScores {
  std::vector<OutputFile> files;
  std::string summary;  // for the terminal
};

// The results wait in nameless files on the disk that holds `out`. Nothing if the files are small or have to be read
// whole, with a notice if the user could change that.
std::optional<StreamedScores> score_in_pieces(const FittedModel& fitted, std::span<const InputFile> files,
                                              const ScoreOptions& options, const std::filesystem::path& out,
                                              const Context& context);

inline std::vector<OutputFile> output_files(const StreamedScores& result, const Context& /*context*/) {
  return result.files;
}
inline std::string terminal_summary(const StreamedScores& result) { return result.summary; }

}  // namespace ledgerwood
