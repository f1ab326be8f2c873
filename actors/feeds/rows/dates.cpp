#include "actors/feeds/rows/dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <span>

#include <fmt/format.h>
#include <unicode/timezone.h>

#include "messages/time.hpp"

namespace vitrine::feeds {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto weekday_names = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

/// Takes pieces off the front of a date.
struct date_scanner {
  std::string_view rest;

  /// Skips any run of `marks`, and says whether there was one.
  bool skip(std::string_view marks) {
    const auto count = std::min(rest.find_first_not_of(marks), rest.size());
    rest.remove_prefix(count);
    return count > 0;
  }

  bool take_word(std::string_view word) {
    const bool found = starts_with_any_case(rest, word);
    rest.remove_prefix(found ? word.size() : 0);
    return found;
  }

  std::string_view take_run(bool (*belongs)(char), std::size_t most) {
    std::size_t size = 0;
    while (size < std::min(most, rest.size()) && belongs(rest[size]))
      ++size;
    const auto run = rest.substr(0, size);
    rest.remove_prefix(size);
    return run;
  }

  std::string_view take_digits(std::size_t most) { return take_run(is_digit, most); }

  /// Which of `names`, from 1, comes next in at least three letters. Zero if none does.
  int take_name(std::span<const std::string_view> names) {
    auto ahead = *this;
    const auto word = ahead.take_run(is_letter, rest.size());
    const auto found = std::ranges::find_if(names, [&](std::string_view name) {
      return word.size() >= 3 && word.size() <= name.size() &&
             starts_with_any_case(word, name.substr(0, word.size()));
    });
    if (found == names.end())
      return 0;
    *this = ahead;
    return static_cast<int>(found - names.begin()) + 1;
  }
};

int value_of(std::string_view digits) {
  int value = 0;
  for (const char digit : digits)
    value = value * 10 + (digit - '0');
  return value;
}

struct calendar_day {
  int year = 0;
  int month = 0;
  int day = 0;
  /// The day and the month may be the other way round.
  bool ambiguous = false;
};

/// A day in any spelling with a four-digit year. What is no day at all has month zero.
calendar_day take_day(date_scanner& in, std::string_view order) {
  constexpr std::string_view gaps = "-/., ";
  if (in.take_name(weekday_names) != 0)
    in.skip(gaps);
  std::array<std::string_view, 3> numbers;
  int named_month = 0;
  bool dotted = false;
  for (std::size_t piece = 0, count = 0; piece < 3; ++piece) {
    dotted = dotted || in.rest.starts_with('.');
    if (piece > 0 && !in.skip(gaps))
      return {};
    if (piece < 2 && named_month == 0) {
      named_month = in.take_name(month_names);
      if (named_month != 0)
        continue;
    }
    const auto digits = numbers[count++] = in.take_digits(8);
    if (piece == 0 && digits.size() == 8)
      return {value_of(digits.substr(0, 4)), value_of(digits.substr(4, 2)), value_of(digits.substr(6))};
  }
  const int first = value_of(numbers[0]);
  const int second = value_of(numbers[1]);
  if (numbers[0].size() == 4)
    return named_month != 0 ? calendar_day{first, named_month, second}
                            : calendar_day{first, second, value_of(numbers[2])};
  if (numbers[named_month != 0 ? 1 : 2].size() != 4)
    return {};
  if (named_month != 0)
    return {second, named_month, first};
  const int year = value_of(numbers[2]);
  if (order == "mdy" || (order.empty() && second > 12))
    return {year, first, second};
  // Nobody who puts the month first writes dots.
  return {year, second, first, order.empty() && !dotted && first <= 12 && first != second};
}

std::optional<duration> take_time(date_scanner& in) {
  const auto hour_digits = in.take_digits(2);
  in.take_word(":");
  const auto minute_digits = in.take_digits(2);
  in.take_word(":");
  const int second = value_of(in.take_digits(2));
  std::string micros(in.take_word(".") ? in.take_digits(9) : "");
  micros.resize(6, '0');
  in.skip(" ");
  int hour = value_of(hour_digits);
  if (const bool afternoon = in.take_word("pm"); afternoon || in.take_word("am")) {
    if (hour > 12)
      return std::nullopt;
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  const int minute = value_of(minute_digits);
  const duration time = hour * 1h + minute * 1min + second * 1s + value_of(micros) * 1us;
  if (minute_digits.size() != 2 || minute > 59 || second > 60 || time > 24h)
    return std::nullopt;
  return time;
}

/// Takes an offset from UTC if one comes next. A malformed one stays.
std::optional<duration> take_offset(date_scanner& in) {
  in.skip(" ");
  const bool is_utc = in.take_word("z") || in.take_word("utc") || in.take_word("gmt");
  auto ahead = in;
  const bool west = ahead.take_word("-");
  if (west || ahead.take_word("+")) {
    const auto hours = ahead.take_digits(2);
    ahead.take_word(":");
    const auto minutes = ahead.take_digits(2);
    if (!hours.empty() && value_of(hours) < 24 && minutes.size() != 1 && value_of(minutes) < 60) {
      in = ahead;
      return (value_of(hours) * 1h + value_of(minutes) * 1min) * (west ? -1 : 1);
    }
  }
  return is_utc ? std::optional(0us) : std::nullopt;
}

/// Keeps a moment within the years that RFC 3339 can write, and off zero, which messages take for absent.
std::int64_t storable(instant moment) {
  constexpr instant earliest = chrono::sys_days(1y / 1 / 1);
  constexpr instant latest = chrono::sys_days(10000y / 1 / 1) - 1us;
  const auto micros = to_micros(std::clamp(moment, earliest, latest));
  return micros == 0 ? 1 : micros;
}

/// Splits a period at the mark between its dates, which may hold slashes themselves.
std::optional<std::pair<std::string_view, std::string_view>> split_period(std::string_view text) {
  for (const std::string_view mark : {" / ", " - ", " \u2013 "})
    if (const auto at = text.find(mark); at != std::string_view::npos)
      return std::pair(text.substr(0, at), text.substr(at + mark.size()));
  const auto slashes = std::ranges::count(text, '/');
  if (slashes != 1 && slashes != 5)
    return std::nullopt;
  auto at = text.find('/');
  if (slashes == 5)
    at = text.find('/', text.find('/', at + 1) + 1);
  return std::pair(text.substr(0, at), text.substr(at + 1));
}

std::unique_ptr<icu::TimeZone> load_zone(std::string_view name) {
  return std::unique_ptr<icu::TimeZone>(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name)));
}

}  // namespace

struct date_reader::zone {
  std::unique_ptr<icu::TimeZone> rules;

  duration offset_at(instant local) const {
    std::int32_t standard_ms = 0;
    std::int32_t summer_ms = 0;
    UErrorCode outcome = U_ZERO_ERROR;
    const auto local_ms =
        static_cast<UDate>(chrono::floor<chrono::milliseconds>(local).time_since_epoch().count());
    rules->getOffset(local_ms, true, standard_ms, summer_ms, outcome);
    return chrono::milliseconds(standard_ms + summer_ms);
  }
};

date_reader::date_reader(std::string_view time_zone, std::string_view date_order)
    : zone_(time_zone.empty() ? nullptr : std::make_unique<zone>(zone{load_zone(time_zone)})),
      order_(date_order) {}

date_reader::~date_reader() = default;

status date_reader::check(std::string_view time_zone, std::string_view date_order) {
  if (!time_zone.empty() && *load_zone(time_zone) == icu::TimeZone::getUnknown())
    return fail(errc::invalid, fmt::format("`time_zone` {} is unknown", in_quotes(time_zone)),
                "Use an IANA name such as Europe/Paris");
  if (!date_order.empty() && date_order != "dmy" && date_order != "mdy")
    return fail(errc::invalid, fmt::format("`date_order` {} is unknown", in_quotes(date_order)),
                R"(Use "dmy" or "mdy")");
  return {};
}

reading<std::int64_t> date_reader::read_date(std::string_view text, day_edge edge) const {
  date_scanner in{text};
  const auto [year, month, day, ambiguous] = take_day(in, order_);
  const auto date = chrono::year(year) / month / day;
  const bool has_time = in.skip("Tt ,") && !in.rest.empty() && is_digit(in.rest.front());
  const auto time = has_time ? take_time(in) : duration(edge == day_edge::end ? 24h : 0h);
  auto offset = take_offset(in);
  if (year < 1 || month > 12 || day > 31 || !date.ok() || !time || !in.rest.empty())
    return flawed("invalid_date", text, "is not a date. Write it like 2030-03-02 or 2030-03-02T18:00+0100.");
  if (ambiguous)
    return flawed(
        "ambiguous_date", text,
        R"(is ambiguous: the day or the month may come first. Set the feed's `date_order` to "dmy" or "mdy".)");
  const instant local = chrono::sys_days(date) + *time;
  if (!offset)
    offset = zone_ ? zone_->offset_at(local) : 0us;
  return storable(local - *offset);
}

reading<period> date_reader::read_period(std::string_view text) const {
  const auto sides = split_period(text);
  if (!sides)
    return flawed("invalid_date", text,
                  "is not a period. Write its start and end like 2030-03-01/2030-03-08.");
  return read_period(trim(sides->first), trim(sides->second));
}

reading<period> date_reader::read_period(std::string_view start, std::string_view end) const {
  const auto from = start.empty() ? 0 : read_date(start, day_edge::start);
  const auto until = end.empty() ? 0 : read_date(end, day_edge::end);
  if (!from || !until)
    return tl::unexpected(from ? until.error() : from.error());
  if (*from != 0 && *until != 0 && *until <= *from)
    return flawed("invalid_date", end,
                  fmt::format("is not after the start, {}. Correct one of them.", in_quotes(start)));
  return period{*from, *until};
}

}  // namespace vitrine::feeds
