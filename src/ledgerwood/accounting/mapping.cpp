#include "ledgerwood/accounting/mapping.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/saved.h"

namespace ledgerwood {
namespace {

const std::vector<std::string> kSpanNames = {"auto", "quarter", "ytd", "trailing", "year"};

}  // namespace

void AccountingOptions::declare(OptionSet& options) {
  options.pairs("item", items, "The column that holds a line item, as in sale=Turnover, cogs=-Costs or xrd=none.");
  options.pairs("formula", formulas, "A figure of your own, as in 'burn=-oancf / che'.");
  options.choice("flows", flows, {kSpanNames.begin(), kSpanNames.end() - 1},
                 "What the flows in quarterly rows cover, where their names do not say.");
  options.integer("year_end", year_end, 0, 12,
                  "The month in which fiscal years end, where no column says; 0 to find it.");
  options.number("unit", unit, 1, 1e12, "The unit of amounts, such as 1000 or 1e6. Only Ohlson's score depends on it.");
  options.number("price_index", price_index, 1e-6, 1e9, "The price level in Ohlson's score, with 1968 as 100.");
}

Json Mapping::to_json() const {
  Json saved = {{"items", Json::object()}, {"formulas", formulas}, {"history", history},
                {"year_end", year_end},    {"unit", unit},         {"price_index", price_index}};
  for (const MappedItem& item : items) {
    for (const Source& source : item.sources) {
      Json terms = Json::array();
      for (const Addend& term : source.columns) terms.push_back({{"name", term.name}, {"sign", term.sign}});
      saved["items"][item.id].push_back({{"columns", terms}, {"span", kSpanNames[static_cast<int>(source.span)]}});
    }
  }
  return saved;
}

Mapping Mapping::from_json(const Json& saved) {
  Mapping mapping{{},
                  saved.at("formulas").get<Pairs>(),
                  saved.at("history"),
                  saved.at("year_end"),
                  saved.at("unit"),
                  saved.at("price_index")};
  for (const auto& [id, sources] : saved.at("items").items()) {
    check_saved(!sources.empty(), "a line item's columns");
    MappedItem& item = mapping.items.emplace_back(id);
    for (const Json& entry : sources) {
      const auto span = std::ranges::find(kSpanNames, entry.at("span").get<std::string>());
      if (find_item(id) == nullptr || span == kSpanNames.end() || entry.at("columns").empty()) {
        throw InputError("The saved line item '{}' is not one that this version knows. Train the model again.", id);
      }
      Source& source = item.sources.emplace_back(Sum{}, static_cast<Span>(span - kSpanNames.begin()));
      for (const Json& term : entry.at("columns")) source.columns.push_back({term.at("name"), term.at("sign")});
    }
  }
  return mapping;
}

std::vector<std::string> Mapping::columns() const {
  std::vector<std::string> names;
  for (const MappedItem& item : items) {
    for (const Source& source : item.sources) {
      for (const Addend& term : source.columns) {
        if (!std::ranges::contains(names, term.name)) names.push_back(term.name);
      }
    }
  }
  return names;
}

std::string describe(const MappedItem& item) {
  constexpr std::array<std::string_view, 5> kSpans = {"", " (quarters summed)", " (year to date)", "", ""};
  std::vector<std::string> parts;
  parts.reserve(item.sources.size());
  for (const Source& source : item.sources) {
    if (item.sources[0].span == Span::trailing && source.span != Span::trailing) break;
    parts.push_back(sum_text(source.columns).append(kSpans[static_cast<int>(source.span)]));
  }
  return fmt::format("{}", fmt::join(parts, ", else "));
}

}  // namespace ledgerwood
