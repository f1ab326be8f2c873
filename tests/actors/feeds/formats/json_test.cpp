#include "tests/actors/feeds/formats/reading.hpp"

namespace vitrine::feeds {
namespace {

TEST(Json, KeepsNumbersAsWritten) {
  EXPECT_THAT(
      rows_of(R"([{"id":123456789012345678901234,"price":9.50,"a":-1E3,"b":true,"c":null,"d":"\u00e9"}])"),
      ElementsAre("1: id=123456789012345678901234|price=9.50|a=-1E3|b=true|d=é"));
}

TEST(Json, TokensSurviveTheEndOfTheWindow) {
  const std::string item = R"({"id":-12.50e+1,"title":"a\né","n":1200,"t":false}])";
  for (std::size_t inside = 0; inside < item.size(); ++inside) {
    EXPECT_THAT(rows_of("[" + std::string(128 * 1024 - 1 - inside, ' ') + item),
                ElementsAre("1: id=-12.50e+1|title=a\né|n=1200|t=false"));
  }
}

TEST(Json, ListElementsRepeatTheColumnInGroupsOfTheirOwn) {
  const auto sink =
      read_all(R"([{"price":{"amount":1,"unit":"EUR"},"i":["a","b"],"s":[{"x":1,"y":2},{"x":3}]}])");
  EXPECT_THAT(sink.rows, ElementsAre("1: price/amount=1|price/unit=EUR|i=a|i=b|s/x=1|s/y=2|s/x=3"));
  EXPECT_THAT(sink.groups, ElementsAre(1, 1, 3, 4, 6, 6, 7));
}

TEST(Json, FindsTheOneListInAWrapper) {
  EXPECT_THAT(rows_of("{\"title\":\"Shop\",\"tags\":[1],\"data\":{\"products\":[\n{\"id\":1,\"price\":2},\n{"
                      "\"id\":2}]}}"),
              ElementsAre("2: id=1|price=2", "3: id=2"));
}

TEST(Json, TwoListsNeedAnItemPath) {
  const std::string file = R"({"brands":[{"id":1}],"data":{"products":[{"id":2}]}})";
  EXPECT_THAT(error_of(file), HasSubstr("`item_path`"));
  EXPECT_THAT(rows_of(file, {.item_path = "data/products"}), ElementsAre("1: id=2"));
  EXPECT_THAT(error_of(file, {.item_path = "items"}), HasSubstr("no items at \"items\""));
}

TEST(Json, ReadsLinesEvenWhenThereIsOnlyOne) {
  const std::string line = R"({"id":"A","shipping":[{"price":1}]})";
  EXPECT_THAT(rows_of(line), ElementsAre("1: id=A|shipping/price=1"));
  EXPECT_THAT(rows_of(line + "\r\n\n{\"id\":\"B\"}\n"), ElementsAre("1: id=A|shipping/price=1", "3: id=B"));
}

TEST(Json, EmptyListGivesNoRecords) {
  EXPECT_THAT(rows_of("[]"), IsEmpty());
  EXPECT_THAT(rows_of(R"({"products": []})"), IsEmpty());
}

TEST(Json, ItemThatIsNoObjectIsFaultedAlone) {
  EXPECT_THAT(
      rows_of(R"([{"id":1},null,[2],{"id":3}])"),
      ElementsAre("1: id=1", HasSubstr("not a JSON object"), HasSubstr("not a JSON object"), "1: id=3"));
}

TEST(Json, MalformedLineOrCutFileFails) {
  EXPECT_THAT(error_of("{\"id\":1}\n{\"id\":2,}\n{\"id\":3}"), HasSubstr("malformed at line 2"));
  const std::string whole = R"({"products":[{"id":"A","price":9.5}]})";
  for (std::size_t size = 1; size < whole.size(); ++size)
    EXPECT_THAT(error_of(whole.substr(0, size)), HasSubstr("cut short at line 1")) << size;
}

}  // namespace
}  // namespace vitrine::feeds
