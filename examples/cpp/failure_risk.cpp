// Validates a model of failure on simulated accounts, and saves the results into the folder that it is given.
#include <iostream>

#include "ledgerwood/analysis/risk/risk.h"
#include "ledgerwood/analysis/sample.h"

int main(int argc, char** argv) {
  using namespace ledgerwood;
  if (argc != 2) {
    std::cerr << "Usage: failure_risk FOLDER\n";
    return 2;
  }
  try {
    const Context context;
    // InputFile{"accounts.csv"} reads a file instead.
    const std::vector files{InputFile::of_table(simulate_accounts({.firms = 400, .years = 6}, context).accounts)};

    RiskOptions options;
    options.study.target = "failed";
    options.study.accounts.drop = {"misstated"};
    options.study.recipe.learner = "boost";
    options.study.recipe.settings = {{"n_estimators", "30"}};
    options.protocol.test_size = 0.4;

    const RiskResult result = assess_risk(files, options, context);
    std::cout << "Held-out AUC: " << result.assessment[Metric::auc].value << '\n';
    write_outputs(argv[1], output_files(result, context), {});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
