// Builders for the charts that reports share. Text is passed through chart_text(), since plotly.js reads tags in it.
#pragma once

#include <span>
#include <string_view>

#include "ledgerwood/report/page.h"

namespace ledgerwood {

// Users' text as plotly.js must be given it to show it unchanged, cut to the width of that many letters.
std::string chart_text(std::string_view text, std::size_t most = 200);
// Rounded to five digits, which is more than a screen shows and keeps the page small.
Json chart_numbers(std::span<const double> values);

Chart xy_chart(std::string title, std::string note, std::string_view x_label, std::string_view y_label);
Json line(std::string_view name, std::span<const double> x, std::span<const double> y);
// A grey dashed line to compare with, such as chance.
Json reference_line(std::string_view name, std::span<const double> x, std::span<const double> y);
Json points(std::string_view name, std::span<const double> x, std::span<const double> y);

// An axis whose places 0, 1, 2... carry the names, first at the top.
Json named_axis(std::span<const std::string> names);
// Horizontal bars, first at the top.
Chart bar_chart(std::string title, std::string note, std::string_view value_label, std::span<const std::string> names,
                std::span<const double> values);

}  // namespace ledgerwood
