#include "diagnosis/findings/adviser.h"

#include <algorithm>
#include <map>

#include "facts/launch_syntax.h"
#include "rules/advice.h"

namespace inferdiag::core {
namespace {

// The number of frames below the innermost frame that a pattern matches. If no frame matches, the number of all frames.
size_t DepthOf(const std::vector<Pattern>& patterns, const std::vector<Frame>& frames) {
  const auto matched = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame& frame) {
    return std::ranges::any_of(patterns, [&](const Pattern& pattern) { return pattern.OccursIn(frame.text); });
  });
  return static_cast<size_t>(matched - frames.rbegin());
}

// Whether one of the fixes names the first flag that the experiment names.
bool IsCoveredBy(const Fix& experiment, const std::vector<Fix>& fixes) {
  const std::vector<std::string_view> parts = Split(experiment.text, '`');
  if (parts.size() < 3) return false;
  const std::string flag = "`" + std::string(parts[1]) + "`";
  return std::ranges::any_of(fixes, [&](const Fix& fix) { return fix.text.find(flag) != std::string::npos; });
}

}  // namespace

std::optional<std::string> Adviser::ValueOf(std::string_view name, const Captures& captures) const {
  if (const auto capture = captures.find(name); capture != captures.end()) return ValidUtf8(capture->second);
  if (const auto fact = situation_.setup.Fact(name)) return std::string(*fact);
  const auto setting = situation_.setup.SettingValue(name);
  return setting && setting != "none" ? std::optional<std::string>(*setting) : std::nullopt;
}

std::string Adviser::Expand(const Text& text, const Captures& captures) const {
  return ExpandOrOutline(text.In(language_), [&](std::string_view name) { return ValueOf(name, captures); });
}

std::string Adviser::VersionCaveat(const std::string& package) const {
  if (situation_.setup.ReleaseOf(package)) return "";
  const std::optional<std::string_view> version = situation_.setup.Fact(VersionFact(package));
  const Rule& caveat = rules_.Notice(version ? "development-build" : "version-not-shown");
  return Expand(caveat.explanation, {{"package", package}, {"version", std::string(version.value_or(""))}});
}

std::optional<Fix> Adviser::UpgradeFor(const KnownIssue& issue) const {
  if (issue.fixed.empty()) return std::nullopt;
  const Captures names = {{"package", issue.package}, {"fixed", issue.fixed}};
  return Fix{.text = Expand(rules_.Notice("fixed-upstream").explanation, names) + VersionCaveat(issue.package)};
}

bool Adviser::IsAlreadySet(const Advice& advice, const Captures& captures) const {
  return !advice.sets.empty() && std::ranges::all_of(advice.sets, [&](const std::string& advised) {
    const Assignment setting = ReadOneSetting(Expand({advised, advised}, captures));
    const std::optional<std::string_view> value = situation_.setup.SettingValue(setting.name);
    return value && Lower(*value) == Lower(setting.value);
  });
}

std::optional<Fix> Adviser::Apply(const Advice& advice) const {
  const std::optional<std::string_view> engine = situation_.setup.Fact("engine");
  if (!advice.engine.empty() && engine && engine != advice.engine) return std::nullopt;
  Captures captures = captures_;
  if (!advice.condition.Holds(situation_, captures) || IsAlreadySet(advice, captures)) return std::nullopt;

  const auto lookup = [&](std::string_view name) { return ValueOf(name, captures); };
  std::optional<Fix> fix = FixOf(advice, language_, lookup);
  if (!fix) return std::nullopt;
  if (!advice.engine.empty() && !engine) fix->text.insert(0, "(" + advice.engine + ") ");
  if (const auto& upgrade = advice.upgrade) {
    const std::optional<Version> release = situation_.setup.ReleaseOf(upgrade->package);
    if (release && release >= Version::Parse(upgrade->to)) return std::nullopt;
    fix->text += VersionCaveat(upgrade->package);
  }
  return fix;
}

std::vector<Fix> Adviser::Fixes(const std::vector<Advice>& advice) const {
  std::vector<Fix> fixes;
  for (const Advice& entry : advice) {
    if (std::optional<Fix> fix = Apply(entry)) fixes.push_back(*std::move(fix));
  }
  return fixes;
}

std::vector<Fix> Adviser::Experiments(const std::vector<Fix>& fixes) const {
  const std::optional<std::string_view> engine = situation_.setup.Fact("engine");
  if (!engine) return {};
  std::multimap<size_t, Fix> by_depth;
  for (const Experiment* experiment : rules_.ExperimentsFor(*engine)) {
    std::optional<Fix> fix = Apply(experiment->advice);
    if (!fix || IsCoveredBy(*fix, fixes)) continue;
    by_depth.emplace(DepthOf(experiment->suspect_frames, situation_.event.frames), *std::move(fix));
  }
  std::vector<Fix> experiments;
  experiments.reserve(by_depth.size());
  for (auto& [depth, fix] : by_depth) experiments.push_back(std::move(fix));
  return experiments;
}

}  // namespace inferdiag::core
