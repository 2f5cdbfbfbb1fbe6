#include "diagnosis/incident.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <tuple>

#include "diagnosis/fate.h"
#include "diagnosis/ranking.h"

namespace inferdiag::core {
namespace {

auto AdvanceOf(const Scene& scene) {
  const Timeline& timeline = scene.run->timeline();
  return std::tuple(timeline.LastSuccess() != 0, timeline.Reached(Milestone::Kind::kStart),
                    scene.source->has_milestones, scene.source->has_text);
}

// Calls `take` with the suspects of each scene.
void ForEachScene(std::span<Suspect> suspects, absl::FunctionRef<void(std::span<Suspect>)> take) {
  for (auto first = suspects.begin(); first != suspects.end();) {
    const auto last = std::find_if(first, suspects.end(), [&](const Suspect& it) { return it.scene != first->scene; });
    take({first, last});
    first = last;
  }
}

// A daemon has troubles of its own all day. What it says of a worker may be all there is, and is seldom an error to it.
void JudgeBystander(Suspect& suspect, const std::vector<std::string>& heeded) {
  const bool names_cause = suspect.rule->role == Role::kCause;
  const bool counts =
      std::ranges::count(heeded, suspect.rule->id) > 0 && (names_cause || suspect.event().level >= Level::kWarning);
  suspect.fate = counts ? Fate::kFailure : Fate::kIrrelevant;
  suspect.standing = names_cause ? Standing::kLastResort : Standing::kFragment;
}

}  // namespace

Incident::Incident(std::span<const ScannedSource* const> given, const Catalog& catalog) {
  // Where no clock decides, the earlier source wins, and an engine's own log says more than a description of its pod.
  std::vector<const ScannedSource*> sources(given.begin(), given.end());
  std::stable_partition(sources.begin(), sources.end(),
                        [](const ScannedSource* source) { return source->has_milestones; });
  SetScenes(sources, catalog);
  for (const std::vector<Scene>& runs : runs_) {
    Judge(runs, catalog);
    if (scene_ == nullptr || AdvanceOf(runs.back()) > AdvanceOf(*scene_)) scene_ = &runs.back();
  }
  clock_ = SharedClock(scenes_);
  if (scenes_.size() > 1) {
    for (Suspect& suspect : suspects_) suspect.skew = clock_.SkewOf(*suspect.scene, suspect.event().origin);
    ExcuseOutlived();
    for (Suspect& suspect : suspects_) {
      if (const auto& heeded = suspect.scene->provenance->heeded) JudgeBystander(suspect, *heeded);
    }
    SetAsideStaleSources();
  }
  root_ = RootCause(suspects_);
  if (root_ != nullptr) scene_ = root_->scene;
}

void Incident::SetScenes(std::span<const ScannedSource* const> sources, const Catalog& catalog) {
  Forms forms;
  Setup shared;
  NameMap<Setup> by_owner;
  const auto is_log = [](const ScannedSource* source) { return source->has_log && !source->post; };
  const ptrdiff_t logs = std::ranges::count_if(sources, is_log);
  for (const ScannedSource* source : sources) {
    const Provenance& provenance = provenances_.emplace_back(ProvenanceOf(*source, catalog, forms));
    std::vector<Scene>& runs = runs_.emplace_back();
    for (const Run& run : source->runs) {
      runs.push_back({source, &run, {}, logs > (is_log(source) ? 1 : 0), &provenance, HostOf(run, provenance)});
      runs.back().setup = runs.back().OwnSetup();
    }
    if (sources.size() == 1) return;
    by_owner[provenance.owner].Borrow(runs.back().setup);
    shared.Borrow(runs.back().setup);
  }
  // A worker's file does not say which engine and version it belongs to, but the one beside it does.
  for (std::vector<Scene>& runs : runs_) {
    if (runs.size() > 1) continue;
    runs.back().setup.Borrow(by_owner[runs.back().provenance->owner]);
    runs.back().setup.Borrow(shared);
  }
}

// Standard error, or a library's own log, does not show that the engine went on to work.
void Incident::ExcuseOutlived() {
  ForEachScene(suspects_, [&](std::span<Suspect> suspects) {
    const Scene& scene = *suspects.front().scene;
    if (scene.run->timeline().LastSuccess() != 0) return;
    std::optional<double> success;
    for (const Scene* other : scenes_) {
      const bool same_engine =
          other->provenance->owner == scene.provenance->owner ||
          (!scene.source->has_milestones && other->provenance->origin.host == scene.provenance->origin.host);
      if (same_engine) success = std::max(success, clock_.SecondsOf(*other, {}, other->run->roster().success_time()));
    }
    if (!success) return;
    for (Suspect& suspect : suspects) {
      const bool minor = suspect.rule->survivable || suspect.standing == Standing::kLoggedError;
      if (!minor || suspect.fate != Fate::kFailure || suspect.event().time.empty()) continue;
      const std::optional<double> last = clock_.SecondsOf(scene, suspect.event().origin, suspect.sighting->last_time);
      if (last && *last < *success) suspect.fate = Fate::kSurvived;
    }
    DecideFates(suspects);
  });
}

// A rotated file, or the kernel's log, reaches back to earlier incidents.
void Incident::SetAsideStaleSources() {
  const auto seconds_of = [&](const Suspect& suspect) {
    return suspect.fate == Fate::kFailure
               ? clock_.SecondsOf(*suspect.scene, suspect.event().origin, suspect.sighting->last_time)
               : std::nullopt;
  };
  const Suspect* latest = nullptr;
  std::optional<double> end;
  for (const Suspect& suspect : suspects_) {
    if (const std::optional<double> seconds = seconds_of(suspect); seconds > end)
      std::tie(latest, end) = std::pair(&suspect, seconds);
  }
  if (latest == nullptr) return;
  const auto is_recent = [&](const Suspect& suspect) {
    return suspect.fate == Fate::kFailure && *end - seconds_of(suspect).value_or(*end) < kZonesApartSeconds;
  };
  std::vector<Suspect> current;
  ForEachScene(suspects_, [&](std::span<Suspect> suspects) {
    const Scene& scene = *suspects.front().scene;
    // The peer that was lost may well have a wrong date.
    const bool may_be_peer =
        latest->lost_peer &&
        (scene.host != latest->scene->host || scene.provenance->origin.rank != latest->scene->provenance->origin.rank);
    const Suspect* root = RootCause(suspects);
    if (root != nullptr && !may_be_peer && std::ranges::none_of(suspects, is_recent)) {
      other_runs_.push_back(*root);
      std::erase(scenes_, &scene);
    } else {
      current.insert(current.end(), suspects.begin(), suspects.end());
    }
  });
  suspects_ = std::move(current);
}

void Incident::Judge(std::span<const Scene> runs, const Catalog& catalog) {
  std::vector<Suspect> chosen;
  std::optional<Suspect> chosen_root;
  for (const Scene& scene : runs) {
    std::vector<Suspect> suspects = SuspectsIn(scene, catalog);
    DecideFates(suspects);
    const Suspect* root = RootCause(suspects);
    if (root == nullptr) {
      if (!chosen_root) chosen = std::move(suspects);
      continue;
    }
    // A log is about its last failure and a post about its first, but neither about a mere mention.
    const bool mention = root->event().mention;
    if (chosen_root && (mention || (scene.source->post && !chosen_root->event().mention))) {
      if (!mention) other_runs_.push_back(*root);
      continue;
    }
    if (chosen_root && !chosen_root->event().mention) other_runs_.push_back(*chosen_root);
    chosen_root = *root;
    chosen = std::move(suspects);
  }
  scenes_.push_back(chosen_root ? chosen_root->scene : &runs.back());
  suspects_.insert(suspects_.end(), chosen.begin(), chosen.end());
}

}  // namespace inferdiag::core
