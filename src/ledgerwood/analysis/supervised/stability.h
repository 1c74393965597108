// Whether the predictions, and the inputs that drive them, keep their distribution from year to year.
#pragma once

#include "ledgerwood/analysis/supervised/drivers.h"
#include "ledgerwood/analysis/supervised/study.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {

// By year: the rows that have a prediction, and population stability indices against the first year. Years with too
// few rows are left out, so it may be empty.
Json stability_json(const Study& study, const std::vector<double>& predictions, std::span<const Driver> drivers);
Section stability_section(const Json& stability);

}  // namespace ledgerwood
