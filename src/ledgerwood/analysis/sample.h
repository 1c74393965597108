// `sample`: a simulated panel of annual accounts. No real firm is in it.
//
// The planted effects, which tests recover:
//   log-odds of failing within a year = -6.5 + 5 * liabilities / assets - 12 * net income / assets
//                                       - 8 * cash / assets + 2 * [current liabilities exceed current assets, with a
//                                       loss]
//   A misstating firm books sales that it never collects, which swells receivables and accruals, for one to three
//   years. Board size affects nothing.
//   Market value is a fair value, which follows from sales, industry, profit and gearing, times a mispricing. Part of
//   that lasts, and the rest fades by 40% a year.
#pragma once

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/options.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct SampleOptions {
  void declare(OptionSet& options);

  int firms = 1000;
  int banks = 120;
  int years = 12;
};

struct Sample {
  Table accounts;  // the last year's labels are blank, as they would be in life
  Table truth;     // each row's true fair value and probability of failure
  Table banks;     // see efficiency/simulated_banks.h
};

Sample simulate_accounts(const SampleOptions& options, const Context& context);

// The files refer to the sample and the context.
std::vector<OutputFile> output_files(const Sample& sample, const Context& context);
std::string terminal_summary(const Sample& sample);

}  // namespace ledgerwood
