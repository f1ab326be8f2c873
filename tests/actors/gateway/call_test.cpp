#include "actors/gateway/call.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "actors/gateway/route_table.hpp"
#include "tests/support/results.hpp"

namespace vitrine::test {
namespace {

using gateway::call;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

gateway::route idle_route(std::string method, std::string pattern) {
  return {.method = std::move(method),
          .pattern = std::move(pattern),
          .access = gateway::access::tenant,
          .handle = [](const call&, const gateway::responder&) {}};
}

TEST(Names, AreOneTo64PlainCharacters) {
  for (const auto& name : {std::string("a"), std::string("Shop_1.de-x"), std::string(64, 'a')})
    EXPECT_EQ(must(read_name(call{.path = {{"catalog", name}}}, "catalog")), name);
  for (const auto& name :
       {std::string(), std::string(".."), std::string("a/b"), std::string("é"), std::string(65, 'a')})
    EXPECT_THAT(failure(read_name(call{.path = {{"catalog", name}}}, "catalog")),
                HasSubstr("not a valid catalog name"));
}

TEST(Flags, AreTrueFalseOrAbsent) {
  EXPECT_EQ(must(read_flag(call{.query = {{"wait", "true"}}}, "wait")), true);
  EXPECT_EQ(must(read_flag(call{.query = {{"wait", "false"}}}, "wait")), false);
  EXPECT_EQ(must(read_flag(call{}, "wait")), std::nullopt);
  EXPECT_THAT(failure(read_flag(call{.query = {{"wait", "yes"}}}, "wait")),
              HasSubstr("\"wait\" must be true or false"));
}

TEST(Pages, SizeHasADefaultAndAMaximum) {
  EXPECT_EQ(must(read_page(call{})).size, 100);
  EXPECT_EQ(must(read_page(call{.query = {{"page_size", "5000"}}})).size, 1000);
  EXPECT_THAT(failure(read_page(call{.query = {{"page_size", "-1"}}})), HasSubstr("page_size"));
}

TEST(Pages, MangledTokenIsRefused) {
  for (const auto& token :
       {std::string("!"), std::string("abc"), gateway::page_token("product-17").substr(0, 12)})
    EXPECT_THAT(failure(read_page(call{.query = {{"page_token", token}}})), HasSubstr("page_token"));
}

RC_GTEST_PROP(Pages, TokenBringsBackAnyCursor, (const std::string& cursor)) {
  RC_ASSERT(must(read_page(call{.query = {{"page_token", gateway::page_token(cursor)}}})).cursor == cursor);
}

TEST(RouteTable, LiteralSegmentBeatsAParameter) {
  const auto table =
      must(gateway::route_table::make({idle_route("GET", "/a/{id}"), idle_route("GET", "/a/b")}));
  EXPECT_EQ(must(table.match("GET", "/a/b")).found->pattern, "/a/b");
  EXPECT_EQ(must(table.match("GET", "http://host/a/c?x=/")).found->pattern, "/a/{id}");
  EXPECT_EQ(must(table.match("GET", "/a/")).found, nullptr);
}

TEST(RouteTable, IdsKeepSlashesPlusesPercentsAndDots) {
  const auto table = must(gateway::route_table::make({idle_route("GET", "/a/{id}")}));
  EXPECT_THAT(must(table.match("GET", "/a/x%2Fy+%2525%C3%A9")).path, ElementsAre(Pair("id", "x/y+%25é")));
  EXPECT_THAT(must(table.match("GET", "/a/..")).path, ElementsAre(Pair("id", "..")));
  EXPECT_THAT(failure(table.match("GET", "/a/100%")), HasSubstr("%25"));
  EXPECT_THAT(failure(table.match("GET", "/a/%4G")), HasSubstr("%25"));
  EXPECT_THAT(failure(table.match("GET", "/a/%FF")), HasSubstr("UTF-8"));
}

TEST(RouteTable, FaultyRoutesAreRefusedAtStart) {
  EXPECT_THAT(failure(gateway::route_table::make({idle_route("GET", "/{a}"), idle_route("GET", "/{b}")})),
              HasSubstr("twice"));
  auto unbound = idle_route("PUT", "/{catalog}");
  unbound.access = gateway::access::tenant_or_feed;
  EXPECT_THAT(failure(gateway::route_table::make({unbound})), HasSubstr("admits feed keys"));
}

TEST(Query, IsDecodedAndCheckedAgainstTheRoute) {
  auto route = idle_route("GET", "/a");
  route.query = {"q"};
  route.repeated_query = {"viewed"};
  EXPECT_THAT(must(parse_query("/a?q=red+mug%2B&viewed=A&&viewed=B", route)),
              ElementsAre(Pair("q", "red mug+"), Pair("viewed", "A"), Pair("viewed", "B")));
  EXPECT_THAT(failure(parse_query("/a?q=1&q=2", route)), HasSubstr("\"q\" is given twice"));
  EXPECT_THAT(failure(parse_query("/a?limit=1", route)),
              HasSubstr("\"limit\" is unknown. This call takes q, viewed"));
}

}  // namespace
}  // namespace vitrine::test
