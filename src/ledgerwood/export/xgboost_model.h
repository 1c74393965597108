// A model that is one sum of trees, in XGBoost's JSON format. Calibration and blending of log-odds go into the leaves.
#pragma once

#include "ledgerwood/export/saved_parts.h"

namespace ledgerwood {

// Throws NotExportable for any other model.
Json xgboost_model(const ExportSubject& subject);

// XGBoost allows no square bracket and no less-than sign in a name, so each becomes an underscore.
std::vector<std::string> xgboost_names(const std::vector<InputSpec>& inputs);

}  // namespace ledgerwood
