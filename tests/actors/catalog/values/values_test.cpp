#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/catalog/values/money.hpp"
#include "actors/catalog/values/text.hpp"
#include "tests/support/results.hpp"

namespace vitrine::catalog {
namespace {

using testing::HasSubstr;

pb::Money money(std::string amount, std::string currency = "EUR") {
  pb::Money made;
  made.set_amount(std::move(amount));
  made.set_currency(std::move(currency));
  return made;
}

std::string paid(const pb::Money& sale, std::int64_t micros = 150) {
  pb::Product product;
  *product.mutable_price() = money("20.00");
  *product.mutable_sale_price() = sale;
  product.mutable_sale_price_effective_date()->set_start(100);
  product.mutable_sale_price_effective_date()->set_end(200);
  return current_price(product, from_micros(micros))->amount();
}

TEST(Fields, PathsAreTopLevelFieldsOrAttributes) {
  for (const auto* path : {"title", "attributes", "attributes.glaze"})
    EXPECT_TRUE(is_field_path(path)) << path;
  for (const auto* path : {"", "Title", "attributes.", "price.amount"})
    EXPECT_FALSE(is_field_path(path)) << path;
  EXPECT_EQ(field_name(field_number("sale_price")), "sale_price");
  EXPECT_EQ(field_name(100), "");
  EXPECT_EQ(field_name(1000), "");
}

TEST(Fields, IdsAreShortPrintableText) {
  EXPECT_TRUE(check_product_id("größe 54/a"));
  EXPECT_TRUE(check_product_id(std::string(255, 'a')));
  EXPECT_THAT(test::failure(check_product_id("")), HasSubstr("empty"));
  EXPECT_THAT(test::failure(check_product_id(std::string(256, 'a'))), HasSubstr("at most 255"));
  EXPECT_THAT(test::failure(check_product_id("a\xff")), HasSubstr("UTF-8"));
  EXPECT_THAT(test::failure(check_product_id("a\tb")), HasSubstr("control"));
  EXPECT_THAT(test::failure(check_product_id("a\xc2\x85")), HasSubstr("control"));
}

TEST(Money, CurrenciesAreIsoCodesWithTheirPlaces) {
  EXPECT_EQ(currency_places("EUR"), 2);
  EXPECT_EQ(currency_places("JPY"), 0);
  EXPECT_EQ(currency_places("KWD"), 3);
  for (const auto* code : {"eur", "ABC", "XXX", "EURO", ""})
    EXPECT_FALSE(is_currency(code)) << code;
}

TEST(Money, ComparesOnlyNumbersInOneCurrency) {
  EXPECT_EQ(compare(money("9.5"), money("9.50")), std::strong_ordering::equal);
  EXPECT_FALSE(compare(money("1"), money("1", "USD")));
  EXPECT_FALSE(compare(money("1"), money("one")));
  EXPECT_TRUE(is_zero(money("0.00")));
  EXPECT_FALSE(is_zero(money("0.000000000000000001")));
}

TEST(Money, ComparisonIsExactBeyondWhatADoubleHolds) {
  EXPECT_TRUE(rc::check([](std::uint64_t cents, std::uint8_t step) {
    cents |= std::uint64_t{1} << 62;
    const auto spell = [](std::uint64_t n) { return money(fmt::format("{}.{:02}", n / 100, n % 100)); };
    RC_ASSERT(compare(spell(cents), spell(cents ^ step)) == (cents <=> (cents ^ step)));
  }));
}

TEST(Money, ASaleCountsOnlyWithinItsWindowAndWhenBelievable) {
  EXPECT_EQ(paid(money("15.00"), 99), "20.00");
  EXPECT_EQ(paid(money("15.00"), 100), "15.00");
  EXPECT_EQ(paid(money("15.00"), 200), "20.00");
  EXPECT_EQ(paid(money("1.00")), "1.00");
  EXPECT_EQ(paid(money("0.99")), "20.00");
  EXPECT_EQ(paid(money("25.00")), "20.00");
  EXPECT_EQ(paid(money("15.00", "USD")), "20.00");
  EXPECT_EQ(current_price(pb::Product{}, {}), nullptr);
}

TEST(Text, FoldsCaseInAnyScript) {
  EXPECT_EQ(fold_case("ACME Ltd"), "acme ltd");
  EXPECT_EQ(fold_case("Straße ŠKODA"), fold_case("STRASSE škoda"));
}

}  // namespace
}  // namespace vitrine::catalog
