#include "preflight/preflight.h"

#include <algorithm>
#include <set>

#include "launch/launch_writer.h"
#include "preflight/checks/evaluate_launch.h"
#include "preflight/cluster/cluster.h"
#include "preflight/facts/inspection.h"

namespace inferdiag::core {
namespace {

Preflight JudgeLaunch(const Launch& launch, Inspection& inspection, const Request& request, const LaunchRules& rules,
                      Detail detail) {
  return inspection.nodes().empty() ? Judge(inspection.FactsOf(launch), request, rules, detail)
                                    : JudgeOnCluster(launch, inspection, request, rules);
}

// What a fix must do to its finding. Two bad flags, or a shortfall that takes two settings, keep one id.
enum class Progress { kGone, kChanged };

// A fix may bring the next finding to light, but one for a warning must not make the launch fail.
bool Mends(const Finding& finding, const Preflight& after, Progress progress) {
  const auto remains = [&](const Finding& it) {
    return it.id == finding.id && it.severity <= finding.severity &&
           (progress == Progress::kGone || it.title == finding.title);
  };
  return std::ranges::none_of(after.findings, remains) &&
         (finding.severity == Severity::kError || after.verdict != Verdict::kFail);
}

struct Correction {
  Launch launch;
  ptrdiff_t warnings;
};

// Tries fixes, best first and one upon another, for a launch that can start with as few warnings as may be.
class Corrector {
 public:
  Corrector(Inspection& inspection, const Request& request, const LaunchRules& rules, Progress progress)
      : inspection_(inspection), request_(request), rules_(rules), progress_(progress) {}

  std::optional<Correction> Correct(const Launch& launch, const Preflight& result) {
    const bool fails = result.verdict == Verdict::kFail;
    std::optional<Correction> best;
    if (!fails) best = {launch, std::ranges::count(result.findings, Severity::kWarning, &Finding::severity)};
    for (const Finding& finding : result.findings) {
      if (finding.severity != (fails ? Severity::kError : Severity::kWarning)) continue;
      for (const Fix& fix : finding.fixes) {
        if (best && best->warnings == 0) return best;
        std::optional<Correction> found = Try(Amended(launch, fix.sets, fix.unsets), finding);
        if (found && (!best || found->warnings < best->warnings)) best = std::move(found);
      }
    }
    return best;
  }

 private:
  std::optional<Correction> Try(const std::optional<Launch>& next, const Finding& finding) {
    constexpr size_t kMostTrials = 32;
    if (!next || tried_.size() == kMostTrials || !tried_.insert(CommandOf(*next)).second) return std::nullopt;
    const Preflight after = JudgeLaunch(*next, inspection_, request_, rules_, Detail::kFaults);
    return Mends(finding, after, progress_) ? Correct(*next, after) : std::nullopt;
  }

  Inspection& inspection_;
  const Request& request_;
  const LaunchRules& rules_;
  Progress progress_;
  std::set<std::string> tried_;
};

}  // namespace

Preflight RunPreflight(const Request& request, const LaunchRules& rules) {
  Inspection inspection(request, rules);
  const Launch* worst = nullptr;
  Preflight result;
  for (const Launch& launch : inspection.launches()) {
    Preflight judged = JudgeLaunch(launch, inspection, request, rules, Detail::kAll);
    if (worst != nullptr && judged.verdict <= result.verdict) continue;
    worst = &launch;
    result = std::move(judged);
  }
  std::optional<Correction> corrected = Corrector(inspection, request, rules, Progress::kGone).Correct(*worst, result);
  if (!corrected) corrected = Corrector(inspection, request, rules, Progress::kChanged).Correct(*worst, result);
  if (corrected && CommandOf(corrected->launch) != CommandOf(*worst))
    result.suggested_command = ValidUtf8(CommandOf(corrected->launch));
  if (!request.nodes.empty() && request.nodes.front().here) ExportNode(inspection.nodes().front(), result.facts);
  return result;
}

bool HoldsFor(const Constraint& constraint, const Request& example, const LaunchRules& rules) {
  Inspection inspection(example, rules);
  const std::vector<Alternatives> kinds = inspection.FactsOf(inspection.launches().front());
  return std::ranges::any_of(
      kinds.front(), [&](const GivenFacts& givens) { return Evaluator(rules, givens).Holds(constraint.condition); });
}

}  // namespace inferdiag::core
