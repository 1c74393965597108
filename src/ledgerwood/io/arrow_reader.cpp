// Parquet, Feather, and tables that another library holds in memory.
#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>

#include <cmath>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/arrow_tables.h"
#include "ledgerwood/io/formats.h"
#include "ledgerwood/io/read.h"

namespace ledgerwood {
namespace {

using arrow::Type;

template <class Array>
const Array& as(const arrow::Array& array) {
  return static_cast<const Array&>(array);
}

// Calls visit with a function that gives a cell's number. False for a type that holds none.
template <class Visit>
bool with_numbers(const arrow::Array& array, Visit visit) {
  const auto values = [&]<class T>(T, double divisor = 1) {
    const T* data = array.data()->GetValues<T>(1);
    visit([=](std::int64_t i) { return divisor == 1 ? static_cast<double>(data[i]) : std::floor(data[i] / divisor); });
    return true;
  };
  const auto decimals = [&](const auto& typed) {
    visit([&](std::int64_t i) { return std::stod(typed.FormatValue(i)); });
    return true;
  };
  switch (array.type_id()) {
    case Type::DOUBLE:
      return values(double{});
    case Type::FLOAT:
      return values(float{});
    case Type::INT8:
      return values(std::int8_t{});
    case Type::INT16:
      return values(std::int16_t{});
    case Type::INT32:
    case Type::DATE32:
      return values(std::int32_t{});
    case Type::INT64:
      return values(std::int64_t{});
    case Type::UINT8:
      return values(std::uint8_t{});
    case Type::UINT16:
      return values(std::uint16_t{});
    case Type::UINT32:
      return values(std::uint32_t{});
    case Type::UINT64:
      return values(std::uint64_t{});
    case Type::DATE64:
      return values(std::int64_t{}, 86400e3);
    case Type::TIMESTAMP:
      return values(
          std::int64_t{},
          86400 * std::pow(1000, static_cast<int>(static_cast<const arrow::TimestampType&>(*array.type()).unit())));
    case Type::DECIMAL32:
      return decimals(as<arrow::Decimal32Array>(array));
    case Type::DECIMAL64:
      return decimals(as<arrow::Decimal64Array>(array));
    case Type::DECIMAL128:
      return decimals(as<arrow::Decimal128Array>(array));
    case Type::DECIMAL256:
      return decimals(as<arrow::Decimal256Array>(array));
    case Type::NA:
      visit([](std::int64_t) { return kMissing; });
      return true;
    default:
      return false;
  }
}

std::optional<std::string_view> text_at(const arrow::Array& array, std::int64_t i) {
  switch (array.type_id()) {
    case Type::STRING:
      return as<arrow::StringArray>(array).GetView(i);
    case Type::LARGE_STRING:
      return as<arrow::LargeStringArray>(array).GetView(i);
    case Type::STRING_VIEW:
      return as<arrow::StringViewArray>(array).GetView(i);
    case Type::BOOL:
      return as<arrow::BooleanArray>(array).Value(i) ? "true" : "false";
    default:
      return {};
  }
}

// A timestamp with a zone is stored in UTC, where local midnight falls within half a day of midnight.
void to_local_days(const arrow::Array& array, std::vector<double>& days) {
  const auto& type = static_cast<const arrow::TimestampType&>(*array.type());
  if (type.timezone().empty() || type.timezone() == "UTC") return;
  const double ticks_a_day = 86400 * std::pow(1000, static_cast<int>(type.unit()));
  for (std::int64_t i = 0; i < array.length(); ++i) {
    if (array.IsValid(i)) days[i] = std::round(as<arrow::TimestampArray>(array).Value(i) / ticks_a_day);
  }
}

std::optional<Column> column_of(const arrow::Array& array) {
  if (array.type_id() == Type::DICTIONARY) {
    const auto& coded = as<arrow::DictionaryArray>(array);
    Rows rows(array.length());
    for (Row i = 0; i < rows.size(); ++i) rows[i] = array.IsNull(i) ? kNoRow : coded.GetValueIndex(i);
    return column_of(*coded.dictionary()).transform([&](const Column& levels) { return levels.take(rows); });
  }
  std::vector<double> numbers(array.length());
  const auto fill = [&](auto number) {
    for (std::int64_t i = 0; i < array.length(); ++i) numbers[i] = array.IsNull(i) ? kMissing : number(i);
  };
  if (with_numbers(array, fill)) {
    if (array.type_id() == Type::TIMESTAMP) to_local_days(array, numbers);
    if (arrow::is_temporal(array.type_id())) return Column::of_dates("", std::move(numbers));
    const bool inexact = std::ranges::any_of(numbers, [](double value) { return value >= 0x1p53; });
    if (!inexact || !arrow::is_integer(array.type_id())) return Column::of_numbers("", std::move(numbers));
    // Long identifiers would lose their last digits as doubles.
    std::vector<std::string> digits(array.length());
    for (std::int64_t i = 0; i < array.length(); ++i) {
      if (array.IsValid(i)) digits[i] = (*array.GetScalar(i))->ToString();
    }
    return Column::of_text("", digits);
  }
  std::vector<std::string_view> cells(array.length());
  for (std::int64_t i = 0; i < array.length(); ++i) {
    if (array.IsNull(i)) continue;
    const auto text = text_at(array, i);
    if (!text) return {};
    cells[i] = *text;
  }
  return Column::of_views("", cells);
}

std::shared_ptr<arrow::io::BufferReader> input_of(const Bytes& bytes) {
  return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes.view));
}

}  // namespace

Table table_of(const arrow::Table& stored, const std::string& source, const Context& context) {
  if (stored.num_rows() == 0) throw InputError("{}: it has column names but no rows. Export it again.", source);
  std::vector<std::optional<Column>> columns(stored.num_columns());
  context.parallel_for(columns.size(), [&](std::size_t i) {
    const arrow::ArrayVector& chunks = stored.column(i)->chunks();
    const auto whole = chunks.size() == 1 ? chunks[0] : checked(arrow::Concatenate(chunks), source);
    if (const arrow::Status status = whole->ValidateFull(); !status.ok()) checked<bool>(status, source);
    columns[i] = column_of(*whole);
  });
  Table table{source};
  for (int i = 0; i < stored.num_columns(); ++i) {
    const arrow::Field& field = *stored.field(i);
    if (!columns[i]) {
      context.notice(
          fmt::format("{}: left out column '{}', which holds {}.", source, field.name(), field.type()->ToString()));
      continue;
    }
    columns[i]->name = table.unused_name(field.name());
    table.columns.push_back(std::move(*columns[i]));
  }
  if (table.columns.empty()) throw InputError("{}: no column holds numbers, dates or text. Flatten it first.", source);
  return table;
}

Table read_arrow_stream(void* stream, const std::string& source, const Context& context) {
  const auto reader = checked(arrow::ImportRecordBatchReader(static_cast<ArrowArrayStream*>(stream)), source);
  return table_of(*checked(reader->ToTable(), source), source, context);
}

RawTable read_parquet(const Bytes& bytes, const Context& context) {
  const auto reader = checked(parquet::arrow::OpenFile(input_of(bytes), arrow::default_memory_pool()), bytes.source);
  reader->set_use_threads(context.threads() > 1);
  return {table_of(*checked(reader->ReadTable(), bytes.source), bytes.source, context)};
}

RawTable read_feather(const Bytes& bytes, const Context& context) {
  const auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(input_of(bytes)), bytes.source);
  return {table_of(*checked(reader->ToTable(), bytes.source), bytes.source, context)};
}

}  // namespace ledgerwood
