#pragma once

#include <deque>
#include <span>
#include <vector>

#include "catalog/catalog.h"
#include "diagnosis/shared_clock.h"
#include "diagnosis/source_scanner.h"
#include "diagnosis/suspect.h"

namespace inferdiag::core {

// All the sources of one scan, judged together. It points into them.
class Incident {
 public:
  Incident(std::span<const ScannedSource* const> given, const Catalog& catalog);
  Incident(const Incident&) = delete;
  Incident& operator=(const Incident&) = delete;

  // Those of the one run of each source that the report is about.
  const std::vector<Suspect>& suspects() const { return suspects_; }
  // Null if nothing failed.
  const Suspect* root() const { return root_; }
  // The root cause of each other run that failed.
  const std::vector<Suspect>& other_runs() const { return other_runs_; }
  // The root cause's, or else the one that got furthest.
  const Scene& scene() const { return *scene_; }
  // The one run of each source that the report is about.
  const std::vector<const Scene*>& scenes() const { return scenes_; }
  const SharedClock& clock() const { return clock_; }

 private:
  void SetScenes(std::span<const ScannedSource* const> sources, const Catalog& catalog);
  void Judge(std::span<const Scene> runs, const Catalog& catalog);
  void ExcuseOutlived();
  void SetAsideStaleSources();

  std::deque<Provenance> provenances_;
  std::vector<std::vector<Scene>> runs_;  // By source.
  std::vector<const Scene*> scenes_;
  SharedClock clock_;
  std::vector<Suspect> suspects_;
  std::vector<Suspect> other_runs_;
  const Suspect* root_ = nullptr;
  const Scene* scene_ = nullptr;
};

}  // namespace inferdiag::core
