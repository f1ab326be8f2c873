#include "config/load.hpp"

#include <gmock/gmock.h>

#include "config/address.hpp"
#include "config/table.hpp"
#include "tests/support/files.hpp"
#include "tests/support/results.hpp"

namespace vitrine::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Settings : public testing::Test {
 protected:
  std::filesystem::path file(std::string_view toml) {
    write_file(folder / "vitrine.toml", toml);
    return folder / "vitrine.toml";
  }

  static std::string flag_refusal(const std::string& key, const std::string& value) {
    return failure(config::load({.flags = {{key, value}}}));
  }

  temp_folder folder;
};

TEST_F(Settings, FlagsBeatTheEnvironmentWhichBeatsTheFile) {
  const auto loaded = must(config::load({
      .file = file("node = 'file'\nregion = 'file'\n[http]\nlisten = 'file:1'\n"),
      .environment = {{"VITRINE_REGION", "variable"}, {"VITRINE_HTTP_LISTEN", "variable:2"}},
      .flags = {{"http.listen", "flag:3"}},
  }));
  EXPECT_EQ(loaded.node, "file");
  EXPECT_EQ(loaded.region, "variable");
  EXPECT_EQ(loaded.http.listen, "flag:3");
  EXPECT_EQ(loaded.log_level, "info");
}

TEST_F(Settings, LaterSourceReplacesAListAndRepeatedFlagsAddUp) {
  const auto toml = file("outbound.allow = ['10.0.0.0/8', '::1/128']");
  EXPECT_THAT(must(config::load({.file = toml})).outbound.allow, ElementsAre("10.0.0.0/8", "::1/128"));
  EXPECT_THAT(
      must(config::load({.file = toml, .environment = {{"VITRINE_OUTBOUND_ALLOW", "a, b"}}})).outbound.allow,
      ElementsAre("a", "b"));
  EXPECT_THAT(must(config::load({.file = toml, .flags = {{"outbound.allow", "c"}, {"outbound.allow", "d"}}}))
                  .outbound.allow,
              ElementsAre("c", "d"));
}

TEST_F(Settings, SizesTakeUnits) {
  const auto loaded =
      must(config::load({.file = file("[storage]\ncache_bytes = '2 GiB'\nmin_free_bytes = 5")}));
  EXPECT_EQ(loaded.storage.cache_bytes, 2 * config::gib);
  EXPECT_EQ(loaded.storage.min_free_bytes, 5);
}

TEST_F(Settings, PathsInTheFileStartFromItsFolder) {
  const auto loaded = must(config::load({.file = file("data = 'db'\noutbound.ca_file = '/etc/ca.pem'")}));
  EXPECT_EQ(loaded.data, folder / "db");
  EXPECT_EQ(loaded.outbound.ca_file, "/etc/ca.pem");
}

TEST_F(Settings, UnknownKeysAreRefusedByNameInEverySource) {
  EXPECT_THAT(failure(config::load({.file = file("[http]\nlisen = 'a:1'")})),
              AllOf(HasSubstr("http.lisen"), HasSubstr("line 2"), HasSubstr("http.listen")));
  EXPECT_THAT(failure(config::load({.environment = {{"VITRINE_HTTP_LISEN", "a:1"}}})),
              HasSubstr("VITRINE_HTTP_LISEN is unknown"));
  EXPECT_THAT(flag_refusal("htp.listen", "a:1"), HasSubstr("htp.listen in a flag is unknown"));
}

TEST_F(Settings, VariablesOutsideTheSectionsAreLeftAlone) {
  EXPECT_TRUE(
      config::load({.environment = {{"VITRINE_API_KEY", "k"}, {"VITRINE_PORT", "tcp://x"}, {"HOME", "/"}}}));
}

TEST_F(Settings, WrongValuesAreRefusedByName) {
  for (const auto* value : {"0", "1025", "-1", "", "many", "4KiB", "1.5", "99999999999999999999"})
    EXPECT_THAT(flag_refusal("storage.shards", value),
                AllOf(HasSubstr("storage.shards"), HasSubstr("1 to 1024")));
  EXPECT_THAT(flag_refusal("storage.cache_bytes", "16777217TiB"), HasSubstr("storage.cache_bytes"));
  EXPECT_THAT(flag_refusal("log_level", "loud"), HasSubstr("debug, info"));
  EXPECT_THAT(flag_refusal("node", "a b"), HasSubstr("not a valid node name"));
  EXPECT_THAT(flag_refusal("http.listen", "8080"), HasSubstr("HOST:PORT"));
  EXPECT_THAT(flag_refusal("http.tls_key", "key.pem"), HasSubstr("Set both"));
  EXPECT_THAT(failure(config::load({.file = file("node = 7")})), HasSubstr("must be a string"));
}

TEST_F(Settings, MissingOrMalformedFileIsReported) {
  EXPECT_THAT(failure(config::load({.file = folder / "none.toml"})), HasSubstr("no settings file"));
  EXPECT_THAT(failure(config::load({.file = file("node = 'a'\n[http")})), HasSubstr("line 2"));
}

TEST_F(Settings, EverySettingIsDocumentedAndItsDefaultIsInRange) {
  const auto manual = read_file(source_path("docs/configuration.md"));
  config::settings defaults;
  for (const auto& entry : config::table_of(defaults)) {
    EXPECT_NE(manual.find("`" + std::string(entry.key) + "`"), std::string::npos) << entry.key;
    if (const auto* number = std::get_if<config::number_setting>(&entry.target))
      EXPECT_TRUE(*number->value >= number->min && *number->value <= number->max) << entry.key;
  }
}

TEST(Address, Ipv6NeedsBracketsAndThePortMustFit) {
  const auto address = must(config::parse_address("[::1]:65535"));
  EXPECT_EQ(address.host, "::1");
  EXPECT_EQ(address.port, 65535);
  for (const auto* text : {"::1:80", "a:65536", ":80", "a:", "http://a:80", "[]:80"})
    EXPECT_FALSE(config::parse_address(text)) << text;
}

}  // namespace
}  // namespace vitrine::test
