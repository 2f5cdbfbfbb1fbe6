#include "diagnosis/suspect.h"

#include <algorithm>
#include <tuple>

#include "base/version.h"

namespace inferdiag::core {
namespace {

bool MayBeAffected(const KnownIssue& issue, const Setup& setup) {
  const std::optional<Version> version = Version::Parse(setup.Fact(VersionFact(issue.package)).value_or(""));
  if (!version || version->is_development()) return true;
  const std::optional<Version> introduced = Version::Parse(issue.introduced);
  const std::optional<Version> fixed = Version::Parse(issue.fixed);
  return (!introduced || *version >= *introduced) && (!fixed || *version < *fixed);
}

// A rule that asks for a neighbour, or names a hang or a stop, expects its line to be no more than a warning.
bool TrustsWarnings(const Rule& rule) {
  return rule.outcome == Outcome::kHung || rule.outcome == Outcome::kNeverReady ||
         std::ranges::any_of(rule.condition.when,
                             [](const Test& test) { return test.subject == Test::Subject::kLater; });
}

Standing StandingOf(const Suspect& suspect) {
  const Event& event = suspect.event();
  const Rule& rule = *suspect.rule;
  if (event.mention) return suspect.IsSymptom() ? Standing::kAside : Standing::kMention;
  if (event.IsTolerated() && !TrustsWarnings(rule)) {
    // An access log gives a failed reply at the level of any other.
    if (rule.role == Role::kWrapper && rule.outcome == Outcome::kRequestFailed) return Standing::kFragment;
    return rule.role == Role::kCause ? Standing::kWarning : Standing::kAside;
  }
  if (event.introduces && rule.role != Role::kCause) return Standing::kFragment;
  if (suspect.IsSymptom()) return rule.IsSymptom() ? Standing::kSymptom : Standing::kFragment;
  if (event.loose) return rule.last_resort ? Standing::kLoggedError : Standing::kLoose;
  if (rule.last_resort) return Standing::kLastResort;
  return suspect.hit == nullptr && event.kind == Event::Kind::kMessage ? Standing::kLoggedError : Standing::kError;
}

bool OnSameLine(const Suspect& one, const Suspect& other) {
  return one.hit->on_frame == other.hit->on_frame && one.hit->index == other.hit->index;
}

// The readings whose conditions hold, best first.
std::vector<Suspect> Readings(const Suspect& bare) {
  std::vector<Suspect> all;
  for (const Hit& hit : bare.sighting->hits) {
    if (bare.sighting->streak < hit.rule->at_least) continue;
    if (hit.rule->outcome == Outcome::kNeverReady && !bare.scene->run->timeline().IsStillStarting()) continue;
    Suspect reading = bare;
    reading.rule = hit.rule;
    reading.hit = &hit;
    reading.captures = hit.captures;
    if (hit.rule->known_issue && !MayBeAffected(*hit.rule->known_issue, bare.scene->setup)) continue;
    if (hit.rule->condition.Holds(bare.situation(), reading.captures)) all.push_back(std::move(reading));
  }
  std::ranges::stable_sort(all, {}, [](const Suspect& reading) {
    const Rule& rule = *reading.rule;
    return std::tuple(rule.role, rule.broad, rule.last_resort, -std::ssize(rule.condition.when),
                      -static_cast<ptrdiff_t>(reading.hit->end - reading.hit->begin));
  });
  return all;
}

// Causes are often buried, but a symptom, a kill or noise further down says nothing about the event's own error.
bool SpeaksForEvent(const Suspect& reading) {
  const Event& event = reading.event();
  const bool names_error = reading.rule->role == Role::kCause || reading.rule->role == Role::kClassifier;
  if (names_error && (reading.rule->outcome != Outcome::kDied || !reading.rule->last_resort)) return true;
  const bool headline_is_empty =
      event.kind != Event::Kind::kCrash && event.headline().text.ends_with(':') && reading.hit->index == 1;
  const bool in_block = event.kind == Event::Kind::kBlock && reading.rule->role == Role::kConsequence;
  return reading.hit->OnHeadline() || reading.hit->on_frame || headline_is_empty || in_block;
}

// A wrapper often quotes the error that it wraps, or has it on the next line.
bool IsQuotedIn(const Suspect& reading, const Suspect& wrapper) {
  return wrapper.rule->role == Role::kWrapper && reading.rule->role == Role::kClassifier &&
         (OnSameLine(reading, wrapper) ? reading.hit->begin >= wrapper.hit->end
                                       : reading.hit->index > wrapper.hit->index);
}

// The readings that no other refines, and that are not on a line which is noise.
std::vector<Suspect> Undisplaced(std::vector<Suspect> readings) {
  const auto drop = [&](auto displaces) {
    const std::vector<Suspect> rivals = readings;
    std::erase_if(readings, [&](const Suspect& reading) {
      return std::ranges::any_of(rivals, [&](const Suspect& rival) { return displaces(rival, reading); });
    });
  };
  drop([](const Suspect& rival, const Suspect& reading) { return rival.rule->Refines(*reading.rule); });
  drop([](const Suspect& rival, const Suspect& reading) {
    return rival.rule->role == Role::kNoise && reading.rule->role != Role::kNoise && OnSameLine(rival, reading);
  });
  return readings;
}

// Lines without a prefix are taken for more of the message above them, but noise excuses only its own line.
void AddCauseBelow(const Suspect& noise, const std::vector<Suspect>& readings, std::vector<Suspect>& suspects) {
  const auto cause = std::ranges::find_if(readings, [&](const Suspect& reading) {
    return reading.rule->role == Role::kCause && !reading.hit->on_frame && reading.hit->index > noise.hit->index;
  });
  if (cause != readings.end()) suspects.push_back(*cause);
}

void AddSuspects(const Suspect& bare, std::vector<Suspect>& suspects) {
  const std::vector<Suspect> all = Readings(bare);
  const std::vector<Suspect> readings = Undisplaced(all);
  const auto first = static_cast<ptrdiff_t>(suspects.size());
  const auto best = std::ranges::find_if(readings, SpeaksForEvent);
  if (best != readings.end()) {
    suspects.push_back(*best);
    if (best->rule->role == Role::kNoise) return AddCauseBelow(*best, readings, suspects);
    const auto quoted = std::ranges::find_if(readings, [&](const Suspect& other) { return IsQuotedIn(other, *best); });
    if (quoted != readings.end()) suspects.push_back(*quoted);
  } else if (bare.event().IsError()) {
    suspects.push_back(bare);
  }
  for (const Suspect& reading : all) {
    const auto has_line = [&](const Suspect& taken) { return taken.hit != nullptr && OnSameLine(taken, reading); };
    if (reading.rule->IsSymptom() && !reading.hit->OnHeadline() &&
        std::none_of(suspects.begin() + first, suspects.end(), has_line)) {
      suspects.push_back(reading);
    }
  }
}

}  // namespace

std::vector<Suspect> SuspectsIn(const Scene& scene, const Catalog& catalog) {
  std::vector<Suspect> suspects;
  for (const Sighting& sighting : scene.run->sightings()) {
    const bool cut_short = sighting.event.kind == Event::Kind::kUnfinishedTraceback;
    AddSuspects({.scene = &scene,
                 .sighting = &sighting,
                 .rule = &catalog.rules().Notice(cut_short ? "traceback-cut-short" : "unrecognized-error"),
                 .hit = nullptr,
                 .captures = {},
                 .phase = scene.run->timeline().PhaseOf(sighting.event, catalog.facts().milestones())},
                suspects);
  }
  const Rule& peer_missing = catalog.rules().Notice("peer-missing");
  for (Suspect& suspect : suspects) {
    suspect.standing = StandingOf(suspect);
    suspect.lost_peer = peer_missing.Explains(*suspect.rule);
  }
  std::ranges::stable_sort(suspects, {}, [](const Suspect& suspect) { return suspect.sighting->first_position; });
  return suspects;
}

}  // namespace inferdiag::core
