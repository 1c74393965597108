// Holds each number between two quantiles of its training values, so that a few extreme ratios cannot set a scale.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

// `share` is cut from each end.
Preparation clip_inputs(double share);
TransformPtr load_clip(const Json& saved);

}  // namespace ledgerwood
