// Reason codes: the inputs that push a row's risk up the most, or move a number the most either way, in words.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "ledgerwood/model/model.h"
#include "ledgerwood/table/column.h"

namespace ledgerwood {

// What an explanation calls the value that a forecast sets out from. It is a part of the sum, but no reason for a move.
inline constexpr std::string_view kStartingValue = "starting value";

// The training median of each input that a model explains by, against which a value is called high or low.
using TypicalValues = std::map<std::string, double>;
TypicalValues typical_values(const Model& model, const Inputs& training, const Context& context);

// Explains the rows a piece at a time, to bound memory, and calls visit(the piece's rows, their explanation).
void explain_in_pieces(const Model& model, const Inputs& inputs, std::span<const Row> rows, const Context& context,
                       const std::function<void(std::span<const Row>, const Explanation&)>& visit);

class Reasons {
 public:
  static constexpr std::size_t kCount = 3;

  Reasons() = default;
  explicit Reasons(std::size_t rows, ScoreUnit unit = ScoreUnit::log_odds)
      : texts_(kCount, std::vector<std::string>(rows)), either_way_(unit == ScoreUnit::target) {}
  // Each rank in turn, with one text a row.
  explicit Reasons(std::vector<std::vector<std::string>> texts) : texts_(std::move(texts)) {}

  // Different rows may be recorded at the same time.
  void record(std::span<const Row> rows, const Explanation& explanation, const TypicalValues& typical);
  // reason_1 to reason_3.
  std::vector<Column> columns() const;

 private:
  std::vector<std::vector<std::string>> texts_;
  bool either_way_ = false;
};

}  // namespace ledgerwood
