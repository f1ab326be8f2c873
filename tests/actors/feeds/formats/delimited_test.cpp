#include <fmt/format.h>
#include <rapidcheck.h>

#include "tests/actors/feeds/formats/reading.hpp"

namespace vitrine::feeds {
namespace {

TEST(Delimited, FindsTheDelimiterAndTheHeaderBelowOtherRows) {
  for (const char* delimiter : {",", "\t", ";", "|"}) {
    const std::string file =
        fmt::format("sep={0}\n\"Spring, list\n\n# a{0}b{0}c\nid{0}title\nA{0}Mug\n", delimiter);
    EXPECT_THAT(rows_of(file), ElementsAre("6: id=A|title=Mug"));
  }
}

TEST(Delimited, AnnouncesThePlausibleHeaderWhenNothingScores) {
  EXPECT_THAT(read_all("Liste, neu\nNr;Name;Preis\n1;Tasse, rot, gross, neu;9,50\n2;Topf;3\n").columns,
              ElementsAre("Nr", "Name", "Preis"));
}

TEST(Delimited, CountsPhysicalLinesWithAnyLineBreak) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    EXPECT_THAT(rows_of(fmt::format("id,title{0}A,\"x{0}y\"{0}{0},,,{0}B,", end)),
                ElementsAre(fmt::format("2: id=A|title=x{}y", end), "6: id=B"));
  }
}

TEST(Delimited, HeaderAloneGivesNoRecordsButAnEmptyFileFails) {
  EXPECT_THAT(rows_of("id,title"), IsEmpty());
  for (const char* file : {"", " \n\n", "\xEF\xBB\xBF"})
    EXPECT_THAT(error_of(file), HasSubstr("is empty"));
}

TEST(Delimited, ExtraCellsFaultOnlyTheirRow) {
  EXPECT_THAT(rows_of("id,title\nA,Mug,, \nB,Cup,red\nC,\n"),
              ElementsAre("2: id=A|title=Mug", HasSubstr("!The row has 3 cells"), "4: id=C"));
}

TEST(Delimited, ALineWithNoDelimiterIsNoRowButAShortRowIs) {
  EXPECT_THAT(rows_of("id,title,price\nA,Mug\nEnd of report\n"),
              ElementsAre("2: id=A|title=Mug", HasSubstr("!The line has no delimiter")));
}

TEST(Delimited, StrayQuotesStayText) {
  EXPECT_THAT(rows_of("id,title\nA,22\" TV\nB,\"Best\" mug\n"),
              ElementsAre("2: id=A|title=22\" TV", "3: id=B|title=\"Best\" mug"));
}

TEST(Delimited, UndoubledQuoteFaultsItsRowRatherThanShiftingCells) {
  EXPECT_THAT(rows_of("id,title,price\nA,\"22\" TV, black\",\n"), ElementsAre(HasSubstr("not doubled")));
}

TEST(Delimited, QuoteInAnUnquotedTsvSwallowsNoRows) {
  EXPECT_THAT(rows_of("id\ttitle\tprice\nA\t\"Big\t1\nB\tTV 22\"\t2\n"),
              ElementsAre("2: id=A|title=\"Big|price=1", "3: id=B|title=TV 22\"|price=2"));
  EXPECT_THAT(rows_of("id\ttitle\tprice\nA\t\"Big\nB\tTV 22\"\n"), ElementsAre(HasSubstr("other rows")));
}

TEST(Delimited, QuotedTsvCellMayHoldTabsAndLineBreaks) {
  EXPECT_THAT(rows_of("id\ttitle\nA\t\"a\tb\n\tc\"\n"), ElementsAre("2: id=A|title=a\tb\n\tc"));
}

TEST(Delimited, UnclosedQuoteFailsWithTheLineWhereItOpened) {
  EXPECT_THAT(error_of("id,title\nA,Mug\nB,\"Cup\nC,Pot\n"), HasSubstr("opens on line 3"));
  EXPECT_THAT(error_of("id,title\nB,\"Cup\nC,\"Pot\"\n"), HasSubstr("opens on line 2"));
}

TEST(Delimited, AnyQuotedTextComesBackWhereverTheWindowEnds) {
  EXPECT_TRUE(rc::check([] {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("a", "\"", ",", "\n", "\r\n", "é", "😀", " "));
    std::string text = "x";
    std::string quoted = "x";
    for (const std::string& piece : pieces) {
      text += piece;
      quoted += piece == "\"" ? "\"\"" : piece;
    }
    const std::string padding(128 * 1024 - *rc::gen::inRange<std::size_t>(14, 24 + quoted.size()), 'p');
    const auto rows = rows_of(fmt::format("id,title\r\n{}\r\nA,\"{}\"\r\nB,", padding, quoted));
    RC_ASSERT(rows.size() == 3U);
    RC_ASSERT(rows[1] == "3: id=A|title=" + text);
    RC_ASSERT(rows[2] == fmt::format("{}: id=B", 4 + std::ranges::count(text, '\n')));
  }));
}

TEST(Encoding, FollowsTheSettingUnlessThereIsAByteOrderMark) {
  const format_options cyrillic{.encoding = "windows-1251"};
  EXPECT_THAT(rows_of("id\n" + repeated("\xC4\xE0\n", 90'000), cyrillic),
              AllOf(testing::SizeIs(90'000), testing::Each(testing::EndsWith(" id=Да"))));
  EXPECT_THAT(rows_of("\xEF\xBB\xBFid\nДа", cyrillic), ElementsAre("2: id=Да"));
  EXPECT_THAT(rows_of(std::string_view("\xFF\xFEi\0d\0\n\0\xE9\0", 10), cyrillic), ElementsAre("2: id=é"));
}

TEST(Encoding, BytesThatDoNotFitFailWithTheLineAndTheSetting) {
  const std::string rows = "id\n" + repeated("ABC\r\n", 50'000);
  const auto names_both = AllOf(HasSubstr("Line 50002 "), HasSubstr("`encoding`"));
  EXPECT_THAT(error_of(rows + "caf\xE9\n" + rows), names_both);
  EXPECT_THAT(error_of(rows + "caf\xC3"), names_both);
  EXPECT_THAT(error_of(rows + "caf\xE9\n", {.encoding = "US-ASCII"}), names_both);
}

TEST(Encoding, UnknownNameIsRefusedWithoutAFile) {
  EXPECT_THAT(test::failure(check_format_options({.encoding = "klingon"})), HasSubstr("`encoding`"));
}

}  // namespace
}  // namespace vitrine::feeds
