#include "ledgerwood/analysis/model_section.h"

#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "ledgerwood/base/text.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/report/format.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kMostPrintedRules = 40;
constexpr std::size_t kMostListedRows = 1000;
constexpr int kMostDrawnLeaves = 12;

const std::map<std::string, std::string> kCaptions = {
    {"blend_weights", "The weight of each member of the blend"},
    {"coefficients", "Coefficients, in the units of the inputs as the model saw them"},
    {"components", "Principal components"},
    {"correlated_inputs", "Inputs left out because a more informative one moves with them"},
    {"found_ratios", "Ratios that the search found"},
    {"resampling", "Training rows before and after resampling"},
    {"search", "Settings tried on inner folds, best first"},
    {"selected_inputs", "Selected inputs, most informative first"},
    {"stack_members", "Members of the stack"},
    {"text_components", "Texts, as principal components of their embeddings"},
};

std::string label(std::string key) {
  std::ranges::replace(key, '_', ' ');
  if (!key.empty()) key[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(key[0])));
  return key;
}

std::string caption(const std::string& key) { return kCaptions.contains(key) ? kCaptions.at(key) : label(key); }

std::string cell(const Json& value) {
  if (value.is_null()) return "n/a";
  if (value.is_number()) return readable(value.get<double>());
  if (value.is_string()) return value;
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  std::vector<std::string> items;
  for (const auto& [key, item] : value.items()) items.push_back((value.is_object() ? key + " = " : "") + cell(item));
  return fmt::to_string(fmt::join(items, ", "));
}

Grid records(const std::string& key, const Json& list) {
  Grid grid{caption(key)};
  for (const auto& field : list.front().items()) grid.header.push_back(label(field.key()));
  for (const Json& record : list) {
    if (grid.rows.size() == kMostListedRows) {
      grid.caption += fmt::format(" (the first {} of {})", with_commas(kMostListedRows), with_commas(list.size()));
      break;
    }
    std::vector<std::string>& row = grid.rows.emplace_back();
    for (const auto& field : list.front().items()) row.push_back(cell(record.value(field.key(), Json())));
  }
  return grid;
}

// A rule or node holds `failure_rate`, `mean` or `class_shares`.
std::string outcome(const Json& part) {
  if (part.contains("failure_rate")) return "failure rate " + percent(part["failure_rate"]);
  if (part.contains("mean")) return "mean " + cell(part["mean"]);
  std::vector<std::string> shares;
  for (const double share : part.at("class_shares")) shares.push_back(percent(share));
  return fmt::format("class shares {}", fmt::join(shares, " / "));
}

std::string conditions(const Json& rule) {
  const std::vector<std::string> parts = rule.at("conditions");
  return parts.empty() ? "any row" : fmt::to_string(fmt::join(parts, " and "));
}

std::string rules_caveat(const Json& description) {
  std::string caveat = "Support and outcome are those of the training rows, so they flatter the rules.";
  if (description.contains("resampling")) caveat += " They count rows after resampling, so rates are not real ones.";
  if (description.contains("scaling")) caveat += " Thresholds are on the scaled inputs.";
  return caveat;
}

Grid rules_grid(const Json& rules) {
  Json listed = Json::array();
  for (const Json& rule : rules) {
    const std::string name = rule.contains("failure_rate") ? "failure rate "
                             : rule.contains("mean")       ? "mean "
                                                           : "class shares ";
    listed.push_back({{"if", conditions(rule)},
                      {"support", percent(rule.at("support"))},
                      {"rows", rule.at("rows")},
                      {std::string(trim(name)), outcome(rule).substr(name.size())}});
  }
  return records("rules", listed);
}

// Draws from left to right, where long names fit, and as many levels as stay legible.
class TreeDrawing {
 public:
  explicit TreeDrawing(const Json& root) {
    const int depth = depth_of(root);
    while (levels_ < std::min(depth, 4) && (levels_ == 0 || leaves_within(root, levels_ + 1) <= kMostDrawnLeaves)) {
      ++levels_;
    }
    place(root, 0);
    if (levels_ < depth)
      chart.note = fmt::format("The first {} of {}; the rules go further.", levels_, counted(depth, "level"));
    chart.traces.push_back({{"type", "scatter"},
                            {"mode", "lines"},
                            {"x", x_},
                            {"y", y_},
                            {"hoverinfo", "skip"},
                            {"line", {{"color", "#8a8f98"}, {"width", 1}}}});
    chart.layout["xaxis"] = {{"visible", false}, {"range", {-0.45, levels_ + 0.55}}};
    chart.layout["yaxis"] = {{"visible", false}, {"range", {next_ - 0.5, -0.5}}};
    chart.layout["height"] = 60 + 62 * next_;
  }

  Chart chart{.title = "The tree", .wide = true};

 private:
  static int depth_of(const Json& node) {
    int depth = 0;
    if (!node.contains("branches")) return depth;
    for (const Json& branch : node["branches"]) depth = std::max(depth, 1 + depth_of(branch));
    return depth;
  }

  static int leaves_within(const Json& node, int levels) {
    if (levels == 0 || !node.contains("branches")) return 1;
    int leaves = 0;
    for (const Json& branch : node["branches"]) leaves += leaves_within(branch, levels - 1);
    return leaves;
  }

  // Returns the height at which the node was put.
  double place(const Json& node, int level) {
    std::vector<double> children;
    if (level < levels_ && node.contains("branches")) {
      for (const Json& branch : node["branches"]) children.push_back(place(branch, level + 1));
    }
    const double height = children.empty() ? next_++ : std::midpoint(children.front(), children.back());
    for (const double child : children) {
      x_.insert(x_.end(), {level, level + 0.5, level + 0.5, level + 1, nullptr});
      y_.insert(y_.end(), {height, height, child, child, nullptr});
    }
    const std::string input = node.value("input", "All rows");
    const std::string test = node.value("test", "");
    chart.layout["annotations"].push_back(
        {{"x", level},
         {"y", height},
         {"text", fmt::format("<b>{}</b><br>{}<br>{}", chart_text(input, 26),
                              chart_text(test, 20) + chart_text(fmt::format(" ({})", percent(node.at("support")))),
                              chart_text(outcome(node), 32))},
         {"hovertext", chart_text(input + " " + test)},
         {"showarrow", false},
         {"font", {{"size", 11}}},
         {"bgcolor", node.contains("branches") ? "#ffffff" : "#e6f1f8"},
         {"bordercolor", "#8a8f98"},
         {"borderpad", 3}});
    return height;
  }

  int levels_ = 0;
  int next_ = 0;
  Json::array_t x_;
  Json::array_t y_;
};

}  // namespace

Section model_section(const Json& description) {
  Section section{"The fitted model"};
  if (!description.is_object()) return section;
  Grid facts{"", {"Fact", "Value"}};
  for (const auto& [key, value] : description.items()) {
    if (value.empty() || key == "text_map") continue;  // which has a section of its own
    if (key == "rules") {
      section.parts.emplace_back(rules_grid(value));
      section.parts.emplace_back(Paragraph{rules_caveat(description)});
    } else if (key == "tree") {
      section.parts.emplace_back(TreeDrawing(value).chart);
    } else if (value.is_primitive()) {
      facts.rows.push_back({label(key), cell(value)});
    } else if (value.is_array() && value.front().is_object()) {
      section.parts.emplace_back(records(key, value));
    } else if (value.is_array()) {
      Bullets bullets;
      for (const Json& item : value) bullets.items.push_back(cell(item));
      section.parts.emplace_back(Paragraph{caption(key) + ":"});
      section.parts.emplace_back(std::move(bullets));
    } else {
      Grid grid{caption(key), {"Name", "Value"}};
      for (const auto& [name, item] : value.items()) grid.rows.push_back({name, cell(item)});
      section.parts.emplace_back(std::move(grid));
    }
  }
  if (!facts.rows.empty()) section.parts.emplace(section.parts.begin(), std::move(facts));
  return section;
}

std::string model_rules(const Json& description) {
  if (!description.contains("rules")) return "";
  const Json& rules = description["rules"];
  std::string text;
  for (std::size_t i = 0; i < std::min(rules.size(), kMostPrintedRules); ++i) {
    text += fmt::format("If {}:\n    {}, support {}\n", conditions(rules[i]), outcome(rules[i]),
                        percent(rules[i].at("support")));
  }
  if (rules.size() > kMostPrintedRules) {
    text += fmt::format("And {}. Raise --set min_support for fewer.\n",
                        counted(rules.size() - kMostPrintedRules, "more rule"));
  }
  return text + rules_caveat(description) + "\n";
}

}  // namespace ledgerwood
