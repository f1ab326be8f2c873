#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "actors/feeds/rows/dates.hpp"
#include "actors/feeds/rows/gtin.hpp"
#include "actors/feeds/rows/html.hpp"
#include "actors/feeds/rows/issue_log.hpp"
#include "actors/feeds/rows/prices.hpp"
#include "messages/time.hpp"

namespace vitrine::feeds {
namespace {

using examples = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string price_or_code(std::string_view text, const price_context& context = {}) {
  const auto read = read_price(text, context);
  return read ? fmt::format("{} {}", read->amount(), read->currency()) : std::string(read.error().code);
}

std::string date_or_code(std::string_view text, const date_reader& dates, day_edge edge = day_edge::start) {
  const auto read = dates.read_date(text, edge);
  return read ? to_rfc3339(from_micros(*read)) : std::string(read.error().code);
}

std::string gtin_or_code(std::string_view text) {
  const auto read = read_gtin(text);
  return read ? read->digits : std::string(read.error().code);
}

TEST(Prices, AreReadAsPeopleWriteThem) {
  for (const auto& [text, expected] : examples{{"35.00USD", "35.00 USD"},
                                               {"USD 199", "199.00 USD"},
                                               {"9.5 eur", "9.50 EUR"},
                                               {"€9,50", "9.50 EUR"},
                                               {"1 299,00 zł", "1299.00 PLN"},
                                               {"CHF 1'299.-", "1299.00 CHF"},
                                               {"1,23,456.70 INR", "123456.70 INR"},
                                               {"0,125 EUR", "0.125 EUR"},
                                               {"1,299 JPY", "1299 JPY"},
                                               {"1.234.567 EUR", "1234567.00 EUR"},
                                               {"$5.00 CAD", "5.00 CAD"},
                                               {"£.99", "0.99 GBP"},
                                               {"1.299 EUR", "ambiguous_price"},
                                               {"$5", "ambiguous_currency"},
                                               {"5", "missing_currency"},
                                               {"-5 EUR", "invalid_price"},
                                               {"1,2,3 EUR", "invalid_price"},
                                               {"10-20 EUR", "invalid_price"},
                                               {"1.2E+3 EUR", "invalid_price"},
                                               {"5 ABC", "invalid_price"},
                                               {"from 5 EUR", "invalid_price"},
                                               {"free", "invalid_price"}})
    EXPECT_EQ(price_or_code(text), expected) << text;
}

TEST(Prices, SettingsSettleWhatIsAmbiguous) {
  EXPECT_EQ(price_or_code("1,299 EUR", {.decimal_mark = '.'}), "1299.00 EUR");
  EXPECT_EQ(price_or_code("1,299 EUR", {.decimal_mark = ','}), "1.299 EUR");
  EXPECT_EQ(price_or_code("$5", {.default_currency = "AUD"}), "5.00 AUD");
  EXPECT_EQ(price_or_code("$5", {.default_currency = "EUR"}), "ambiguous_currency");
  EXPECT_EQ(price_or_code("5 USD", {.stated_currency = "EUR"}), "ambiguous_currency");
}

TEST(Prices, EverySpellingOfAnAmountGivesThatAmount) {
  EXPECT_TRUE(rc::check([](std::uint64_t cents, bool decimal_comma, bool code_first) {
    const auto group = *rc::gen::element<std::string>("", " ", "'", "\u202f", decimal_comma ? "." : ",");
    auto whole = std::to_string(cents / 100);
    for (auto at = std::ssize(whole) - 3; at > 0; at -= 3)
      whole.insert(at, group);
    const auto number = fmt::format("{}{}{:02}", whole, decimal_comma ? ',' : '.', cents % 100);
    RC_ASSERT(price_or_code(code_first ? "EUR " + number : number + "EUR") ==
              fmt::format("{}.{:02} EUR", cents / 100, cents % 100));
  }));
}

TEST(Prices, WhatIsAcceptedKeepsItsDigits) {
  EXPECT_TRUE(rc::check([] {
    const auto text =
        *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::elementOf(std::string("0123.,' "))));
    const auto significant = [](std::string digits) {
      std::erase_if(digits, [](char c) { return c < '1' || c > '9'; });
      return digits;
    };
    if (const auto read = read_price(text, {.default_currency = "EUR"}))
      RC_ASSERT(significant(std::string(read->amount())) == significant(text));
  }));
}

TEST(Dates, AreReadAsPeopleWriteThem) {
  const date_reader utc("", "");
  for (const auto& [text, expected] : examples{{"2030-03-02T18:00+0100", "2030-03-02T17:00:00Z"},
                                               {"2030-03-02T09:30-08:00", "2030-03-02T17:30:00Z"},
                                               {"2030-03-02 0:00:00", "2030-03-02T00:00:00Z"},
                                               {"2030/3/2 6:05 PM", "2030-03-02T18:05:00Z"},
                                               {"20300302", "2030-03-02T00:00:00Z"},
                                               {"02.03.2030", "2030-03-02T00:00:00Z"},
                                               {"3/17/2030", "2030-03-17T00:00:00Z"},
                                               {"17/3/2030", "2030-03-17T00:00:00Z"},
                                               {"March 2, 2030", "2030-03-02T00:00:00Z"},
                                               {"Sat, 02 Mar 2030 18:00:00 GMT", "2030-03-02T18:00:00Z"},
                                               {"02/03/2030", "ambiguous_date"},
                                               {"2030-02-30", "invalid_date"},
                                               {"2030-03-02T25:00Z", "invalid_date"},
                                               {"02/03/30", "invalid_date"},
                                               {"2030-03-02 18:00 CET", "invalid_date"},
                                               {"soon", "invalid_date"}})
    EXPECT_EQ(date_or_code(text, utc), expected) << text;
}

TEST(Dates, FollowTheFeedsZoneAndOrder) {
  const date_reader paris("Europe/Paris", "mdy");
  EXPECT_EQ(date_or_code("02/03/2030", paris), "2030-02-02T23:00:00Z");
  EXPECT_EQ(date_or_code("2030-03-31", paris, day_edge::end), "2030-03-31T22:00:00Z");
  EXPECT_EQ(date_or_code("2030-03-31T12:00Z", paris), "2030-03-31T12:00:00Z");
  EXPECT_TRUE(paris.read_period("02/03/2030/02/04/2030"));
  EXPECT_FALSE(paris.read_period("2030-03-05/2030-03-01"));
}

TEST(Dates, AnyMomentReadsBackAtAnyOffset) {
  const date_reader tokyo("Asia/Tokyo", "");
  EXPECT_TRUE(rc::check([&] {
    const auto micros = *rc::gen::inRange<std::int64_t>(1, 200'000'000'000'000'000);
    const auto minutes = *rc::gen::inRange(-720, 840);
    auto text = to_rfc3339(from_micros(micros) + std::chrono::minutes(minutes));
    text.back() = minutes < 0 ? '-' : '+';
    text += fmt::format("{:02}{}{:02}", std::abs(minutes) / 60, *rc::gen::element<std::string>("", ":"),
                        std::abs(minutes) % 60);
    RC_ASSERT(tokyo.read_date(text, day_edge::end).value_or(0) == micros);
  }));
}

TEST(Gtins, AreExpandedOrRefused) {
  for (const auto& [text, expected] : examples{{"'036000291452", "036000291452"},
                                               {"04252614", "042100005264"},
                                               {"73513537", "73513537"},
                                               {"0-306-40615-2", "9780306406157"},
                                               {"080442957X", "9780804429573"},
                                               {"323456789012", "invalid_gtin"},
                                               {"2012345678903", "invalid_gtin"},
                                               {"0000000000000", "invalid_gtin"},
                                               {"-", "invalid_gtin"}})
    EXPECT_EQ(gtin_or_code(text), expected) << text;
}

TEST(Gtins, ExactlyOneCheckDigitFitsAndAnyWrongDigitShows) {
  EXPECT_TRUE(rc::check([] {
    const auto body = "5" + *rc::gen::container<std::string>(11, rc::gen::inRange('0', ':'));
    std::vector<std::string> valid;
    for (char last = '0'; last <= '9'; ++last)
      if (read_gtin(body + last))
        valid.push_back(body + last);
    RC_ASSERT(valid.size() == 1U);
    auto& digit = valid[0][*rc::gen::inRange(0, 13)];
    digit = static_cast<char>('0' + (digit - '0' + *rc::gen::inRange(1, 10)) % 10);
    RC_ASSERT(!read_gtin(valid[0]));
  }));
}

TEST(Html, BecomesTheTextThatABrowserShows) {
  EXPECT_EQ(
      strip_html("<p>Soft&nbsp;<b>wo</b>ol &amp; silk<script>x()</script><ul><li>One<li>Two</ul>").value(),
      "Soft wool & silk\nOne\nTwo");
  EXPECT_EQ(strip_html("a < b").value(), "a < b");
}

TEST(Html, IsRefusedPastItsLimits) {
  std::string deep;
  for (int i = 0; i < 1000; ++i) {
    deep += "<div title='</div>'><!-- > </div> -->";
  }
  for (const auto& html : {deep, "<p>" + std::string(600'000, 'a')})
    EXPECT_FALSE(strip_html(html));
}

TEST(Html, AnyTagSoupIsSurvived) {
  const std::vector<std::string> pieces{"<table>",
                                        "<tr>",
                                        "<td>",
                                        "</table>",
                                        "<svg>",
                                        "</svg>",
                                        "<math>",
                                        "<mi>",
                                        "<select>",
                                        "</select>",
                                        "<template>",
                                        "</template>",
                                        "<![CDATA[x]]>",
                                        "<b>",
                                        "</b>",
                                        "<p>",
                                        "<html>",
                                        "<th>",
                                        "<foreignObject>",
                                        "<desc>",
                                        "<isindex>",
                                        "<frameset>",
                                        "<a>",
                                        "</br>",
                                        "<!--",
                                        "-->",
                                        "<",
                                        "&",
                                        "x",
                                        " "};
  EXPECT_TRUE(rc::check([&] {
    const auto html = fmt::format(
        "{}", fmt::join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), ""));
    RC_ASSERT(strip_html(html).value().size() <= html.size());
  }));
}

TEST(IssueLog, KeepsTheEarliestExamplesHoweverItIsSplit) {
  issue_log odd;
  issue_log even;
  for (std::uint64_t line = 30; line > 0; --line)
    (line % 2 == 0 ? even : odd)
        .add({1, line}, "A", make_issue(pb::Issue::warning, "often", "gtin", "Wrong."));
  even.add({0, 7}, "B", make_issue(pb::Issue::error, "once", "price", "Wrong."));
  odd.merge(even);
  const auto groups = odd.groups(std::vector<std::string>{"a.csv", "b.csv"});
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].code(), "once");
  EXPECT_EQ(groups[1].count(), 30U);
  ASSERT_EQ(groups[1].examples_size(), 10);
  EXPECT_EQ(groups[1].examples(9).line(), 10U);
  EXPECT_EQ(groups[1].examples(9).file(), "b.csv");
}

}  // namespace
}  // namespace vitrine::feeds
