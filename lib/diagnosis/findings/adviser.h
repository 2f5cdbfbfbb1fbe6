#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/language.h"
#include "result/report.h"
#include "rules/rule_set.h"

namespace inferdiag::core {

// Words a rule's text for one situation, and keeps only the advice that applies to it.
class Adviser {
 public:
  Adviser(const RuleSet& rules, Language language, const Situation& situation, Captures captures)
      : rules_(rules), language_(language), situation_(situation), captures_(std::move(captures)) {}

  std::string Say(const Text& text) const { return Say(text, captures_); }

  std::vector<Fix> Fixes(const std::vector<Advice>& advice) const;
  // The features that the launch has on and `fixes` leave on, those that the frames point at first.
  std::vector<Fix> Experiments(const std::vector<Fix>& fixes) const;

  // Whether the version shown is one whose changes can be told from its number.
  bool KnowsReleaseOf(const std::string& package) const;
  // Nothing if the issue has no fixed release.
  std::optional<Fix> UpgradeFor(const KnownIssue& issue) const;

 private:
  std::optional<Fix> Apply(const Advice& advice) const;
  bool IsAlreadySet(const Advice& advice, const Captures& captures) const;
  std::string VersionCaveat(const std::string& package) const;
  std::string Say(const Text& text, const Captures& captures) const;
  std::optional<std::string> ValueOf(std::string_view name, const Captures& captures) const;

  const RuleSet& rules_;
  Language language_;
  Situation situation_;
  Captures captures_;
};

}  // namespace inferdiag::core
