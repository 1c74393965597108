// BIRCH (Zhang, Ramakrishnan and Livny, 1996), in scikit-learn's form: one pass gathers the points into small
// subclusters, Ward's method merges their centres, and each point joins the group of its nearest centre.
// The subclusters depend on the order of the points.
#pragma once

#include <span>
#include <vector>

#include "ledgerwood/base/context.h"

namespace ledgerwood {

struct BirchOptions {
  double threshold = 0.5;  // the largest radius of a subcluster
  int branching = 50;      // the most entries in a node of the tree
  int groups = 7;
};

struct BirchGroups {
  std::vector<int> labels;  // from 0, largest group first
  std::size_t groups = 0;   // fewer than asked for if there are too few subclusters
  std::size_t subclusters = 0;
};

// The points lie one after another.
BirchGroups birch(std::span<const double> points, std::size_t dimensions, const BirchOptions& options,
                  const Context& context);

// Hubert and Arabie (1985): 1 where two labellings group alike, and 0 on average by chance.
double adjusted_rand_index(std::span<const int> a, std::span<const int> b);

}  // namespace ledgerwood
