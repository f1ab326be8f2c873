#include "actors/outbound/guard.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/support/results.hpp"

// The guard is a pure function: nothing here opens a socket.

namespace vitrine::outbound {
namespace {

using testing::HasSubstr;

status verdict(std::string_view address, const std::vector<std::string>& allow = {}) {
  std::vector<network> allowed;
  allowed.reserve(allow.size());
  for (const auto& text : allow)
    allowed.push_back(test::must(parse_network(text)));
  return check_address(parse_address(address).value(), allowed);
}

ip_address ipv4_number(std::uint32_t number) {
  const std::array bytes{static_cast<std::uint8_t>(number >> 24), static_cast<std::uint8_t>(number >> 16),
                         static_cast<std::uint8_t>(number >> 8), static_cast<std::uint8_t>(number)};
  return from_ipv4(bytes);
}

TEST(Guard, RefusesEveryAddressThatIsNotPublic) {
  for (const auto* address : {"0.0.0.0",
                              "0.1.2.3",
                              "10.0.0.0",
                              "10.255.255.255",
                              "100.64.0.0",
                              "100.127.255.255",
                              "127.0.0.1",
                              "127.255.255.254",
                              "168.63.129.16",
                              "169.254.0.1",
                              "172.16.0.0",
                              "172.31.255.255",
                              "192.0.0.8",
                              "192.0.2.1",
                              "192.88.99.1",
                              "192.168.1.1",
                              "198.18.0.0",
                              "198.19.255.255",
                              "198.51.100.1",
                              "203.0.113.1",
                              "224.0.0.1",
                              "240.0.0.1",
                              "255.255.255.255",
                              "::",
                              "::1",
                              "::10.0.0.1",
                              "::ffff:127.0.0.1",
                              "::ffff:0:10.0.0.1",
                              "64:ff9b::10.0.0.1",
                              "64:ff9b:1::1",
                              "100::1",
                              "2001::1",
                              "2001:db8::1",
                              "2002:7f00:1::",
                              "3fff::1",
                              "fc00::1",
                              "fdff::1",
                              "fe80::1",
                              "fec0::1",
                              "ff02::1"})
    EXPECT_THAT(test::failure(verdict(address)), HasSubstr("--allow-outbound")) << address;
}

TEST(Guard, AllowsThePublicNeighboursOfRefusedRanges) {
  for (const auto* address :
       {"9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "126.255.255.255", "128.0.0.0",
        "169.255.0.0", "172.15.255.255", "172.32.0.0", "192.169.0.0", "198.20.0.0", "223.255.255.255",
        "::ffff:11.0.0.0", "64:ff9b::11.0.0.0", "2001:200::", "2a00::"})
    EXPECT_TRUE(verdict(address)) << address;
}

TEST(Guard, RefusalNamesTheAddressAndTheFlagThatAllowsIt) {
  EXPECT_EQ(test::failure(verdict("10.1.2.3")),
            "10.1.2.3 is a private address. If the node should call it, start the node with --allow-outbound "
            "10.1.2.3/32.");
  EXPECT_THAT(test::failure(verdict("fe80::1")), HasSubstr("--allow-outbound fe80::1/128"));
}

TEST(Guard, AllowListOpensOnlyWhatItCovers) {
  EXPECT_TRUE(verdict("10.1.2.3", {"fd00::/8", "10.1.0.0/16"}));
  EXPECT_TRUE(verdict("fd12::1", {"fd00::/8"}));
  EXPECT_TRUE(verdict("127.0.0.9", {"127.0.0.1/8"}));
  EXPECT_TRUE(verdict("127.0.0.1", {"127.0.0.1"}));
  EXPECT_FALSE(verdict("127.0.0.2", {"127.0.0.1"}));
  EXPECT_FALSE(verdict("10.2.0.0", {"10.1.0.0/16"}));
  EXPECT_FALSE(verdict("::1", {"0.0.0.0/0"}));
}

TEST(Guard, MalformedNetworksAreRefused) {
  for (const auto* text : {"", "localhost", "10.0.0/8", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1",
                           "10.0.0.0/8x", "::/129", "/8"})
    EXPECT_THAT(test::failure(parse_network(text)), HasSubstr("is not a network")) << text;
}

TEST(Guard, NetworksAgreeWithIntegerMasks) {
  EXPECT_TRUE(rc::check([] {
    const auto base = *rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>());
    const auto other = base ^ (1U << *rc::gen::resize(100, rc::gen::inRange(0, 32)));
    const auto bits = *rc::gen::resize(100, rc::gen::inRange(0, 33));
    const auto range =
        test::must(parse_network(format_address(ipv4_number(base)) + "/" + std::to_string(bits)));
    RC_ASSERT(range.contains(ipv4_number(other)) == (std::uint64_t{base ^ other} >> (32 - bits) == 0));
  }));
}

TEST(Guard, EverySpellingOfAnIpv4AddressGetsTheSameVerdict) {
  EXPECT_TRUE(rc::check([] {
    const auto text = format_address(ipv4_number(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>())));
    RC_ASSERT(test::failure(verdict("::ffff:" + text)) == test::failure(verdict(text)));
    RC_ASSERT(test::failure(verdict("64:ff9b::" + text)) == test::failure(verdict(text)));
  }));
}

}  // namespace
}  // namespace vitrine::outbound
