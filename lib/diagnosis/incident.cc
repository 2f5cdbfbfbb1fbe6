#include "diagnosis/incident.h"

#include <algorithm>
#include <tuple>

#include "diagnosis/fate.h"
#include "diagnosis/ranking.h"
#include "log/clock.h"

namespace inferdiag::core {
namespace {

auto AdvanceOf(const Scene& scene) {
  const Timeline& timeline = scene.run->timeline();
  return std::tuple(timeline.LastSuccess() != 0, timeline.Reached(Milestone::Kind::kStart),
                    scene.source->has_milestones, scene.source->has_text);
}

}  // namespace

Incident::Incident(std::span<const ScannedSource* const> given, const Catalog& catalog) {
  // Where no clock decides, the earlier source wins, and an engine's own log says more than a description of its pod.
  std::vector<const ScannedSource*> sources(given.begin(), given.end());
  std::stable_partition(sources.begin(), sources.end(),
                        [](const ScannedSource* source) { return source->has_milestones; });
  Setup shared;
  const auto is_log = [](const ScannedSource* source) { return source->has_log && !source->post; };
  const ptrdiff_t logs = std::ranges::count_if(sources, is_log);
  for (const ScannedSource* source : sources) {
    std::vector<Scene>& runs = scenes_.emplace_back();
    for (const Run& run : source->runs) {
      runs.push_back({source, &run, source->facts.SetupAt(run.TroublePosition(), run.logged(), source->name),
                      logs > (is_log(source) ? 1 : 0)});
    }
    shared.Borrow(runs.back().setup);
  }
  for (std::vector<Scene>& runs : scenes_) {
    // A worker's file does not say which engine and version it belongs to, but the one beside it does.
    if (runs.size() == 1) runs.back().setup.Borrow(shared);
    Judge(runs, catalog);
    if (scene_ == nullptr || AdvanceOf(runs.back()) > AdvanceOf(*scene_)) scene_ = &runs.back();
  }
  SetAsideStaleSources();
  root_ = RootCause(suspects_);
  if (root_ != nullptr) scene_ = root_->scene;
}

// A rotated file, or the kernel's log, reaches back to earlier incidents.
void Incident::SetAsideStaleSources() {
  // More than clocks in any two zones differ by.
  constexpr double kStaleSeconds = 27 * 3600;
  std::string latest;
  for (const Suspect& suspect : suspects_) {
    const std::string& time = suspect.sighting->last_time;
    if (suspect.fate == Fate::kFailure && (latest.empty() || SecondsBetween(latest, time) > 0)) latest = time;
  }
  std::vector<Suspect> current;
  for (auto first = suspects_.begin(); first != suspects_.end();) {
    const auto last =
        std::find_if(first, suspects_.end(), [&](const Suspect& next) { return next.scene != first->scene; });
    const Suspect* root = RootCause({first, last});
    const auto is_recent = [&](const Suspect& suspect) {
      return suspect.fate == Fate::kFailure &&
             SecondsBetween(suspect.sighting->last_time, latest).value_or(0) < kStaleSeconds;
    };
    if (root != nullptr && std::none_of(first, last, is_recent)) {
      other_runs_.push_back(*root);
    } else {
      current.insert(current.end(), first, last);
    }
    first = last;
  }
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
  suspects_.insert(suspects_.end(), chosen.begin(), chosen.end());
}

}  // namespace inferdiag::core
