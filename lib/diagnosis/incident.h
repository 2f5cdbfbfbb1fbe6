#pragma once

#include <span>
#include <vector>

#include "diagnosis/cluster/clock_skew.h"
#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// Judges all the sources of one scan together, in four steps:
//
//   1. Share facts between the sources.
//   2. Find the candidates in each run, and choose one run of each source.
//   3. Compare the sources' clocks, and excuse the errors that another source shows to be unimportant.
//   4. Choose the root cause among the failures that remain.
//
// An incident may have 10,000 sources, so no step may compare each source with every other source.
// The sources must outlive the Incident.
class Incident {
 public:
  Incident(std::span<const ScannedSource* const> given, const Catalog& catalog);
  Incident(const Incident&) = delete;
  Incident& operator=(const Incident&) = delete;

  // The chosen run of each source.
  const std::vector<const RunContext*>& run_contexts() const { return run_contexts_; }
  // The candidates of the chosen runs.
  const std::vector<Candidate>& candidates() const { return candidates_; }
  // Null if nothing failed.
  const Candidate* root() const { return root_; }
  // The run with the root cause. If nothing failed, the run that got furthest.
  const RunContext& run_context() const { return *run_context_; }
  // The root cause of each failed run that was not chosen.
  const std::vector<Candidate>& other_runs() const { return other_runs_; }
  // Every run of every source, chosen or not.
  const std::vector<std::vector<RunContext>>& all_runs() const { return runs_; }
  const ClockSkews& clocks() const { return clocks_; }

 private:
  void MakeRunContexts(std::span<const ScannedSource* const> sources, const Catalog& catalog);
  void ChooseRun(std::span<const RunContext> runs, const Catalog& catalog);
  void ExcuseErrorsBeforeSuccess();
  void SetAsideOldSources();

  NameMap<Setup> setup_by_owner_;
  Setup setup_of_all_;
  std::vector<std::vector<RunContext>> runs_;  // By source.
  std::vector<const RunContext*> run_contexts_;
  ClockSkews clocks_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate> other_runs_;
  const Candidate* root_ = nullptr;
  const RunContext* run_context_ = nullptr;
};

}  // namespace inferdiag::core
