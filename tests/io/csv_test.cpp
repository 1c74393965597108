#include <fmt/format.h>

#include <sstream>

#include "ledgerwood/io/csv_writer.h"
#include "support/typed_files.h"

namespace ledgerwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Csv = TypedFiles;

TEST_F(Csv, KeepsNamesCodesAndWords) {
  const Table table = read("Debt ratio %,\"a, b\",R&D <net>,净利润\n0.5,000001,yes,true\n?,000010,no,None\n");
  EXPECT_THAT(table.names(), ElementsAre("Debt ratio %", "a, b", "R&D <net>", "净利润"));
  EXPECT_EQ(cells(table, "debt RATIO%"), "0.5|");
  EXPECT_EQ(cells(table, "a, b"), "000001|000010");
  EXPECT_EQ(cells(table, "R&D <net>"), "yes|no");
  EXPECT_EQ(cells(table, "净利润"), "true|");
}

TEST_F(Csv, ReadsInfinitiesAsMissingAndCountsThem) {
  const Table table = read("x,y\ninf,inf\n-inf,inf\n1e39,inf\n2,1e999\n");
  EXPECT_EQ(cells(table, "x"), "|||2");
  EXPECT_EQ(cells(table, "y"), "|||");
  EXPECT_THAT(notices(), HasSubstr("column 'x', 3 cells are infinite"));
  EXPECT_THAT(notices(), HasSubstr("column 'y', 4 cells are infinite"));
}

TEST_F(Csv, RefusesEmptyAndCutFiles) {
  EXPECT_THAT([&] { read(""); }, refuses("a.csv", "empty"));
  EXPECT_THAT([&] { read("a,b\n"); }, refuses("a.csv", "no data"));
  EXPECT_THAT([&] { read("a,b,c\n1,2,3\n4,5"); }, refuses("a.csv, row 3", "cut short"));
  EXPECT_THAT([&] { read("a,b,c\n1,2,3\n4"); }, refuses("a.csv, row 3", "cut short"));
  EXPECT_THAT([&] { read("a,b\n1,2\n3,4,5\n6,7\n"); }, refuses("row 3", "3 cells"));
  EXPECT_THAT([&] { read("a,b\n1,x\n2,\"y\n3,z\n"); }, refuses("row 3", "quotation mark"));
  EXPECT_THAT([&] { read("1.5,2.5\n3.5,4.5\n"); }, refuses("no column names"));
  EXPECT_THAT([&] { read("PAR1 and no more"); }, refuses("a.csv", "cut short"));
  EXPECT_THAT([&] { read(std::string("\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b", 11)); }, refuses("a.csv", "cut short"));
}

TEST_F(Csv, ReadsTheSameTableHoweverItWasSaved) {
  for (const char* text : {
           "firm,sales\nA,1234.5\nB,-20\n",
           "\ufefffirm,sales\r\nA,1234.5\r\nB,-20",
           "firm,sales\rA,1234.5\rB,-20\r",
           "firm\tsales\nA\t1,234.5\nB\t(20)\n",
           "firm;sales\nA;1.234,5\nB;-20,0\n",
           "sep=;\nfirm;sales\nA;1 234,5\nB;20-\n",
           " Firm | Sales \nA | $1,234.50\nB | −$20\n",
           "Annual report\n\nfirm,sales,\nA,1'234.5,\n,,\nB,-20,\n\nSource: accounts, audited, restated\n",
           "Annual report,\nfirm,sales\nA,1234.5,\nB,-20,\nTotal,1214.5\n",
           "firm,sales\nA,1234.5\nfirm,sales\nB,-20\n",
           "firm,sales\n,$\nA,1234.5\nB,-20\n",
           "firm sales\nA 1234.5\nB -20\n",
           "firm,sales (thousands)\nA,1.2345\nB,-0.02\n",
       }) {
    SCOPED_TRACE(text);
    const Table table = read(text);
    EXPECT_EQ(table.columns.size(), 2U);
    EXPECT_EQ(cells(table, "firm"), "A|B");
    EXPECT_EQ(cells(table, "sales"), "1234.5|-20");
  }
}

TEST_F(Csv, StopsWhereOnlyTheUserCanSettleAReading) {
  const char* thousands = "firm,sales\nA,\"1,234\"\nB,\"2,500\"\n";
  EXPECT_THAT([&] { read(thousands); }, refuses("'1,234' in row 2", "--decimal"));
  EXPECT_THAT([&] { read("firm;sales\nA;1.234\n"); }, refuses("--decimal"));
  EXPECT_EQ(cells(read("firm;sales;margin\nA;1.234;0,5\n"), "sales"), "1234");
  EXPECT_EQ(cells(read("firm,sales\nA,1.234\n"), "sales"), "1.234");
  options.reading.decimal = DecimalMark::point;
  EXPECT_EQ(cells(read(thousands), "sales"), "1234|2500");

  EXPECT_THAT([&] { read("day,x\n01/02/2024,1\n"); }, refuses("'01/02/2024' in row 2", "--date-order"));
  EXPECT_EQ(cells(read("day,x\n01/02/2024,1\n01/13/2024,2\n"), "day"), "2024-01-02|2024-01-13");
  options.reading.date_order = DateOrder::day_first;
  EXPECT_EQ(cells(read("day,x\n01/02/2024,1\n"), "day"), "2024-02-01");
}

TEST_F(Csv, ReportsAStrayWordFarDownByItsRow) {
  std::string text = "x,code\n";
  for (int row = 0; row < 60000; ++row) text += row == 50000 ? "pending,007\n" : fmt::format("{}.5,{}\n", row, row);
  const Table table = read(text);
  EXPECT_EQ(table.columns[0].numbers[59999], 59999.5);
  EXPECT_TRUE(table.columns[0].missing(50000));
  EXPECT_EQ(table.columns[1].text(50000), "007");
  EXPECT_THAT(notices(), HasSubstr("'pending' in row 50002"));
}

TEST_F(Csv, ReadsNamedColumnsAsTextOrNumbers) {
  options.reading.text_columns = {"code"};
  options.reading.number_columns = {"x"};
  const Table table = read("code,x\n1.10,007\n1.1,none yet\n2,later\n");
  EXPECT_EQ(cells(table, "code"), "1.10|1.1|2");
  EXPECT_EQ(cells(table, "x"), "7||");
}

TEST_F(Csv, KeepsLastRowsThatOnlyLookLikeNotes) {
  EXPECT_EQ(cells(read("firm,x\nShell,1\nBP,2\nTotal,5\n"), "firm"), "Shell|BP|Total");
  EXPECT_EQ(cells(read("firm,x,y\nA,1,2\nBank of New York Mellon,,\n"), "firm"), "A|Bank of New York Mellon");
  EXPECT_EQ(cells(read("firm,x,y\nA,1,2\nAll figures are unaudited,,\n"), "firm"), "A");
  EXPECT_EQ(read("firm,2018,2019,failed\nA,1,2,0\n").columns.size(), 4U);
  EXPECT_EQ(cells(read("cusip,x\n12345E100,1\n"), "cusip"), "12345E100");
  options.keep_every_row = true;
  EXPECT_EQ(cells(read("x,y\n1,2\n,\n3,4\n"), "x"), "1||3");
}

TEST_F(Csv, PointsOutValuesThatAreNearlyTheSame) {
  EXPECT_EQ(cells(read("rating\nAaa\nAAA\n"), "rating"), "Aaa|AAA");
  EXPECT_THAT(notices(), HasSubstr("'Aaa' and 'AAA'"));
}

TEST_F(Csv, TurnsPeriodsInColumnsIntoRows) {
  const Table one =
      read("项目,2019-12-31,2018-12-31,\n资产\n营业收入(万元),2,--,\n基本每股收益,0.5,0.4,\n存货(万元)\n");
  EXPECT_EQ(cells(one, "period"), "2019-12-31|2018-12-31");
  EXPECT_EQ(cells(one, "营业收入"), "20000|");
  const Table many = read("firm,item,2018,2019\nA,sales,1,2\nA,assets,3,4\nB,assets,7,8\n");
  EXPECT_EQ(cells(many, "firm"), "A|A|B|B");
  EXPECT_EQ(cells(many, "sales"), "1|2||");
  EXPECT_EQ(cells(many, "assets"), "3|4|7|8");
}

TEST_F(Csv, ReadsBackWhatItWrote) {
  const std::vector<std::string> words = {"=cmd()", "'=kept", "-5 degrees", "a,\"b\"\nc", "净利润", "@x", "a;=b", ""};
  Random random(3);
  std::vector<double> numbers(40000);
  std::vector<std::string> texts(numbers.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    numbers[row] = random.normal() * std::pow(10, static_cast<int>(random.below(40)) - 20);
    texts[row] = words[random.below(words.size())];
  }
  std::ostringstream out;
  write_csv({"", {Column::of_numbers("+x", numbers), Column::of_text("t", texts)}}, out, context);
  EXPECT_TRUE(out.str().starts_with("\ufeff'+x,t\n"));
  EXPECT_FALSE(out.str().contains(",=cmd"));
  const Table table = read(out.str());
  EXPECT_TRUE(table.require("+x", "").numbers == numbers);
  EXPECT_TRUE(cells(table, "t") == cells(Column::of_text("", texts)));
}

}  // namespace
}  // namespace ledgerwood
