#include "log/printed_time.h"

#include <absl/time/civil_time.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

struct Moment {
  absl::CivilSecond second;
  std::optional<double> fraction;
  std::optional<int64_t> year;
  std::optional<int64_t> zone_seconds;
};

std::optional<Moment> ParseMoment(std::string_view text) {
  static const auto& syntax = *new Pattern(
      R"((?:(?P<year>\d{4})[-/.])?(?:(?P<month>\d\d?)[-/.]?|(?P<name>[A-Z][a-z]{2}) +)(?P<day>\d\d| \d|\b\d)(?:/\d{4}|, \d{4}(?: @)?)?[-T_, ]+)"
      R"((?P<hour>\d?\d):(?P<minute>\d\d):(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)"
      R"((?P<zone>Z|[+-](?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d))?)");
  const std::optional<Match> match = syntax.MatchStartOf(text);
  if (!match) return std::nullopt;
  const auto number = [&](std::string_view name) { return ParseInteger(Trim((*match)[name])).value_or(0); };

  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  constexpr int kAnyLeapYear = 2000;
  const std::string_view name = (*match)["name"];
  const int64_t month = name.empty() ? number("month") : static_cast<int64_t>(kMonths.find(name) / 3 % 12 + 1);
  Moment moment{
      absl::CivilSecond(kAnyLeapYear, month, number("day"), number("hour"), number("minute"), number("second")),
      std::nullopt, ParseInteger((*match)["year"])};
  if (const std::string_view zone = (*match)["zone"]; !zone.empty()) {
    moment.zone_seconds = (zone.starts_with('-') ? -60 : 60) * (number("zone_hours") * 60 + number("zone_minutes"));
  }
  if (const size_t digits = (*match)["fraction"].size(); digits > 0) {
    moment.fraction = static_cast<double>(number("fraction")) / std::pow(10.0, digits);
  }
  return moment;
}

}  // namespace

std::optional<double> SecondsBetween(std::string_view from, std::string_view to, Fractions fractions) {
  const std::optional<Moment> first = ParseMoment(from);
  const std::optional<Moment> second = ParseMoment(to);
  if (!first || !second) return std::nullopt;
  const bool exact = fractions == Fractions::kAlways || (first->fraction && second->fraction);
  const double fraction = exact ? second->fraction.value_or(0) - first->fraction.value_or(0) : 0;
  const int64_t zones = first->zone_seconds && second->zone_seconds ? *second->zone_seconds - *first->zone_seconds : 0;
  // Take the shorter way around the year, so that January follows December.
  constexpr double kYearSeconds = 366 * 24 * 3600;
  return std::remainder(static_cast<double>(second->second - first->second - zones), kYearSeconds) + fraction;
}

bool IsPlainlyInOrder(std::string_view from, std::string_view to) {
  const size_t minute = from.find(':');
  if (from.size() != to.size() || minute == std::string_view::npos || minute < 2) return false;
  const size_t zone = std::min(from.find_first_not_of("0123456789:.,", minute), from.size());
  return from.substr(0, minute - 2) == to.substr(0, minute - 2) && from.substr(zone) == to.substr(zone) && from <= to;
}

bool LooksUnset(std::string_view time) {
  constexpr int kFirstRealYear = 2001;
  constexpr int kDaysUp = 7;
  const std::optional<Moment> moment = ParseMoment(time);
  if (!moment || moment->year) return moment && *moment->year < kFirstRealYear;
  // In a time zone behind UTC, time zero is on 31 December 1969.
  const absl::CivilDay next_day = absl::CivilDay(moment->second) + 1;
  return next_day.month() == 1 && next_day.day() <= kDaysUp + 1;
}

}  // namespace inferdiag::core
