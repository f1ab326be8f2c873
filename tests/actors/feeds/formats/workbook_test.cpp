#include <fmt/format.h>

#include "tests/actors/feeds/formats/reading.hpp"
#include "tests/support/files.hpp"

namespace vitrine::feeds {
namespace {

/// The text of a cell that holds `stored` under the number format `code`.
std::string shown_as(std::string_view stored, std::string_view code, const std::string& properties = {}) {
  const workbook_parts book{
      .rows = fmt::format("<row><c t='str'><v>id</v></c></row><row><c s='1'><v>{}</v></c></row>", stored),
      .styles = fmt::format("<numFmts><numFmt numFmtId='164' formatCode='{}'/></numFmts><cellStyleXfs><xf/>"
                            "</cellStyleXfs><cellXfs><xf/><xf numFmtId='{}'/></cellXfs>",
                            code, code.empty() ? 14 : 164),
      .properties = properties};
  return rows_of(book.packed()).at(0).substr(std::string_view("2: id=").size());
}

TEST(Workbook, ReadsTheFirstVisibleSheetThatHasAHeader) {
  const workbook_parts book{
      .rows = R"(<row r='1'><c t='str'><v>List</v></c></row>
        <row r='3'><c r='A3' t='s'><v>0</v></c><c r='C3' t='inlineStr'><is><t>title</t></is></c></row>
        <row r='4'><c r='A4' t='b'><f>1=1</f><v>1</v></c><c r='B4'/><c r='C4' t='s'><v>1</v></c></row>)",
      .strings = "<si><t>id</t></si><si><r><t>Big_x0020_</t></r><r><t>mug</t></r><rPh><t>no</t></rPh></si>"};
  EXPECT_THAT(rows_of(book.packed()), ElementsAre("4: id=true|title=Big mug"));
  EXPECT_THAT(rows_of(archived("zip", {{"a.xlsx", book.packed()}})), ElementsAre("4: id=true|title=Big mug"));
}

TEST(Workbook, NumbersAreTheTextAPersonSees) {
  EXPECT_EQ(shown_as("9.4999999999999993", "General"), "9.5");
  EXPECT_EQ(shown_as("4.006381333931E12", "General"), "4006381333931");
  EXPECT_EQ(shown_as("12345678901234567890", "0"), "12345678901234567890");
  EXPECT_EQ(shown_as("12345", "00000000"), "00012345");
  EXPECT_EQ(shown_as("-1299.5", "#,##0.00 \"days\";[Red]0"), "-1299.50");
  EXPECT_EQ(shown_as("0.19", "0%"), "19%");
}

TEST(Workbook, DatesAreIsoTextInBothSystems) {
  EXPECT_EQ(shown_as("45292", ""), "2024-01-01");
  EXPECT_EQ(shown_as("45292.5", "dd/mm/yyyy hh:mm"), "2024-01-01T12:00:00");
  EXPECT_EQ(shown_as("43830", "d-mmm", "<workbookPr date1904='1'/>"), "2024-01-01");
  EXPECT_EQ(shown_as("0.75", "h:mm"), "18:00:00");
}

TEST(Workbook, MissingStringFailsWithItsRow) {
  EXPECT_THAT(error_of(workbook_parts{.rows = "<row r='7'><c t='s'><v>3</v></c></row>"}.packed()),
              HasSubstr("damaged in row 7"));
}

TEST(Workbook, ReadsARealPriceList) {
  const auto path = test::data_set_path("feeds/catalog_fi_alko.xlsx");
  if (!path)
    GTEST_SKIP() << "The public data sets are absent";
  const auto rows = rows_of(test::read_file(*path));
  ASSERT_EQ(rows.size(), 11'332U);
  EXPECT_THAT(rows[0], testing::StartsWith("5: Numero="));
}

}  // namespace
}  // namespace vitrine::feeds
