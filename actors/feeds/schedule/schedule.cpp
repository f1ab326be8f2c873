#include "actors/feeds/schedule/schedule.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <set>
#include <string>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unicode/gregocal.h>
#include <unicode/timezone.h>

namespace vitrine::feeds {
namespace {

using std::chrono::days;
using std::chrono::local_days;
using std::chrono::milliseconds;
using std::chrono::minutes;

constexpr minutes longest_interval = days(31);
/// Far enough to meet any day of the month, even if a clock change costs one its turn.
constexpr days search_span(100);
constexpr std::array<std::string_view, 7> weekday_names = {"sunday",   "monday", "tuesday", "wednesday",
                                                           "thursday", "friday", "saturday"};

/// A schedule that makes sense.
struct timetable {
  std::set<minutes> times{};
  minutes interval{};
  std::bitset<7> weekdays{};
  std::bitset<32> days_of_month{};
  std::string zone{};

  bool names_days() const { return weekdays.any() || days_of_month.any(); }

  bool includes(local_days day) const {
    const std::chrono::year_month_day date(day);
    const auto number = static_cast<unsigned>(date.day());
    const auto ends_month = date == date.year() / date.month() / std::chrono::last;
    return !names_days() || weekdays[std::chrono::weekday(day).c_encoding()] || days_of_month[number] ||
           (ends_month && (days_of_month >> number).any());
  }
};

/// Converts between instants and the wall clock of one zone.
class wall_clock {
 public:
  explicit wall_clock(const std::string& zone)
      : calendar_(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(zone)), problem_) {
    calendar_.setSkippedWallTimeOption(UCAL_WALLTIME_NEXT_VALID);
    calendar_.setRepeatedWallTimeOption(UCAL_WALLTIME_FIRST);
  }

  local_days day_of(instant time) {
    const auto since_epoch = std::chrono::floor<milliseconds>(time).time_since_epoch();
    calendar_.setTime(static_cast<UDate>(since_epoch.count()), problem_);
    const milliseconds offset(calendar_.get(UCAL_ZONE_OFFSET, problem_) +
                              calendar_.get(UCAL_DST_OFFSET, problem_));
    return local_days(std::chrono::floor<days>(since_epoch + offset));
  }

  instant when(local_days day, minutes time) {
    const std::chrono::year_month_day date(day);
    calendar_.clear();
    calendar_.set(static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())) - 1,
                  static_cast<int>(static_cast<unsigned>(date.day())), static_cast<int>(time.count() / 60),
                  static_cast<int>(time.count() % 60));
    return instant(milliseconds(static_cast<std::int64_t>(calendar_.getTime(problem_))));
  }

 private:
  UErrorCode problem_ = U_ZERO_ERROR;
  icu::GregorianCalendar calendar_;
};

tl::unexpected<error> bad_schedule(std::string_view cause, std::string cure) {
  return fail(errc::invalid, fmt::format("The schedule {}", cause), std::move(cure));
}

result<minutes> parse_time_of_day(const std::string& text) {
  const auto padded = text.size() == 4 ? "0" + text : text;
  const auto digit = [&](std::size_t at) { return absl::ascii_isdigit(padded[at]) ? padded[at] - '0' : 99; };
  if (padded.size() == 5 && padded[2] == ':') {
    const auto hour = digit(0) * 10 + digit(1);
    const auto minute = digit(3) * 10 + digit(4);
    if (hour < 24 && minute < 60)
      return minutes(hour * 60 + minute);
  }
  return bad_schedule(fmt::format("has \"{}\" in `at`", text), "Write a time as HH:MM, from 00:00 to 23:59");
}

status check_zone(const std::string& name) {
  UErrorCode problem = U_ZERO_ERROR;
  UBool is_known = 0;
  icu::UnicodeString canonical;
  icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(name), canonical, is_known, problem);
  // ICU also takes abbreviations, and reads BST as Bangladesh.
  const auto is_abbreviation = name.size() == 3 && name != "UTC" && name != "GMT";
  if (is_known != 0 && !is_abbreviation)
    return {};
  return bad_schedule(
      name.empty() ? "has no `time_zone`" : fmt::format("has the unknown `time_zone` \"{}\"", name),
      "Set it to an IANA name such as Europe/Paris, or UTC");
}

status read_days(const pb::Schedule& schedule, timetable& table) {
  for (const auto& name : schedule.weekdays()) {
    const auto* found = std::ranges::find(weekday_names, absl::AsciiStrToLower(name));
    if (found == weekday_names.end())
      return bad_schedule(fmt::format("has \"{}\" in `weekdays`", name), "Use the names monday to sunday");
    table.weekdays.set(found - weekday_names.begin());
  }
  for (const auto number : schedule.days_of_month()) {
    if (number < 1 || number > 31)
      return bad_schedule(fmt::format("has {} in `days_of_month`", number), "Use 1 to 31");
    table.days_of_month.set(number);
  }
  if (table.weekdays.any() && table.days_of_month.any())
    return bad_schedule("has both `weekdays` and `days_of_month`", "Keep one of them");
  return {};
}

result<timetable> read_timetable(const pb::Schedule& schedule) {
  timetable table{.interval = minutes(schedule.every_minutes()), .zone = schedule.time_zone()};
  for (const auto& text : schedule.at())
    table.times.insert(VITRINE_TRY(parse_time_of_day(text)));
  VITRINE_TRY(read_days(schedule, table));

  const auto repeats = table.interval > minutes(0);
  if (repeats && !table.times.empty())
    return bad_schedule("has both `at` and `every_minutes`", "Keep one of them");
  if (!repeats && table.times.empty() && (table.names_days() || !table.zone.empty()))
    return bad_schedule("names no time", "Set `at` or `every_minutes`");
  if (const minutes limit = table.names_days() ? days(1) : longest_interval; table.interval > limit)
    return bad_schedule(fmt::format("has `every_minutes` over {}", limit.count()), "Lower it, or use `at`");
  if (!table.zone.empty() || !table.times.empty() || table.names_days())
    VITRINE_TRY(check_zone(table.zone));
  return table;
}

std::optional<instant> next_time_of_day(const timetable& table, instant after) {
  wall_clock clock(table.zone);
  const auto today = clock.day_of(after);
  for (auto day = today; day < today + search_span; day += days(1)) {
    if (!table.includes(day))
      continue;
    for (const auto time : table.times)
      if (const auto due = clock.when(day, time); due > after)
        return due;
  }
  return std::nullopt;
}

std::optional<instant> next_tick(const timetable& table, instant after) {
  auto tick = after - after.time_since_epoch() % table.interval + table.interval;
  if (!table.names_days())
    return tick;
  for (wall_clock clock(table.zone); tick < after + search_span; tick += table.interval)
    if (table.includes(clock.day_of(tick)))
      return tick;
  return std::nullopt;
}

}  // namespace

status check_schedule(const pb::Schedule& schedule) {
  VITRINE_TRY(read_timetable(schedule));
  return {};
}

std::optional<instant> next_fetch(const pb::Schedule& schedule, instant after) {
  const auto table = read_timetable(schedule);
  if (table && !table->times.empty())
    return next_time_of_day(*table, after);
  if (table && table->interval > minutes(0))
    return next_tick(*table, after);
  return std::nullopt;
}

}  // namespace vitrine::feeds
