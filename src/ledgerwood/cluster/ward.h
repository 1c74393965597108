// Ward's hierarchical merging, by the nearest-neighbour chain, in memory that grows only with the points.
#pragma once

#include <span>
#include <vector>

namespace ledgerwood {

// Each point's group, once they are merged into at most `groups`. Groups are numbered by their first point.
// The points lie one after another.
std::vector<int> ward_groups(std::span<const double> points, std::size_t dimensions, std::size_t groups);

}  // namespace ledgerwood
