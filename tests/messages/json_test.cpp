#include "messages/json.hpp"

#include <limits>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "messages/settings.pb.h"
#include "tests/messages/sample.pb.h"
#include "tests/support/results.hpp"

namespace vitrine::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

template <class Message>
std::string refusal_of(std::string_view json) {
  Message message;
  return failure(from_json(json, message));
}

template <class Message>
std::string patched(std::string_view before, std::string_view patch) {
  auto message = parsed<Message>(before);
  must(patch_from_json(patch, message));
  return to_json(message);
}

TEST(JsonPrinting, ShowsZerosButNotUnsetFieldsOrZeroTimes) {
  EXPECT_EQ(to_json(Counts()),
            R"({"rows":0,"note":"","tags":[],"columns":{},"done":false,"severity":"warning"})");
}

TEST(JsonPrinting, SparseMessageShowsOnlyWhatIsSet) {
  EXPECT_EQ(to_json(pb::Product()), "{}");
  EXPECT_EQ(to_json(parsed<pb::Product>(R"({"adult":false,"title":"","id":"A"})")),
            R"({"id":"A","adult":false})");
}

TEST(JsonPrinting, SecretsAreReadButNeverShown) {
  const auto counts = parsed<Counts>(R"({"password":"hunter2","product":{"password":"hunter2"}})");
  EXPECT_EQ(counts.password(), "hunter2");
  EXPECT_THAT(to_json(counts), AllOf(HasSubstr(R"("product":{)"), Not(HasSubstr("password"))));
}

TEST(JsonPrinting, KeysAreSorted) {
  EXPECT_THAT(to_json(parsed<Counts>(R"({"columns":{"b":"1","c":"2","a":"3"}})")),
              HasSubstr(R"({"a":"3","b":"1","c":"2"})"));
  EXPECT_EQ(parsed<pb::Product>(R"({"attributes":{"z":"1","a":"2"}})").attributes(0).name(), "a");
}

TEST(JsonPrinting, ControlCharactersAreEscapedAndInvalidUtf8IsReplaced) {
  std::string out;
  append_json_string("a\"\\\n\x01 é\xFF\xED\xA0\x80\xC3", out);
  EXPECT_EQ(out, "\"a\\\"\\\\\\n\\u0001 é\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\"");
}

TEST(JsonPrinting, WhatJsonCannotSayIsNull) {
  Sample sample;
  sample.set_score(std::numeric_limits<double>::infinity());
  sample.set_product("\xFF");
  EXPECT_EQ(to_json(sample), R"({"score":null,"product":null})");
}

TEST(JsonParsing, EveryKindOfFieldComesBackAsWritten) {
  const std::string json =
      R"({"text":"é","blob":"AP8=","small":-2147483648,"large":-9223372036854775808,)"
      R"("count":18446744073709551615,"score":0.5,"weight":0.1,"time":"2030-03-02T22:30:00.5Z",)"
      R"("product":{"id":"A","attributes":{"glaze":"matt"}},"products":[{},{"id":"B"}],)"
      R"("masks":{"ar":["attributes.glaze"],"main":[]},"names":{"7":"x"},"inner":{},"right":false})";
  EXPECT_EQ(to_json(parsed<Sample>(json)), json);
}

TEST(JsonParsing, UnknownFieldIsRefusedWithItsPathAndTheKnownOnes) {
  EXPECT_THAT(refusal_of<pb::Product>(R"({"shipping":[{},{"price":{"value":"1"}}]})"),
              AllOf(HasSubstr("\"shipping[1].price.value\" is unknown"), HasSubstr("amount, currency")));
}

TEST(JsonParsing, UnknownEnumValueIsRefusedWithTheKnownOnes) {
  EXPECT_THAT(refusal_of<pb::FeedSettings>(R"({"kind":"main"})"),
              AllOf(HasSubstr("\"kind\" cannot be \"main\""), HasSubstr("primary, supplemental")));
}

TEST(JsonParsing, NumberForAStringIsRefusedWithTheCure) {
  EXPECT_THAT(refusal_of<pb::Product>(R"({"price":{"amount":9.50}})"),
              AllOf(HasSubstr("\"price.amount\" must be a string, not a number"), HasSubstr("in quotes")));
}

TEST(JsonParsing, WrongValuesAreRefusedByName) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"small":2147483648})", "\"small\" must be a whole number from"},
      {R"({"count":-1})", "\"count\" must be a whole number from 0"},
      {R"({"count":1.5})", "\"count\" must be a whole number"},
      {R"({"count":"1"})", "without quotes"},
      {R"({"weight":1e300})", "\"weight\" is too large"},
      {R"({"right":"yes"})", "\"right\" must be true or false"},
      {R"({"time":"2030-03-02"})", "RFC 3339"},
      {R"({"blob":"*"})", "base64"},
      {R"({"products":{}})", "must be a list"},
      {R"({"products":[null]})", "\"products[0]\" must be an object, not null"},
      {R"({"names":{"x":"y"}})", "\"names.x\" must be a whole number"},
      {R"({"left":"a","right":true})", R"("right" cannot be set with "left")"},
      {R"({"inner":{"text":"\":","text":"b"}})", "same name twice"},
      {"[]", "The JSON must be an object"},
      {R"({"text":"a"} x)", "malformed near byte"},
      {"{\"text\":\"\xFF\"}", "malformed"},
      {"", "malformed"},
      {std::string(100'000, '['), "nested more than 64"},
  };
  for (const auto& [json, expected] : cases)
    EXPECT_THAT(refusal_of<Sample>(json), HasSubstr(expected));
}

TEST(JsonParsing, NullMeansAbsent) {
  auto product = parsed<pb::Product>(R"({"title":"Mug"})");
  must(from_json(R"({"title":null,"price":null})", product));
  EXPECT_EQ(to_json(product), R"({"title":"Mug"})");
}

TEST(JsonPatch, ObjectsMergeNullClearsAndListsAreReplaced) {
  EXPECT_EQ(
      patched<pb::Product>(
          R"({"title":"Mug","price":{"amount":"1","currency":"EUR"},"video_link":["a"],
                    "attributes":{"b":"1","c":"2"}})",
          R"({"title":null,"price":{"amount":"2"},"video_link":["b"],"attributes":{"c":null,"a":"3"}})"),
      R"({"price":{"amount":"2","currency":"EUR"},"video_link":["b"],"attributes":{"a":"3","b":"1"}})");
}

TEST(JsonPatch, ReachesIntoMapsAndHeldMessages) {
  EXPECT_EQ(patched<Sample>(R"({"product":{"id":"A","title":"Mug"},"masks":{"a":["x"],"b":["y"],"c":["z"]}})",
                            R"({"product":{"title":null},"masks":{"a":null,"b":["w"]}})"),
            R"({"product":{"id":"A"},"masks":{"b":["w"],"c":["z"]}})");
}

TEST(JsonPaths, ListsMentionedFieldsAndKeys) {
  EXPECT_THAT(must(json_paths(R"({"title":null,"price":{"amount":"1"},"attributes":{"glaze":null}})",
                              *pb::Product::descriptor())),
              ElementsAre("title", "price", "attributes.glaze"));
}

RC_GTEST_PROP(JsonProperty, AnyBytesPrintAsJsonThatParses, (const std::string& bytes, std::int64_t number)) {
  Sample sample;
  sample.set_text(bytes);
  sample.set_blob(bytes);
  sample.set_large(number);
  const auto read = parsed<Sample>(to_json(sample));
  RC_ASSERT(read.blob() == bytes);
  RC_ASSERT(read.large() == number);
  RC_ASSERT(to_json(read) == to_json(sample));
}

}  // namespace
}  // namespace vitrine::test
