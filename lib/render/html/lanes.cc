#include "render/html/lanes.h"

#include <algorithm>
#include <cmath>

#include "base/formatted.h"
#include "render/document_parts.h"
#include "render/document_phrases.h"

namespace inferdiag::core::sharing {
namespace {

using Moment = Process::Moment;

bool IsError(const Moment& moment) {
  return moment.kind == Moment::Kind::kRootCause || moment.kind == Moment::Kind::kFailure ||
         moment.kind == Moment::Kind::kConsequence;
}

// The root cause, or else its first error, or else the last that was heard of it.
const Moment& TellingMoment(const Process& process) {
  const std::vector<Moment>& moments = process.moments;
  auto found = std::ranges::find(moments, Moment::Kind::kRootCause, &Moment::kind);
  if (found == moments.end() && process.part != Process::Part::kFellSilent)
    found = std::ranges::find_if(moments, IsError);
  return found == moments.end() ? moments.back() : *found;
}

std::string Offset(double seconds) {
  constexpr double kMinute = 60;
  constexpr double kHour = 3600;
  if (seconds == 0) return "0";
  if (std::abs(seconds) >= kHour) return Formatted("%+.3g h", seconds / kHour);
  if (std::abs(seconds) >= kMinute) return Formatted("%+.3g min", seconds / kMinute);
  return Formatted("%+.3g s", seconds);
}

// Places moments by their seconds, or by their lines.
class Axis {
 public:
  explicit Axis(std::span<const Process> processes) {
    const Moment& first_failure = TellingMoment(processes.front());
    bool errors_have_times = true;
    bool time_passes = false;
    for (const Process& process : processes) {
      for (const Moment& moment : process.moments) {
        one_file_ &= moment.evidence.place.file == first_failure.evidence.place.file;
        errors_have_times &= moment.seconds || !IsError(moment);
        time_passes |= moment.seconds && moment.seconds != first_failure.seconds;
      }
    }
    by_time_ = first_failure.seconds && time_passes && (errors_have_times || !one_file_);
    zero_ = ValueOf(first_failure).value_or(0);
    for (const Process& process : processes) {
      for (const Moment& moment : process.moments) {
        const double stretched = Stretched(ValueOf(moment).value_or(zero_) - zero_);
        low_ = std::min(low_, stretched);
        high_ = std::max(high_, stretched);
      }
    }
  }

  std::optional<double> PositionOf(const Moment& moment) const {
    const std::optional<double> value = ValueOf(moment);
    return value ? std::optional(Position(*value - zero_)) : std::nullopt;
  }

  std::string When(const Moment& moment) const {
    return by_time_ && moment.seconds && *moment.seconds != zero_ ? Offset(*moment.seconds - zero_) : "";
  }

  std::vector<Timeline::Tick> Ticks() const {
    constexpr double kRoomForLabel = 0.13;
    constexpr std::array kSeconds = {1.0, 10.0, 60.0, 600.0, 3600.0, 36e3, 36e4};
    constexpr std::array kLines = {1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6};
    std::vector<Timeline::Tick> ticks = {TickAt(0)};
    for (const double side : {-1.0, 1.0}) {
      double last = Position(0);
      for (const double step : by_time_ ? kSeconds : kLines) {
        Timeline::Tick tick = TickAt(side * step);
        if (tick.position < 0 || tick.position > 1 || std::abs(tick.position - last) < kRoomForLabel) continue;
        last = tick.position;
        ticks.push_back(std::move(tick));
      }
    }
    return ticks;
  }

  std::optional<double> FirstFailure() const {
    return by_time_ || one_file_ ? std::optional(Position(0)) : std::nullopt;
  }

  const Phrase& Caption() const {
    if (by_time_) return words::kByTime;
    return one_file_ ? words::kByLine : words::kByLinesOfFiles;
  }

 private:
  static double Stretched(double offset) { return std::asinh(offset); }

  std::optional<double> ValueOf(const Moment& moment) const {
    // Far beyond any log, and small enough that no difference overflows.
    constexpr double kLargest = 1e12;
    const std::optional<double> value = by_time_ ? moment.seconds : std::optional<double>(moment.evidence.place.line);
    return value ? std::optional(std::clamp(*value, -kLargest, kLargest)) : std::nullopt;
  }

  double Position(double offset) const {
    return high_ > low_ ? (Stretched(offset) - low_) / (high_ - low_) : 0.5 + offset;
  }

  Timeline::Tick TickAt(double offset) const {
    return {Position(offset), by_time_ ? Offset(offset) : Formatted("%.0f", zero_ + offset)};
  }

  bool one_file_ = true;
  bool by_time_ = false;
  double zero_ = 0;
  double low_ = 0;
  double high_ = 0;
};

std::string WhenOf(const Moment& moment, const Axis& axis, const Wording& say) {
  const std::string offset = axis.When(moment);
  return moment.time.empty() || offset.empty() ? moment.time + offset : moment.time + say(words::kAside, offset);
}

Timeline::Lane LaneOf(const Process& process, const Axis& axis, const Wording& say) {
  constexpr std::array kTones = {Tone::kError, Tone::kError, Tone::kWarning, Tone::kWarning, Tone::kNeutral};
  static_assert(kTones.size() == NamesOf(Process::Part{}).size());
  const Moment& telling = TellingMoment(process);
  Timeline::Lane lane{.who = say.Who(process.process_id),
                      .part = say(words::kParts, process.part),
                      .tone = kTones.at(static_cast<size_t>(process.part)),
                      .when = WhenOf(telling, axis, say),
                      .where = say.Where(telling.evidence.place),
                      .quote = Brief(telling.evidence)};
  if (lane.who.empty()) lane.who = telling.evidence.place.file;
  if (lane.who.empty()) lane.who = say(words::kProcess);
  for (const Moment& moment : process.moments) {
    const std::optional<double> position = axis.PositionOf(moment);
    if (!position) continue;
    const std::string about =
        say.Join({say(words::kMoments, moment.kind), WhenOf(moment, axis, say), say.Where(moment.evidence.place)});
    lane.marks.push_back({moment.kind, *position, say.Join({about, Brief(moment.evidence)}, words::kColon)});
  }
  return lane;
}

}  // namespace

Timeline TimelineOf(std::span<const Process> processes, const Wording& say) {
  const Axis axis(processes);
  Timeline timeline{.ticks = axis.Ticks(), .first_failure = axis.FirstFailure(), .caption = say(axis.Caption())};
  for (const Process& process : processes) timeline.lanes.push_back(LaneOf(process, axis, say));
  return timeline;
}

}  // namespace inferdiag::core::sharing
