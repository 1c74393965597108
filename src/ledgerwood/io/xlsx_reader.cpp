// Office Open XML workbooks, through pugixml. A formula gives the value that was saved with it.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/formats.h"
#include "ledgerwood/io/sheet.h"
#include "ledgerwood/table/dates.h"

namespace ledgerwood {
namespace {

constexpr Day kMacEpoch = -24107;  // 1904-01-01
constexpr std::size_t kMostRows = 1 << 20;
constexpr std::size_t kMostColumns = 1 << 14;
constexpr std::size_t kSheetPieceBytes = 128 << 10;

[[noreturn]] void damaged(const std::string& source) {
  throw InputError("{}: the workbook is damaged. Open it in a spreadsheet and save it again.", source);
}

// Without its namespace prefix.
std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

// The document points into the text.
void parse(std::string& text, pugi::xml_document& document, const std::string& source) {
  constexpr unsigned kOptions = pugi::parse_escapes | pugi::parse_cdata | pugi::parse_fragment |
                                pugi::parse_embed_pcdata | pugi::parse_ws_pcdata_single;
  if (!document.load_buffer_inplace(text.data(), text.size(), kOptions, pugi::encoding_utf8)) damaged(source);
}

template <class Visit>
void each_child(pugi::xml_node parent, std::string_view name, Visit visit) {
  for (const pugi::xml_node child : parent) {
    if (local(child.name()) == name) visit(child);
  }
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local(child.name()) == name; });
}

// Plain, or in runs of different fonts.
std::string rich_text(pugi::xml_node holder) {
  std::string text = child_named(holder, "t").text().get();
  each_child(holder, "r", [&](pugi::xml_node run) { text += child_named(run, "t").text().get(); });
  return text;
}

// Whether a number format shows a date: it has a year or a day outside its quotes and brackets.
bool shows_date(std::string_view format) {
  for (std::size_t at = 0; at < format.size(); ++at) {
    const char letter = format[at];
    if (letter == '"' || letter == '[') at = std::min(format.find(letter == '[' ? ']' : '"', at + 1), format.size());
    if (letter == '\\' || letter == '_' || letter == '*') ++at;
    if (std::string_view("yYdD").contains(letter)) return true;
  }
  return false;
}

struct Style {
  bool date = false;
  std::size_t digits = 0;  // of a format such as 000000, which shows a code with its leading zeros
};

std::vector<Style> styles_in(pugi::xml_node root) {
  std::map<int, Style> formats;
  // The built-in formats of dates, with those of East Asian editions.
  for (const int id : {14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58}) formats[id] = {true};
  each_child(child_named(root, "numFmts"), "numFmt", [&](pugi::xml_node own) {
    const std::string_view code = own.attribute("formatCode").value();
    const bool zeros = code.size() > 1 && code.size() <= 30 && code.find_first_not_of('0') == std::string_view::npos;
    formats[own.attribute("numFmtId").as_int()] = {shows_date(code), zeros ? code.size() : 0};
  });
  std::vector<Style> styles;
  each_child(child_named(root, "cellXfs"), "xf",
             [&](pugi::xml_node style) { styles.push_back(formats[style.attribute("numFmtId").as_int()]); });
  return styles;
}

// What the sheets share.
struct Workbook {
  std::vector<std::string> names;  // hidden sheets last
  std::vector<std::string> parts;
  std::vector<Style> styles;
  std::vector<std::string> texts;
  Day epoch = kSpreadsheetEpoch;
};

Workbook workbook_in(Zip& zip) {
  const auto with_part = [&](std::string_view name, auto use) {
    if (!zip.has(name)) return;
    std::string text(zip.read(name).view);
    pugi::xml_document document;
    parse(text, document, zip.source());
    use(document.document_element());
  };
  Workbook book;
  std::map<std::string, std::string> targets;
  with_part("xl/_rels/workbook.xml.rels", [&](pugi::xml_node root) {
    each_child(root, "Relationship", [&](pugi::xml_node link) {
      const std::string target = link.attribute("Target").value();
      targets[link.attribute("Id").value()] = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    });
  });
  with_part("xl/workbook.xml", [&](pugi::xml_node root) {
    if (child_named(root, "workbookPr").attribute("date1904").as_bool()) book.epoch = kMacEpoch;
    for (const bool hidden : {false, true}) {
      each_child(child_named(root, "sheets"), "sheet", [&](pugi::xml_node sheet) {
        if (std::string_view(sheet.attribute("state").value()).contains("idden") != hidden) return;
        book.names.emplace_back(sheet.attribute("name").value());
        book.parts.push_back(
            targets[sheet.find_attribute([](pugi::xml_attribute id) { return local(id.name()) == "id"; }).value()]);
      });
    }
  });
  with_part("xl/styles.xml", [&](pugi::xml_node root) { book.styles = styles_in(root); });
  with_part("xl/sharedStrings.xml", [&](pugi::xml_node root) {
    each_child(root, "si", [&](pugi::xml_node text) { book.texts.push_back(rich_text(text)); });
  });
  return book;
}

// Some whole rows of a sheet.
struct SheetPiece {
  struct Cell {
    std::size_t column;
    SheetCell cell;  // a negative text is one of the piece's own, counted from -1
  };

  std::string xml;
  std::vector<std::pair<std::size_t, std::size_t>> rows;  // each one's number, or 0 if unstated, and its count of cells
  std::vector<Cell> cells;
  std::vector<std::string> texts;
  std::size_t unsaved_formulas = 0;
};

SheetCell read_cell(pugi::xml_node node, std::string_view type, Style style, const Workbook& book, SheetPiece& piece) {
  const auto own_text = [&](std::string text) {
    piece.texts.push_back(std::move(text));
    return SheetCell{SheetCell::Kind::text, -static_cast<double>(piece.texts.size())};
  };
  if (type == "inlineStr") return own_text(rich_text(child_named(node, "is")));
  const std::string_view value = child_named(node, "v").text().get();
  if (value.empty()) {
    piece.unsaved_formulas += type == "n" && !child_named(node, "f").empty();
    return {};
  }
  if (type == "b") return own_text(value == "1" ? "true" : "false");
  double number = 0;
  if ((type != "n" && type != "s") || fast_float::from_chars(value.begin(), value.end(), number).ec != std::errc{})
    return own_text(std::string(value));
  if (type == "s")
    return number >= 0 && number < book.texts.size() ? SheetCell{SheetCell::Kind::text, number} : own_text("#REF!");
  if (style.date && std::abs(number) < 3e6) return {SheetCell::Kind::date, std::floor(number) + book.epoch};
  if (style.digits > 0 && number >= 0 && number == std::floor(number))
    return own_text(fmt::format("{:0{}.0f}", number, style.digits));
  return {SheetCell::Kind::number, number};
}

void read_piece(SheetPiece& piece, const Workbook& book, const std::string& source) {
  pugi::xml_document document;
  parse(piece.xml, document, source);
  piece.cells.reserve(piece.xml.size() / 24);
  each_child(document, "row", [&](pugi::xml_node row) {
    const std::size_t before = piece.cells.size();
    std::size_t column = 0;
    each_child(row, "c", [&](pugi::xml_node node) {
      std::string_view type = "n";
      Style style;
      ++column;
      for (auto attribute = node.first_attribute(); !attribute.empty(); attribute = attribute.next_attribute()) {
        const char* name = attribute.name();
        const char* value = attribute.value();
        if (name[0] == '\0' || name[1] != '\0') continue;
        if (name[0] == 't') type = value;
        if (name[0] == 's' && attribute.as_uint() < book.styles.size()) style = book.styles[attribute.as_uint()];
        if (name[0] != 'r') continue;
        for (column = 0; *value >= 'A' && *value <= 'Z'; ++value) column = 26 * column + (*value - 'A' + 1);
      }
      const SheetCell cell = read_cell(node, type, style, book, piece);
      if (cell.kind != SheetCell::Kind::empty) piece.cells.push_back({column, cell});
    });
    piece.rows.emplace_back(row.attribute("r").as_uint(), piece.cells.size() - before);
  });
}

// Unpacks a sheet and cuts it between rows, so that the pieces can be parsed side by side and stay in cache.
class SheetReader {
 public:
  SheetReader(Zip& zip, const Workbook& book, const std::string& part)
      : zip_(zip), book_(book), sheet_{zip.source(), zip.allowance(), {}, book.texts} {
    zip.open(part);
    std::size_t start = 0;
    while ((start = pending_.find("sheetData")) == std::string::npos ||
           pending_.find('>', start) == std::string::npos) {
      if (!zip.append_to(pending_, std::max(kSheetPieceBytes, pending_.size()))) break;
    }
    pending_.erase(0, start == std::string::npos ? start : pending_.find('>', start) + 1);
  }

  Sheet read(const Context& context) {
    std::vector<SheetPiece> parsed;
    for (std::vector<SheetPiece> pieces = cut(); !pieces.empty() || !parsed.empty();) {
      context.check_cancelled();
      std::vector<SheetPiece> next;
      context.parallel_for(pieces.size() + 2, [&](std::size_t task) {
        if (task == 0) next = cut();
        if (task == 1) place(parsed);
        if (task > 1) read_piece(pieces[task - 2], book_, sheet_.source);
      });
      parsed = std::exchange(pieces, std::move(next));
    }
    if (unsaved_formulas_ > 0) {
      context.notice(
          fmt::format("{}: {} saved without a value, and read as missing. Open the workbook in a spreadsheet and "
                      "save it again.",
                      sheet_.source, counted(unsaved_formulas_, "formula was", "formulas were")));
    }
    return std::move(sheet_);
  }

 private:
  // Just past the last closing tag of a row, or 0.
  std::size_t end_of_rows() const {
    for (std::size_t at = pending_.size(); at > 0 && (at = pending_.rfind("</", at - 1)) != std::string::npos;) {
      const std::string_view tag = std::string_view(pending_).substr(at + 2, 64);
      const std::size_t close = tag.find('>');
      if (close != std::string::npos && local(trim(tag.substr(0, close))) == "row") return at + close + 3;
    }
    return 0;
  }

  std::vector<SheetPiece> cut() {
    std::vector<SheetPiece> pieces;
    for (bool more = true; more && pieces.size() < 16;) {
      more = zip_.append_to(pending_, std::max(kSheetPieceBytes, pending_.size()));
      if (const std::size_t end = end_of_rows(); end > 0) {
        pieces.push_back({std::exchange(pending_, pending_.substr(end))});
        pieces.back().xml.resize(end);
      }
    }
    return pieces;
  }

  void place(std::span<SheetPiece> pieces) {
    for (SheetPiece& piece : pieces) {
      unsaved_formulas_ += piece.unsaved_formulas;
      std::span<const SheetPiece::Cell> rest = piece.cells;
      for (const auto& [number, count] : piece.rows) {
        row_ = number == 0 ? row_ + 1 : number;
        for (const auto& [column, cell] : rest.first(count)) {
          if (row_ > kMostRows || column - 1 >= kMostColumns) damaged(sheet_.source);
          if (cell.kind == SheetCell::Kind::text && cell.value < 0) {
            sheet_.set_text(row_ - 1, column - 1, std::move(piece.texts[static_cast<std::size_t>(-cell.value) - 1]));
          } else {
            sheet_.set(row_ - 1, column - 1, cell);
          }
        }
        rest = rest.subspan(count);
      }
    }
  }

  Zip& zip_;
  const Workbook& book_;
  Sheet sheet_;
  std::string pending_;
  std::size_t row_ = 0;
  std::size_t unsaved_formulas_ = 0;
};

}  // namespace

RawTable read_xlsx(Zip& workbook, const ReadOptions& options, const Context& context) {
  const Workbook book = workbook_in(workbook);
  const auto load = [&](std::size_t i) { return SheetReader(workbook, book, book.parts[i]).read(context); };
  return read_workbook(workbook.source(), book.names, load, options, context);
}

}  // namespace ledgerwood
