// A model for each multiple, and the intervals of the fair value that they give.
#pragma once

#include "ledgerwood/analysis/recipe.h"
#include "ledgerwood/analysis/value/multiples.h"

namespace ledgerwood {

// The input that dates a row.
inline constexpr std::string_view kPeriodInput = "period of the price";

// Each vector has a value for each row, which is NaN where there is none.
struct Valuation {
  static Valuation blank(std::size_t rows, std::size_t multiples);
  // Takes these rows' values from a valuation of them alone.
  void record(std::span<const Row> rows, const Valuation& part);
  // `prediction`, `actual`, `lower`, `upper`, `mispricing`, and each multiple's own columns.
  std::vector<Column> columns(const PricedRows& rows, const std::vector<double>& market) const;

  LogMultiples logs;
  std::vector<double> fair;
  PredictionBand band;
};

// For each row, `start`, the inputs' contributions and `claims` add up to the logarithm of the fair value.
struct ValueExplanation {
  // `base`, a column for each input, one for the claims, and `raw_score`.
  std::vector<Column> columns() const;

  std::vector<double> start;   // the firm at the training rows' average multiples, before any claims
  Explanation inputs;          // each multiple's SHAP values, by its weight in the fair value
  std::vector<double> claims;  // the step from that to equity
};

// Throws an InputError for choices that are unknown or do not go together.
void check_value_recipe(const RecipeOptions& recipe);

struct Valuer {
  // Every row has a market value. A multiple that too few of the firms have gets no model.
  static Valuer fit(const PricedRows& training, const RecipeOptions& recipe, const Context& context);
  // Learns the errors of fits that left out whole firms of the same training rows.
  void add_intervals(const PricedRows& training, const RecipeOptions& recipe, double coverage, const Context& context);

  // The first of the models, or null.
  ModelPtr lead() const;
  Valuation value(const PricedRows& rows, double coverage, const Context& context) const;
  ValueExplanation explain(const PricedRows& rows, const Context& context) const;

  std::vector<ModelPtr> models;
  ModelPtr errors;  // its band is that of log(market value / fair value); may be null
};

// The rows that the model of one multiple learns from, as places in `training`.
Rows rows_with_multiple(const PricedRows& training, std::size_t multiple);
// Without free text or monotone constraints.
Inputs plain_inputs(Inputs inputs);

}  // namespace ledgerwood
