#include <gmock/gmock.h>

#include <cmath>

#include "ledgerwood/analysis/efficiency/types.h"

namespace ledgerwood {
namespace {

TEST(BankTypes, ThePapersPrintedRowIsLimitedByDynamicProgress) {
  EXPECT_EQ(type_of({0, 0, 0, std::log(0.89), std::log(1.12)}, 0.005), BankType::dpcl);
}

TEST(BankTypes, TheFirstRuleThatFitsWins) {
  EXPECT_EQ(type_of({0.03, 0.02, 0, 0, 0.02}, 0.005), BankType::sueci);
  EXPECT_EQ(type_of({0.01, 0.02, 0, -0.01, 0.02}, 0.005), BankType::tpei);
  EXPECT_EQ(type_of({0, -0.03, 0, -0.01, 0}, 0.005), BankType::sutecl);
  EXPECT_EQ(type_of({0, -0.03, 0, -0.01, 0}, 0.05), BankType::unclassified);
}

}  // namespace
}  // namespace ledgerwood
