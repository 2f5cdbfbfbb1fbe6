#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/rule_set.h"

namespace inferdiag::core {

// Fills in a rule's texts for one error, and keeps only the advice that applies to that error and its launch.
class Adviser {
 public:
  Adviser(const RuleSet& rules, Language language, const Situation& situation, Captures captures)
      : rules_(rules), language_(language), situation_(situation), captures_(std::move(captures)) {}

  std::string Expand(const Text& text) const { return Expand(text, captures_); }

  std::vector<Fix> Fixes(const std::vector<Advice>& advice) const;
  // Suggests switching off the features that the launch uses, unless `fixes` already does. The features that appear in
  // the traceback come first.
  std::vector<Fix> Experiments(const std::vector<Fix>& fixes) const;

  // Nothing if no release fixes the issue.
  std::optional<Fix> UpgradeFor(const KnownIssue& issue) const;

 private:
  std::optional<Fix> Apply(const Advice& advice) const;
  bool IsAlreadySet(const Advice& advice, const Captures& captures) const;
  std::string VersionCaveat(const std::string& package) const;
  std::string Expand(const Text& text, const Captures& captures) const;
  std::optional<std::string> ValueOf(std::string_view name, const Captures& captures) const;

  const RuleSet& rules_;
  Language language_;
  Situation situation_;
  Captures captures_;
};

}  // namespace inferdiag::core
