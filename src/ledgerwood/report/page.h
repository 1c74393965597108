// A report as values. Every string is plain text, and is escaped where it is written out.
#pragma once

#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "ledgerwood/base/json.h"

namespace ledgerwood {

struct Paragraph {
  std::string text;
};

struct Bullets {
  std::vector<std::string> items;
};

// Shown in a fixed-width font, with its line breaks: a command, or a tree's rules.
struct Listing {
  std::string text;
};

// Columns whose cells are numbers align right. Readers can sort it, and search it when it is long.
struct Grid {
  std::string caption;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

// Traces and layout in plotly.js's own terms; see charts.h. Charts in a row sit side by side where there is room.
struct Chart {
  std::string title;
  std::string note;
  Json traces = Json::array();
  Json layout = Json::object();
  bool wide = false;
};

// Many cards, of which the reader sees one at a time, chosen by its name. The first is shown to begin with.
struct Picker {
  struct Card {
    std::string name;
    std::string text;
    std::vector<std::vector<std::string>> rows;
    Json trace;
  };

  std::string label;
  Grid grid;    // for each card's rows
  Chart chart;  // for each card's trace, which is laid over the chart's first
  std::vector<Card> cards;
};

struct Section {
  std::string title;
  std::vector<std::variant<Paragraph, Bullets, Listing, Grid, Chart, Picker>> parts;
};

struct Headline {
  std::string label;
  std::string value;
  std::string note;
};

// A part that a script draws from data as the reader goes, for more than a page could lay out at once.
struct Explorer {
  Json index;                      // read at once
  std::vector<std::string> packs;  // read on demand; see pack.h
  std::string script;              // ours, and so not escaped; it may use page.js
  std::string style;               // likewise
};

struct Page {
  std::string title;
  std::string subtitle;
  std::vector<std::string> verdict;  // the answer in plain words, before anything else
  bool caution = false;              // the verdict is a warning
  std::vector<Headline> headlines;
  std::vector<Section> sections;
  Explorer explorer;    // above the sections, if it has a script
  std::string command;  // that reproduces the report; shown last
};

// One file that needs no network.
void write_html(const Page& page, std::ostream& out);

}  // namespace ledgerwood
