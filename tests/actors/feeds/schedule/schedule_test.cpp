#include "actors/feeds/schedule/schedule.hpp"

#include <set>

#include <absl/time/time.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/support/results.hpp"

namespace vitrine::feeds {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> three_fetches(std::string_view json, std::string_view after) {
  const auto schedule = test::parsed<pb::Schedule>(json);
  auto time = parse_rfc3339(after).value();
  std::vector<std::string> times;
  while (times.size() < 3) {
    time = next_fetch(schedule, time).value();
    times.push_back(to_rfc3339(time));
  }
  return times;
}

TEST(Schedule, AnEmptyOneIsFineAndNeverFires) {
  EXPECT_TRUE(check_schedule({}));
  EXPECT_EQ(next_fetch({}, instant{}), std::nullopt);
}

TEST(Schedule, TimesOfDayFireInOrderInTheirZone) {
  EXPECT_THAT(
      three_fetches(R"({"at": ["18:00", "6:00"], "time_zone": "Asia/Kathmandu"})", "2030-01-01T00:15:00Z"),
      ElementsAre("2030-01-01T12:15:00Z", "2030-01-02T00:15:00Z", "2030-01-02T12:15:00Z"));
}

TEST(Schedule, SkippedTimesFireOnceWhenTheGapEnds) {
  EXPECT_THAT(
      three_fetches(R"({"at": ["02:15", "02:45"], "time_zone": "Europe/Paris"})", "2030-03-30T01:30:00Z"),
      ElementsAre("2030-03-30T01:45:00Z", "2030-03-31T01:00:00Z", "2030-04-01T00:15:00Z"));
}

TEST(Schedule, ARepeatedTimeFiresOnce) {
  EXPECT_THAT(three_fetches(R"({"at": ["02:30"], "time_zone": "Europe/Paris"})", "2030-10-26T00:00:00Z"),
              ElementsAre("2030-10-26T00:30:00Z", "2030-10-27T00:30:00Z", "2030-10-28T01:30:00Z"));
}

TEST(Schedule, ADayThatTheMonthLacksMeansItsLast) {
  EXPECT_THAT(three_fetches(R"({"at": ["00:00"], "days_of_month": [30, 31], "time_zone": "UTC"})",
                            "2032-02-01T00:00:00Z"),
              ElementsAre("2032-02-29T00:00:00Z", "2032-03-30T00:00:00Z", "2032-03-31T00:00:00Z"));
}

TEST(Schedule, IntervalsKeepTheirRhythmWheneverTheyAreAsked) {
  EXPECT_THAT(three_fetches(R"({"every_minutes": 15})", "2030-01-01T09:59:59.5Z"),
              ElementsAre("2030-01-01T10:00:00Z", "2030-01-01T10:15:00Z", "2030-01-01T10:30:00Z"));
}

TEST(Schedule, IntervalsRunOnlyOnTheNamedLocalDays) {
  EXPECT_THAT(
      three_fetches(R"({"every_minutes": 720, "weekdays": ["Monday"], "time_zone": "America/New_York"})",
                    "2030-01-01T06:00:00Z"),
      ElementsAre("2030-01-07T12:00:00Z", "2030-01-08T00:00:00Z", "2030-01-14T12:00:00Z"));
}

TEST(Schedule, MistakesAreRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"at": ["24:00"], "time_zone": "UTC"})", "HH:MM"},
      {R"({"at": ["6pm"], "time_zone": "UTC"})", "HH:MM"},
      {R"({"at": ["06:0x"], "time_zone": "UTC"})", "HH:MM"},
      {R"({"at": ["06:00"]})", "no `time_zone`"},
      {R"({"at": ["06:00"], "time_zone": "Europe/Atlantis"})", "Europe/Atlantis"},
      {R"({"at": ["06:00"], "time_zone": "BST"})", "IANA"},
      {R"({"at": ["06:00"], "every_minutes": 5, "time_zone": "UTC"})", "both `at` and `every_minutes`"},
      {R"({"weekdays": ["monday"], "time_zone": "UTC"})", "names no time"},
      {R"({"every_minutes": 5, "weekdays": ["mon"], "time_zone": "UTC"})", "monday to sunday"},
      {R"({"every_minutes": 5, "days_of_month": [32], "time_zone": "UTC"})", "1 to 31"},
      {R"({"every_minutes": 5, "weekdays": ["monday"], "days_of_month": [1]})", "both `weekdays`"},
      {R"({"every_minutes": 2000, "weekdays": ["monday"], "time_zone": "UTC"})", "over 1440"},
      {R"({"every_minutes": 50000})", "over 44640"},
  };
  for (const auto& [json, words] : cases) {
    const auto schedule = test::parsed<pb::Schedule>(json);
    EXPECT_THAT(test::failure(check_schedule(schedule)), HasSubstr(words)) << json;
    EXPECT_EQ(next_fetch(schedule, instant{}), std::nullopt) << json;
  }
}

/// Watches a wall clock by the quarter hour, with another library's zones, and fires when the clock first
/// reaches or passes a wanted time.
instant watch_the_clock(const std::string& zone_name, const std::function<bool(absl::CivilMinute)>& wanted,
                        instant after) {
  absl::TimeZone zone;
  RC_ASSERT(absl::LoadTimeZone(zone_name, &zone));
  const auto wall = [&](instant time) {
    return absl::ToCivilMinute(absl::FromUnixMicros(to_micros(time)), zone);
  };
  instant now = std::chrono::floor<std::chrono::days>(after) - 24h;
  for (auto reached = wall(now);; now += 15min)
    for (; reached <= wall(now); reached += 15)
      if (now > after && wanted(reached))
        return now;
}

TEST(Schedule, AgreesWithAWatchedClockAroundClockChanges) {
  // Changes at 02:00, at midnight, of half an hour, and of a whole day.
  const std::vector<std::pair<std::string, std::string>> changes = {
      {"Europe/Paris", "2021-03-28T01:00:00Z"},        {"Europe/Paris", "2021-10-31T01:00:00Z"},
      {"America/Sao_Paulo", "2017-10-15T03:00:00Z"},   {"America/Sao_Paulo", "2018-02-18T02:00:00Z"},
      {"Australia/Lord_Howe", "2021-04-03T15:00:00Z"}, {"Australia/Lord_Howe", "2021-10-02T15:30:00Z"},
      {"Pacific/Apia", "2011-12-30T10:00:00Z"}};
  const auto within = [](int from, int to) { return rc::gen::resize(100, rc::gen::inRange(from, to)); };
  EXPECT_TRUE(rc::check([&] {
    const auto [zone, change] = *rc::gen::elementOf(changes);
    const auto minutes_of_day = *rc::gen::nonEmpty(
        rc::gen::resize(4, rc::gen::container<std::set<int>>(
                               rc::gen::map(within(-6, 14), [](int n) { return (n + 96) % 96 * 15; }))));
    const auto only_sundays = *rc::gen::arbitrary<bool>();
    pb::Schedule schedule;
    schedule.set_time_zone(zone);
    for (const auto minute : minutes_of_day)
      schedule.add_at(fmt::format("{:02}:{:02}", minute / 60, minute % 60));
    if (only_sundays)
      schedule.add_weekdays("sunday");
    const auto wanted = [&](absl::CivilMinute wall) {
      return minutes_of_day.contains(wall.hour() * 60 + wall.minute()) &&
             (!only_sundays || absl::GetWeekday(wall) == absl::Weekday::sunday);
    };
    auto after = parse_rfc3339(change).value() + std::chrono::minutes(*within(-300, 120));
    for (int turn = 0; turn < 4; ++turn) {
      const auto expected = watch_the_clock(zone, wanted, after);
      RC_ASSERT(to_rfc3339(next_fetch(schedule, after).value()) == to_rfc3339(expected));
      after = expected;
    }
  }));
}

}  // namespace
}  // namespace vitrine::feeds
