#include "actors/outbound/location.hpp"

#include <gmock/gmock.h>

#include "actors/outbound/client.hpp"
#include "tests/support/results.hpp"

namespace vitrine::outbound {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Location, TheFourSchemesAreAccepted) {
  for (const auto* url : {"http://shop.example", " HTTPS://shop.example:8443/my feed.xml?key=1\n",
                          "ftp://u:p@shop.example/feed.csv", "sftp://[2001:db8::1]/~/feed.csv"})
    EXPECT_TRUE(check_url(url)) << url;
}

TEST(Location, OtherUrlsAreRefusedWithoutBeingQuoted) {
  for (const auto* url : {"", "shop.example/secret", "file:///secret", "gopher://shop.example/secret",
                          "http://shop.example:99999/secret", "http://shop.example/secret\r\nX: y",
                          "ftp://shop.example/secret/", "http://u:secret@/"}) {
    EXPECT_FALSE(check_url(url)) << url;
    EXPECT_THAT(test::failure(check_url(url)), Not(HasSubstr("secret")));
  }
  EXPECT_THAT(test::failure(check_url("http://shop.example/" + std::string(20'000, 'a'))),
              HasSubstr("longer"));
}

TEST(Location, SafeFormIsSchemeAndHostAlone) {
  EXPECT_EQ(safe_url("https://user:secret@Shop.Example:8443/key/feed.xml?key=1#x"), "https://shop.example");
  EXPECT_EQ(safe_url("https://bücher.example/feed.xml"), "https://bücher.example");
  EXPECT_EQ(safe_url("secret"), "");
}

TEST(Location, SecretsStayWithinTheOriginOrItsUpgradeToHttps) {
  const auto shares = [](const char* first, const char* next) {
    return shares_secrets(test::must(parse_location(first)), test::must(parse_location(next)));
  };
  EXPECT_TRUE(shares("https://shop.example/a", "https://SHOP.example:443/b"));
  EXPECT_TRUE(shares("http://shop.example/a", "https://shop.example/a"));
  EXPECT_FALSE(shares("https://shop.example/a", "http://shop.example/a"));
  EXPECT_FALSE(shares("https://shop.example/a", "https://shop.example:8443/a"));
  EXPECT_FALSE(shares("https://shop.example/a", "https://cdn.shop.example/a"));
}

TEST(Location, RedirectsLeadOnlyToHttp) {
  const auto base = test::must(parse_location("https://shop.example/feeds/a.xml"));
  EXPECT_EQ(test::must(follow_redirect(base, "../b.xml?x=%2F")).url, "https://shop.example/b.xml?x=%2F");
  for (const auto* target : {"ftp://shop.example/a.xml", "sftp://shop.example/a.xml", "file:///a.xml"})
    EXPECT_THAT(test::failure(follow_redirect(base, target)), HasSubstr("not an http or https URL"))
        << target;
}

TEST(HostKey, OnlyASha256FingerprintIsAccepted) {
  EXPECT_TRUE(check_host_key(""));
  EXPECT_TRUE(check_host_key("SHA256:" + std::string(43, 'A')));
  EXPECT_FALSE(check_host_key("SHA256:AAAA"));
  EXPECT_FALSE(check_host_key("MD5:" + std::string(43, 'A')));
}

}  // namespace
}  // namespace vitrine::outbound
