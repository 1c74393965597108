// Whatever is done to a file, a formula or a text, it is read or refused with an InputError.
#include <zlib.h>

#include <fstream>
#include <ranges>
#include <sstream>

#include "fuzz/fuzzer.h"
#include "ledgerwood/analysis/accounts.h"
#include "ledgerwood/io/csv_writer.h"
#include "ledgerwood/table/formula.h"
#include "ledgerwood/text/wordpiece.h"
#include "support/expect_error.h"
#include "support/scratch_folder.h"

namespace ledgerwood {
namespace {

void require(bool promise, const char* otherwise) {
  if (!promise) throw std::logic_error(otherwise);
}

// One in 32 goes on to its panel and line items, which take far longer than the reading.
void read_as_accounts(std::string contents) {
  const Context context(1);
  const bool further = std::hash<std::string>()(contents) % 32 == 0;
  const InputFile file = InputFile::of_bytes("fuzzed", std::move(contents));
  const Table table = read_tables({&file, 1}, {}, context);
  for (const Column& column : table.columns) require(column.size() == table.rows(), "ragged columns");
  if (further) accounts_of(table, {.with_figures = false}, context);
  std::ostringstream out;
  write_csv(table, out, context);
}

// From text in which a form feed starts each file's name, so that mutations fall inside the files and the sums agree.
std::string zip_of(std::string_view parts) {
  std::string body;
  std::string directory;
  const auto bytes = [](auto... numbers) {
    return (std::string(reinterpret_cast<char*>(&numbers), sizeof numbers) + ...);
  };
  constexpr std::uint16_t kNone = 0;
  std::uint16_t count = 0;
  for (const auto piece : std::views::split(parts, '\f')) {
    const std::string_view part(piece);
    const std::size_t end = part.find('\n');
    if (end > 100) continue;
    const std::string_view contents = part.substr(end + 1);
    const auto size = static_cast<std::uint32_t>(contents.size());
    const auto sum = static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), size));
    const std::string header =
        bytes(std::uint16_t{20}, 0U, 0U, sum, size, size, static_cast<std::uint16_t>(end), kNone);
    directory += bytes(0x02014b50U, kNone) + header + bytes(kNone, 0U, 0U, static_cast<std::uint32_t>(body.size()));
    directory += part.substr(0, end);
    body.append(bytes(0x04034b50U)).append(header).append(part.substr(0, end)).append(contents);
    ++count;
  }
  return body + directory +
         bytes(0x06054b50U, 0U, count, count, static_cast<std::uint32_t>(directory.size()),
               static_cast<std::uint32_t>(body.size()), kNone);
}

TEST(Fuzz, cells) {
  // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): each seed has several lines
  fuzz({{"firm,year,Revenue,Net income,Total assets,Total equity\n"
         "A,2019,\"1,234.5\",(12),$1.2M,12%\nA,2020,1e3,NA,3万,5-\n",
         "Accounts (USD m)\n\ngvkey;datadate;sale;at\n001004;31.03.2006;1.234,5;2 000,5\n001004;31.03.2007;-;7,5\n"
         "Total;;1.234,5;2 008\nSource: a survey\n",
         "Item\t2018\t2019\t2020\nRevenue\t10\t11\t12\nNet income\t1\t2\t-3\nTotal assets\t50\t55\t60\n",
         "Stkcd,Accper,Typrep,B001100000\n证券代码,会计期间,报表类型,营业总收入\n没有单位,没有单位,没有单位,元\n"
         "000001,2019-12-31,A,5\n000001,2020-03-31,B,6\n",
         "\ufeffticker|quarter|saleq|niq|atq|note\r\nX|2019Q1|5|1|9|\"a \"\"b\"\"\nc\"\r\nX|30JUN2019|6|1|9|'=1\r\n"},
        read_as_accounts,
        text_mutator(
            ", ; \t | \" \"\" \r ' = ( ) % $ € - − . e k bn 亿 NA #N/A inf Total Note: # sep= FY Q4 H1 Sep 年 / : "
            "(thousands) \xff\xfe \xef\xbb\xbf \xc2\xa0 ,, firm year date currency filed 2019-20 01/02/2024")});
}

TEST(Fuzz, xlsx) {
  const std::string workbook = R"(xl/workbook.xml
<workbook><workbookPr date1904="0"/><sheets><sheet name="Cover" state="hidden" r:id="b"/>
<sheet name="Data" r:id="a"/></sheets></workbook>)"
                               "\fxl/_rels/workbook.xml.rels\n"
                               R"(<Relationships><Relationship Id="a" Target="s.xml"/>
<Relationship Id="b" Target="/xl/s.xml"/></Relationships>)"
                               "\fxl/styles.xml\n"
                               R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000000"/>
<numFmt numFmtId="165" formatCode="[$-409]d\-mmm&quot;y&quot;"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="165"/><xf numFmtId="164"/></cellXfs></styleSheet>)"
                               "\fxl/sharedStrings.xml\n"
                               R"(<sst><si><t>firm</t></si><si><r><t>da</t></r><r><t>te</t></r></si></sst>)"
                               "\fxl/s.xml\n"
                               R"(<worksheet><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c t="inlineStr"><is><t>sale</t></is></c></row>
<row r="2"><c r="A2" s="2"><v>17</v></c><c r="B2" s="1"><v>43830</v></c><c r="C2"><f>1+1</f><v>2.5</v></c></row>
<row><c s="2"><v>18</v></c><c s="1"><v>43830.5</v></c><c t="e"><v>#N/A</v></c><c r="E3" t="b"><v>1</v></c></row>
</sheetData></worksheet>)";
  fuzz({{workbook},
        [](const std::string& parts) { read_as_accounts(zip_of(parts)); },
        text_mutator(R"(<row> </row> <c> </c> <v> </v> <c/> <f/> <is><t> x: XFD ZZZZZZZZZZZZZZZ t="s" t="d" t="str" )"
                     R"(s="1" r="0" &#0; &#x110000; &amp; <![CDATA[ ]]> <!-- " [ \ < > sheetData)")});
}

TEST(Fuzz, sec) {
  const std::string facts = R"({"cik": 7, "entityName": "Ash", "facts": {"us-gaap": {
"Assets": {"units": {"USD": [
{"end": "2019-12-31", "val": 900, "filed": "2020-02-20"},
{"end": "2020-03-31", "val": 950, "filed": "2020-05-05"}]}},
"NetIncomeLoss": {"units": {"EUR": [], "USD": [
{"start": "2019-01-01", "end": "2019-12-31", "val": 100, "filed": "2020-02-20"},
{"start": "2019-01-01", "end": "2019-03-31", "val": 20, "filed": "2020-05-05"},
{"start": "2020-01-01", "end": "2020-03-31", "val": 30.5, "filed": "2020-05-05"}]}}}}})";
  const std::string data_set =
      "sub.txt\nadsh\tcik\tname\tsic\tfiled\na\t7\tASH CO\t3711\t20200220\nb\t7\tASH CO\t\t20200505\n"
      "\fnum.txt\nadsh\ttag\tversion\tddate\tqtrs\tuom\tsegments\tcoreg\tvalue\n"
      "a\tRevenues\tus-gaap/2019\t20191231\t4\tUSD\t\t\t100.0\na\tAssets\tus-gaap/2019\t20191231\t0\tUSD\t\t\t900\n"
      "b\tRevenues\tus-gaap/2019\t20200331\t1\tUSD\t\t\t30\nb\tRevenues\tus-gaap/2019\t20190331\t1\tUSD\t\t\t20\n";
  fuzz(
      {{facts, data_set},
       [](const std::string& text) { read_as_accounts(text.starts_with('{') ? text : zip_of(text)); },
       text_mutator("\t \r { } [ ] , \" null true \"7\" shares EUR ifrs-full Liabilities ProfitLoss - \"filings\":{},"),
       150});
}

TEST(Fuzz, formulas) {
  const Table table{"",
                    {Column::of_numbers("a", {1, -2, 0, kMissing}), Column::of_numbers("b", {3e38, 0.5, 7, 1}),
                     Column::of_dates("d", {18000, 18365, kMissing, 0}),
                     Column::of_text("t", std::vector<std::string>{"x", "", "1", "y"})}};
  const std::vector<std::int32_t> earlier{kNoEarlierRow, 0, 1, kOtherCurrency};
  const Scope scope{
      table.rows(),
      [&](std::string_view name, bool) { return name == "z" ? Operand{.constant = 0} : Operand{table.find(name)}; },
      [&](int) { return std::span(earlier); }};
  const Context context(1);
  const auto read = [&](const std::string& formula) {
    for (const double value : evaluate(formula, "the test", scope, context).value_or(std::vector<double>()))
      require(!std::isinf(value), "an infinite result");
  };
  fuzz(
      {{"(a + 2.5%) * -b ^ 2 / avg(`a`) - lag(b, 2)", "t in ('x', \"y\") and not d >= 2019-09-30 or year(d) != 2020",
        "if(missing(t), coalesce(none, z), min(growth(a), log(abs(b))))", "a not in [1, 2] || d == '2019Q3' & t < 'y'"},
       read,
       text_mutator("( ) , [ ] ` ' \" + - * / ^ ** % == <= <> ! in not and or a b d t z none lag( avg( growth( "
                    "change( if( missing( coalesce( divide( year( sqrt( exp( logistic( normal_cdf( 2019-02-30"),
       2000});
}

// Before the form feed is a tokenizer.json, or else a vocab.txt. After it is the text.
TEST(Fuzz, wordpiece) {
  const std::string text = "\fCoals, [MASK] İé\u0301 风力 gas\u00a0WIND\xe2\x80 \U0001F600";
  const std::string definition = R"({"added_tokens": [{"content": "[MASK]", "id": 3, "normalized": false},
{"content": "Wind", "id": 7, "normalized": true}], "pre_tokenizer": {"type": "BertPreTokenizer"},
"normalizer": {"clean_text": true, "handle_chinese_chars": true, "lowercase": true, "strip_accents": null},
"model": {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
"vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "coal": 4, "##s": 5, "风": 6}}})";
  const ScratchFolder with_definition;
  const ScratchFolder with_vocabulary;
  const Context context(1);
  const auto read = [&](const std::string& input) {
    const ScratchFolder& folder = input.starts_with('{') ? with_definition : with_vocabulary;
    const std::size_t end = std::min(input.find('\f'), input.size());
    folder.write(input.starts_with('{') ? "tokenizer.json" : "vocab.txt", input.substr(0, end));
    ModelFiles files(folder.path(), context);
    const std::size_t most = 3 + input.size() % 60;
    try {
      const Tokens tokens = WordPiece(files).tokenize(input.substr(end), most);
      require(tokens.ids.size() >= 2 && tokens.ids.size() <= most, "the wrong number of tokens");
    } catch (const Json::exception& error) {
      files.refuse(error.what());  // as the encoder does
    }
  };
  fuzz({{definition + text, "[UNK]\n[CLS]\n[SEP]\n[MASK]\ncoal\n##s\ngas\n风\n,\n" + text},
        read,
        text_mutator(
            "## [CLS] [UNK] coal s \"\" false null \u0301 \u200b \ufffd İ Σ 한 \xf4\x90\x80\x80 \xed\xa0\x80 \x80 \r"),
        1000});
}

}  // namespace
}  // namespace ledgerwood
