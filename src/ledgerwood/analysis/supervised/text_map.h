// Short texts, such as the names of industries, drawn on their first two principal components.
#pragma once

#include "ledgerwood/report/page.h"

namespace ledgerwood {

// From a model's describe(). There are no parts if the model read no short texts.
Section text_map_section(const Json& description);

}  // namespace ledgerwood
