// `forecast`: a column or ratio some periods ahead, with intervals and the evidence for them.
#pragma once

#include "ledgerwood/analysis/forecast/forecaster.h"
#include "ledgerwood/analysis/supervised/drivers.h"
#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/evaluate/errors.h"
#include "ledgerwood/evaluate/protocol.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct ForecastOptions {
  ForecastOptions() { study.target = "roe"; }
  void declare(OptionSet& options);

  StudyOptions study;
  std::vector<std::string> horizons;
  int window = 0;
  std::vector<std::string> fill;
  bool levels = false;
  double coverage = 0.9;
  double clip_outcomes = kMissing;
  bool train_clipped = false;
  std::string fold;
  double test_size = kMissing;
  std::string test_from;
  int refit_every = 0;
  bool compare = false;
  std::vector<std::string> compare_learners;
  std::vector<std::string> firms;
};

// Errors on the rows as they are, and with forecasts and outcomes clipped.
struct Accuracy {
  Errors all;
  Errors clipped;
};

// Another way of forecasting the same rows.
struct Alternative {
  std::string name;
  std::string title;
  std::vector<double> prediction;
  Accuracy accuracy;
  double training_r_squared = kMissing;  // for other learners
};

// Some of the judged rows, such as one year's. Errors are clipped.
struct Segment {
  std::string group;  // "year", "industry", "size" or "profit"
  std::string name;
  Errors errors;
  Errors last_value;
  double coverage;
  double median_width;
};

struct HorizonResult {
  int periods;
  int months;
  Protocol protocol;
  Forecasts forecasts;
  PredictionBand middle_half;       // for fan charts
  std::vector<std::string> trials;  // the name of the fit that forecast each row
  ModelPtr model;                   // fitted to every known outcome
  double training_r_squared = kMissing;

  Rows judged;               // forecasts whose outcome is known
  std::size_t vanished = 0;  // forecasts that have fallen due, with no outcome
  Accuracy accuracy;
  double coverage = kMissing;
  double median_width = kMissing;
  std::vector<Alternative> baselines;  // the last value first
  std::vector<Alternative> leaderboard;
  std::vector<Segment> segments;
};

// Vectors by row follow the study's rows. Reasons and drivers are those of the first horizon.
struct ForecastResult {
  ForecastOptions options;
  Study study;
  Subject subject;
  std::vector<double> current;  // the subject in each row
  std::vector<bool> eligible;   // whether a row may train or be forecast
  OutcomeRange range;           // for clipped errors
  std::vector<HorizonResult> horizons;
  FittedModel fitted;
  Reasons reasons;
  std::vector<Driver> drivers;
  Rows live;  // each firm's latest row, largest expected fall first

  Json tree;  // see summarising_tree()

  Table prediction_table;
  Table outlook;  // the live rows
  Json summary;
};

ForecastResult forecast(std::span<const InputFile> files, const ForecastOptions& options, const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const ForecastResult& result, const Context& context);
std::string terminal_summary(const ForecastResult& result);

}  // namespace ledgerwood
