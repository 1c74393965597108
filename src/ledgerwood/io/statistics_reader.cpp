// Stata, SAS and SPSS files, through ReadStat. Dates are told by their display formats.
#include <arrow/util/utf8.h>
#include <readstat.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <map>
#include <ranges>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/formats.h"
#include "ledgerwood/io/unique_names.h"
#include "ledgerwood/table/dates.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

using Parse = readstat_error_t (*)(readstat_parser_t*, const char*, void*);

constexpr Day kEpoch1960 = -3653;
constexpr Day kEpoch1582 = -141428;

Parse parser_for(std::string_view contents) {
  if (contents.starts_with("<stata_dta>")) return readstat_parse_dta;
  if (contents.size() > 4 && contents[0] >= 104 && contents[0] <= 115 && (contents[1] == 1 || contents[1] == 2) &&
      contents[2] == 1)
    return readstat_parse_dta;
  if (contents.starts_with("$FL2") || contents.starts_with("$FL3")) return readstat_parse_sav;
  if (contents.starts_with("HEADER RECORD*******LIB")) return readstat_parse_xport;
  if (contents.size() > 32 && contents.substr(12, 8) == "\xc2\xea\x81\x60\xb3\x14\x11\xcf")
    return readstat_parse_sas7bdat;
  return nullptr;
}

struct Variable {
  std::string name;
  std::string label;
  std::string format;
  std::string value_labels;
  bool is_text;
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

struct Reading {
  const Bytes& bytes;
  std::string_view contents = bytes.view;
  std::size_t at = 0;
  int rows = -1;
  std::vector<Variable> variables;
  std::map<std::string, std::map<double, std::string>> value_labels;
  std::exception_ptr failure;
};

Reading& reading_of(void* context) { return *static_cast<Reading*>(context); }

// An exception must not pass through ReadStat, which is C.
template <class Work>
int handled(void* context, Work work) {
  try {
    work(reading_of(context));
    return READSTAT_HANDLER_OK;
  } catch (...) {
    reading_of(context).failure = std::current_exception();
    return READSTAT_HANDLER_ABORT;
  }
}

// ReadStat converts text only where the file states its encoding, which SAS transport files never do.
std::string stored_text(const char* stored, const Reading& reading) {
  const std::string_view text = stored == nullptr ? "" : stored;
  reading.bytes.allowance->take(reading.bytes.source, text.size());
  if (arrow::util::ValidateUTF8(text)) return std::string(text);
  throw InputError("{}: its text is not UTF-8. Name its encoding, as in --encoding windows-1252 or --encoding gbk.",
                   reading.bytes.source);
}

void read_from_memory(readstat_parser_t* parser, Reading& reading) {
  readstat_set_open_handler(parser, [](const char*, void*) { return 0; });
  readstat_set_close_handler(parser, [](void*) { return 0; });
  readstat_set_update_handler(parser, [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
  readstat_set_seek_handler(
      parser, [](readstat_off_t offset, readstat_io_flags_t whence, void* context) -> readstat_off_t {
        Reading& file = reading_of(context);
        offset += whence == READSTAT_SEEK_CUR ? file.at : whence == READSTAT_SEEK_END ? file.contents.size() : 0;
        if (offset < 0 || offset > std::ssize(file.contents)) return -1;
        file.at = offset;
        return offset;
      });
  readstat_set_read_handler(parser, [](void* buffer, std::size_t size, void* context) -> ssize_t {
    Reading& file = reading_of(context);
    const std::size_t copied = file.contents.copy(static_cast<char*>(buffer), size, file.at);
    file.at += copied;
    return copied;
  });
  readstat_set_io_ctx(parser, &reading);
}

void collect(readstat_parser_t* parser) {
  readstat_set_metadata_handler(parser, [](readstat_metadata_t* metadata, void* context) -> int {
    reading_of(context).rows = readstat_get_row_count(metadata);
    return READSTAT_HANDLER_OK;
  });
  readstat_set_variable_handler(parser, [](int, readstat_variable_t* variable, const char* labels, void* context) {
    return handled(context, [&](Reading& reading) {
      check_column_count(reading.bytes.source, reading.variables.size() + 1);
      reading.variables.push_back({stored_text(readstat_variable_get_name(variable), reading),
                                   stored_text(readstat_variable_get_label(variable), reading),
                                   stored_text(readstat_variable_get_format(variable), reading),
                                   stored_text(labels, reading),
                                   readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING});
    });
  });
  readstat_set_value_handler(parser, [](int, readstat_variable_t* variable, readstat_value_t value, void* context) {
    return handled(context, [&](Reading& reading) {
      const int index = readstat_variable_get_index(variable);
      if (index == 0) reading.bytes.allowance->take_cells(reading.bytes.source, 1, reading.variables.size());
      Variable& into = reading.variables.at(index);
      const bool missing = readstat_value_is_missing(value, variable) != 0;
      if (into.is_text) {
        into.texts.push_back(missing ? "" : stored_text(readstat_string_value(value), reading));
      } else {
        into.numbers.push_back(missing ? kMissing : readstat_double_value(value));
      }
    });
  });
  readstat_set_value_label_handler(parser, [](const char* set, readstat_value_t value, const char* label,
                                              void* context) {
    return handled(context, [&](Reading& reading) {
      if (readstat_value_type_class(value) != READSTAT_TYPE_CLASS_NUMERIC || std::isnan(readstat_double_value(value)))
        return;
      reading.value_labels[stored_text(set, reading)][readstat_double_value(value)] = stored_text(label, reading);
    });
  });
}

// Stata's years have 52 weeks, of which the last runs on to the year's end.
double end_of_stata_week(double week) {
  if (!(std::abs(week) < 1e5)) return kMissing;
  const int year = 1960 + static_cast<int>(std::floor(week / 52));
  const int weeks = static_cast<int>(std::floor(week)) - 52 * (year - 1960) + 1;
  return weeks == 52 ? month_end(year, 12) : month_end(year - 1, 12) + 7 * weeks;
}

// How a stored number becomes days since 1970, if its format shows a date.
std::function<double(double)> to_days(const std::string& stored_format, Parse parse) {
  std::string format = lower_case(stored_format);
  const auto counted_from = [](Day epoch, double ticks_a_day) {
    return [=](double x) { return std::floor(x / ticks_a_day) + epoch; };
  };
  const auto last_day = [](int months) {
    return [=](double x) { return std::abs(x) < 1e5 ? month_end(1960, (static_cast<int>(x) + 1) * months) : kMissing; };
  };
  if (parse == readstat_parse_dta) {
    std::erase(format, '-');
    if (format.starts_with("%td") || format.starts_with("%d")) return counted_from(kEpoch1960, 1);
    if (format.starts_with("%tc")) return counted_from(kEpoch1960, 86400e3);
    if (format.starts_with("%tw")) return end_of_stata_week;
    if (format.starts_with("%tm")) return last_day(1);
    if (format.starts_with("%tq")) return last_day(3);
    if (format.starts_with("%th")) return last_day(6);
    return {};
  }
  format.erase(format.find_last_not_of("0123456789.") + 1);
  if (parse == readstat_parse_sav) {
    if (listed(format, "date|adate|edate|sdate|jdate|qyr|moyr|wkyr|datetime|ymdhms"))
      return counted_from(kEpoch1582, 86400);
    return {};
  }
  const auto starts_with_any = [&](std::string_view starts) {
    return std::ranges::any_of(std::views::split(starts, '|'),
                               [&](auto start) { return format.starts_with(std::string_view(start)); });
  };
  if (listed(format, "e8601da|b8601da|is8601da|year|julian|minguo|nengo")) return counted_from(kEpoch1960, 1);
  if (starts_with_any("datetime|dateampm|mdyampm|dtdate|dtmonyy|dtyear|dtyyqc|dtwkdatx|nldatm|e8601d|b8601d|is8601d"))
    return counted_from(kEpoch1960, 86400);
  if (starts_with_any("date|yymm|yymon|mmyy|mmddyy|ddmmyy|monyy|yyq|worddat|weekdat|nldate"))
    return counted_from(kEpoch1960, 1);
  return {};
}

Column column_of(Variable& variable, const Reading& reading, Parse parse) {
  if (variable.is_text) return Column::of_text("", variable.texts);
  if (const auto days = to_days(variable.format, parse)) {
    std::ranges::transform(variable.numbers, variable.numbers.begin(), days);
    return Column::of_dates("", std::move(variable.numbers));
  }
  // A variable with a label for every value is a category, unless it is a flag.
  const auto labels = reading.value_labels.find(variable.value_labels);
  const auto labelled = [&](double value) { return std::isnan(value) || labels->second.contains(value); };
  const auto flag = [](double value) { return std::isnan(value) || value == 0 || value == 1; };
  if (labels == reading.value_labels.end() || !std::ranges::all_of(variable.numbers, labelled) ||
      std::ranges::all_of(variable.numbers, flag)) {
    return Column::of_numbers("", std::move(variable.numbers));
  }
  std::vector<std::string_view> texts(variable.numbers.size());
  std::ranges::transform(variable.numbers, texts.begin(), [&](double value) {
    return std::isnan(value) ? std::string_view() : labels->second.at(value);
  });
  return Column::of_views("", texts);
}

}  // namespace

bool is_statistics_file(std::string_view contents) { return parser_for(contents) != nullptr; }

RawTable read_statistics_file(const Bytes& bytes, const ReadOptions& options) {
  const std::unique_ptr<readstat_parser_t, decltype(&readstat_parser_free)> parser(readstat_parser_init(),
                                                                                   readstat_parser_free);
  arrow::util::InitializeUTF8();
  Reading reading{bytes};
  read_from_memory(parser.get(), reading);
  collect(parser.get());
  if (!options.encoding.empty()) readstat_set_file_character_encoding(parser.get(), options.encoding.c_str());
  const Parse parse = parser_for(bytes.view);
  const readstat_error_t error = parse(parser.get(), "", &reading);
  if (reading.failure) std::rethrow_exception(reading.failure);
  if (error != READSTAT_OK) {
    throw InputError("{}: {}. If it is cut short, export it again; if its text is the trouble, set --encoding.",
                     bytes.source, readstat_error_message(error));
  }
  RawTable raw{Table{bytes.source}};
  UniqueNames names;
  for (Variable& variable : reading.variables) {
    Column column = column_of(variable, reading, parse);
    column.name = names.add(variable.name);
    column.label = variable.label;
    raw.table.columns.push_back(std::move(column));
  }
  const auto whole = [&](const Column& column) { return column.size() == raw.table.rows(); };
  if (raw.table.rows() == 0 || std::cmp_greater(reading.rows, raw.table.rows()) ||
      !std::ranges::all_of(raw.table.columns, whole)) {
    throw InputError("{}: it has no rows, or is cut short. Export it again.", bytes.source);
  }
  return raw;
}

}  // namespace ledgerwood
