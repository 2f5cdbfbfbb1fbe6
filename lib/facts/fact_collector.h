#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "facts/fact_rules.h"
#include "facts/launch_excerpts.h"
#include "facts/launch_syntax.h"
#include "facts/observations.h"
#include "facts/setup.h"
#include "log/parse/record.h"

namespace inferdiag::core {

// What an engine logged in one run. Its settings come in long lines, and most runs of a crash loop are dropped, so the
// lines are kept until FactCollector::Settle().
struct Logged {
  struct Line {
    const FactRule* rule;
    const Pattern* pattern;
    std::string message;
    Observation seen;
  };

  Observations observations;
  std::vector<Line> unread;
  size_t unread_bytes = 0;
};

// Reads facts and settings from the records of one source. What an engine logs belongs to one run, so the caller keeps
// that; the rest holds for the whole text and is kept here.
class FactCollector {
 public:
  explicit FactCollector(const FactRules& rules) : rules_(&rules) {}

  void Feed(const Record& record, Logged& logged) {
    if (!is_at_rest() || rules_->facts().Matches(record.sifted())) Examine(record, logged);
  }
  bool is_at_rest() const { return !flag_reader_ && !launches_.is_open(); }
  void Settle(Logged& logged) const;
  void Finish();

  // The setup as it was at `position`.
  Setup SetupAt(int64_t position, const Observations& logged, const std::string& file) const;
  const LaunchExcerpts& launches() const { return launches_; }

 private:
  friend struct PartialFields;

  // Flags of different commands must not mix: one may be the launch that worked.
  struct Command {
    int64_t position;
    Observations observations;
    bool has_flag = false;
  };

  void Examine(const Record& record, Logged& logged);
  void Consider(const FactRules::Wording& wording, const Trial& trial, const Record& record, Logged& logged);
  void Apply(const FactRule& rule, const Trial& trial, const Record& record);
  void Read(const FactRule& rule, const Pattern& pattern, Match match, std::string_view text, const Observation& seen,
            Observations& into) const;
  void AddCaptures(const Match& match, Observation seen, Observations& into) const;
  void AddSetting(const Assignment& assignment, Observation seen, Observations& into) const;
  void AddFlags(const std::vector<Assignment>& flags, const Record& record);
  void EndCommand();

  const FactRules* rules_;
  Observations everywhere_;
  std::vector<size_t> applied_;  // For each wording, a hash of what it last matched and of the revision that this left.
  std::vector<Command> commands_;
  std::optional<FlagReader> flag_reader_;
  Observation last_command_line_;
  LaunchExcerpts launches_;
};

}  // namespace inferdiag::core
