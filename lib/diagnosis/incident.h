#pragma once

#include <deque>
#include <span>
#include <vector>

#include "catalog/catalog.h"
#include "diagnosis/cluster/clock_skew.h"
#include "diagnosis/ranking/candidate.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// All the sources of one scan, judged together. It points into them.
class Incident {
 public:
  Incident(std::span<const ScannedSource* const> given, const Catalog& catalog);
  Incident(const Incident&) = delete;
  Incident& operator=(const Incident&) = delete;

  // Those of the one run of each source that the report is about.
  const std::vector<Candidate>& candidates() const { return candidates_; }
  // Null if nothing failed.
  const Candidate* root() const { return root_; }
  // The root cause of each other run that failed.
  const std::vector<Candidate>& other_runs() const { return other_runs_; }
  // The root cause's, or else the one that got furthest.
  const RunContext& run_context() const { return *run_context_; }
  // The one run of each source that the report is about.
  const std::vector<const RunContext*>& run_contexts() const { return run_contexts_; }
  const SharedClock& clock() const { return clock_; }

 private:
  void SetRunContexts(std::span<const ScannedSource* const> sources, const Catalog& catalog);
  void Judge(std::span<const RunContext> runs, const Catalog& catalog);
  void ExcuseOutlived();
  void SetAsideStaleSources();

  std::deque<SourceInfo> source_infos_;
  std::vector<std::vector<RunContext>> runs_;  // By source.
  std::vector<const RunContext*> run_contexts_;
  SharedClock clock_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate> other_runs_;
  const Candidate* root_ = nullptr;
  const RunContext* run_context_ = nullptr;
};

}  // namespace inferdiag::core
