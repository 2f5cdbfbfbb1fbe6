#include "diagnosis/findings/hang.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "diagnosis/findings/captures.h"
#include "diagnosis/findings/evidence.h"
#include "log/printed_time.h"

namespace inferdiag::core {
namespace {

std::optional<int64_t> SecondsStalled(const Candidate& candidate) {
  const Captures captures = CapturesOf(candidate);
  const auto printed = captures.find("seconds");
  std::optional<int64_t> seconds;
  if (printed != captures.end()) seconds = ParseInteger(Split(printed->second, '.').front());
  // A warning that repeats during a hang prints the same number each time, so add the time between the repeats.
  const double repeated =
      SecondsBetween(candidate.error_group->first_time, candidate.error_group->last_time).value_or(0);
  if (repeated >= 1 && seconds < INT32_MAX) seconds = seconds.value_or(0) + std::llround(repeated);
  return seconds;
}

}  // namespace

Hang HangOf(const Incident& incident) {
  Hang hang{.phase = incident.root()->phase};
  for (const Candidate& candidate : incident.candidates()) {
    if (candidate.disposition != Disposition::kFailure || candidate.rule->outcome != Outcome::kHung) continue;
    hang.seconds = std::max(hang.seconds, SecondsStalled(candidate));
    if (hang.phase == Phase::kUnknown) hang.phase = candidate.phase;
  }
  for (const RunContext* run_context : incident.run_contexts()) {
    for (const Progress& progress : run_context->run->progress_before_hang()) {
      ProcessId process_id = progress.process_id;
      process_id.CompleteFrom(run_context->source_info->process_id);
      const LineRef& line_ref = progress.line_ref;
      hang.last_progress.push_back({WithValidUtf8(process_id), ValidUtf8(line_ref.time),
                                    EvidenceOf(run_context->source->name, {line_ref.line, line_ref.text.str()})});
    }
  }
  // A library with its own logger prints no rank, and so looks like an extra process.
  const auto lacks_rank = [](const Hang::Progress& progress) { return !progress.process_id.rank; };
  if (!std::ranges::all_of(hang.last_progress, lacks_rank)) std::erase_if(hang.last_progress, lacks_rank);
  std::ranges::stable_sort(hang.last_progress, {}, [](const auto& progress) {
    return std::tie(progress.evidence.place.file, progress.evidence.place.line);
  });
  return hang;
}

}  // namespace inferdiag::core
