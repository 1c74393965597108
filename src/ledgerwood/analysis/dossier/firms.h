// The firms of several analyses as one list, with each firm's rows in each.
#pragma once

#include "ledgerwood/analysis/dossier/findings.h"
#include "ledgerwood/table/panel.h"

namespace ledgerwood {

// One analysis's main table, by firm.
struct FirmRows {
  Row latest(std::size_t firm) const { return of_firm[firm].empty() ? kNoRow : of_firm[firm].front(); }

  Findings findings;
  std::string name;      // the folder's, made unique
  bool has_ids = false;  // else each row of the data stands for a firm
  Panel panel;
  std::map<std::string, Row, std::less<>> firm_of_id;
  std::vector<Rows> of_firm;  // latest first
  std::vector<bool> current;  // by firm; the others have left the data
};

struct Firms {
  std::vector<std::string> ids;
  std::vector<std::string> names;  // empty where no table gives one
  std::vector<std::string> industries;
  std::vector<FirmRows> analyses;
};

// By id, with or without a code's leading zeros. Where an analysis has no ids, each row of its data is a firm.
Firms join_by_firm(std::vector<Findings> all, const Context& context);

// A column that an analysis always writes. Throws an InputError if the file has lost it.
const Column& written_column(const Table& table, std::string_view name);

}  // namespace ledgerwood
