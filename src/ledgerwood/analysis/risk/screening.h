// `distress` and `fraud` with no target: a ranking by the classic scores, and for fraud by an isolation forest too.
// Nothing can be validated without labels, and every output says so.
#pragma once

#include "ledgerwood/analysis/risk/risk.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {

struct Screening {
  RiskKind kind;
  Table predictions;  // `prediction` is a mean percentile, not a probability
  Table review;
  Json summary;
  Section method;
};

Screening screen(std::span<const InputFile> files, const RiskOptions& options, const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const Screening& result, const Context& context);
std::string terminal_summary(const Screening& result);

}  // namespace ledgerwood
