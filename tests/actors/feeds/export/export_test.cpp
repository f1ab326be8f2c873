#include "actors/feeds/export/export.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "actors/feeds/rows/schema.hpp"
#include "actors/feeds/rows/wire.hpp"
#include "tests/actors/feeds/rows/loading.hpp"

namespace vitrine::feeds {
namespace {

using testing::HasSubstr;

std::string exported(export_format format, const std::vector<pb::Product>& products) {
  export_columns columns;
  for (const auto& product : products)
    columns.add(product);
  std::string out;
  product_writer writer(format, columns);
  writer.begin("shop", out);
  for (const auto& product : products)
    writer.add(product, out);
  writer.end(out);
  return out;
}

std::string json_lines(const std::vector<pb::Product>& products) {
  std::string lines;
  for (const auto& product : products)
    lines += to_json(product) + '\n';
  return lines;
}

std::string any_of(std::vector<std::string> choices) {
  return *rc::gen::resize(100, rc::gen::elementOf(std::move(choices)));
}

int any_below(int limit) {
  return *rc::gen::resize(100, rc::gen::inRange(0, limit));
}

/// Never blank, and full of what each format gives a meaning to.
std::string hostile_text(bool may_break = true) {
  std::string text;
  for (int count = 1 + any_below(4); count > 0; --count)
    text += any_of({",",
                    ":",
                    ";",
                    "|",
                    "\"",
                    "'",
                    "=",
                    "-",
                    "@",
                    "+",
                    "#",
                    "1",
                    "2,3",
                    "a b",
                    "<p>",
                    "&amp;",
                    "]]>",
                    "\\",
                    "/",
                    ".",
                    "é",
                    "🎁",
                    "_x41_",
                    "g:",
                    "price",
                    "Handle",
                    "b",
                    "https://a.example",
                    may_break ? "x\r\ny" : "x",
                    may_break ? "x\t\x01y" : "y"});
  return text;
}

void put_any_money(const field_spec& spec, std::string& out) {
  std::string money;
  wire::put_bytes(1, any_of({"1.299", "9.5", "12", "20.1234"}), money);
  const bool is_price = spec.name.ends_with("price");
  wire::put_bytes(2, is_price ? "EUR" : any_of({"USD", "JPY", "KWD"}), money);
  wire::put_bytes(spec.number, money, out);
}

void put_any(const field_spec& spec, std::string& out) {
  std::string inner;
  switch (spec.kind) {
    case value_kind::text:
      return wire::put_bytes(spec.number, hostile_text(), out);
    case value_kind::link:
      return wire::put_bytes(spec.number, "https://a.example/" + hostile_text(false), out);
    case value_kind::word:
      return wire::put_bytes(spec.number, spec.words[any_below(static_cast<int>(spec.words.size()))].value,
                             out);
    case value_kind::gtin:
      return wire::put_bytes(spec.number, any_of({"036000291452", "4006381333931", "73513537"}), out);
    case value_kind::flag:
    case value_kind::count:
      return wire::put_number(spec.number, any_below(2), out);
    case value_kind::date:
      return wire::put_number(spec.number, spec.number * 1'000'000'000'000'000 / 10 + any_below(2), out);
    case value_kind::money:
      return put_any_money(spec, out);
    default:
      for (const auto& part : spec.parts)
        if (any_below(2) == 0)
          put_any(part, inner);
      return wire::put_bytes(spec.number, inner, out);
  }
}

pb::Product any_product() {
  std::string bytes;
  for (const auto& field : product_schema())
    if (field.number > 1 && field.name != "attributes" && any_below(4) == 0)
      for (int count = field.repeated ? 1 + any_below(3) : 1; count > 0; --count)
        put_any(field, bytes);
  pb::Product product;
  RC_ASSERT(product.ParseFromString(bytes));
  product.set_id(hostile_text(false));
  for (int count = any_below(4); count > 0; --count) {
    auto& attribute = *product.add_attributes();
    attribute.set_name(hostile_text());
    attribute.set_value(hostile_text());
  }
  const auto issues = normalise_product(product, {});
  // A comma that starts a second link can leave one that is none.
  if (!issues)
    RC_PRE(issues.error().cause.find("web address") == std::string::npos);
  test::must(issues);
  return product;
}

TEST(Export, EveryFormatLoadsBackToTheSameProducts) {
  EXPECT_TRUE(rc::check([] {
    const std::vector products{any_product(), any_product()};
    const auto line = exported(export_format::jsonl, {products[0]});
    RC_ASSERT(to_json(test::parsed<pb::Product>(line)) == to_json(products[0]));
    for (const auto format : {export_format::rss, export_format::csv, export_format::jsonl}) {
      const auto file = exported(format, products);
      RC_LOG() << file;
      const auto loaded = test::load(file);
      RC_ASSERT(json_lines(loaded.products) == json_lines(products));
      RC_ASSERT(loaded.codes().empty());
    }
  }));
}

TEST(Export, CsvKeepsFormulasAsTextAndSaysSo) {
  const std::vector products{
      test::parsed<pb::Product>(R"({"id": "-1", "title": "=1+1", "brand": "'t Hooft"})")};
  EXPECT_EQ(exported(export_format::csv, products),
            "id,title,brand,vitrine_apostrophe_escapes\n'-1,'=1+1,''t Hooft,\n");
  EXPECT_EQ(test::load("id,title\nA,'=1+1\n")["A"].title(), "'=1+1");
}

TEST(Export, UsesGooglesNames) {
  const std::vector products{test::parsed<pb::Product>(R"({"id": "A", "title": "Mug & cup",
      "price": {"amount": "9.50", "currency": "EUR"}, "attributes": {"glaze": "matt"}})")};
  EXPECT_EQ(exported(export_format::csv, products),
            "id,title,price,attributes.glaze\nA,Mug & cup,9.50 EUR,matt\n");
  EXPECT_THAT(exported(export_format::rss, products),
              HasSubstr("<item><g:id>A</g:id><title>Mug &amp; cup</title><g:price>9.50 EUR</g:price>"));
}

TEST(Export, AnEmptyCatalogLoadsAsNoProducts) {
  for (const auto format : {export_format::rss, export_format::csv})
    EXPECT_EQ(test::load(exported(format, {})).summary.rows, 0U);
}

}  // namespace
}  // namespace vitrine::feeds
