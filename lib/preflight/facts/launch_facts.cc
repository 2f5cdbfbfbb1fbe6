#include "preflight/facts/launch_facts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "base/json_reader.h"
#include "base/limits.h"
#include "base/version.h"
#include "facts/setup.h"
#include "launch/arguments.h"
#include "launch/command_reader.h"

namespace inferdiag::core {
namespace {

GivenFacts::Given GivenOf(const Word& value, const std::string& written, const std::string& file) {
  const Place place{value.line == 0 ? "" : ValidUtf8(file), value.line == 0 ? std::nullopt : std::optional(value.line)};
  return {value.resolved ? Value(value.text) : Value::Hidden(),
          Evidence{place, ValidUtf8(Head(written, limits::kEvidenceBytes))}};
}

// As Docker and Kubernetes write sizes.
Value BytesOf(const std::string& size) {
  static const auto& syntax = *new Pattern(R"((?P<number>[\d.]+)(?P<unit>[kmgt])?)");
  const std::string lower = Lower(size);
  const std::optional<Match> match = syntax.MatchStartOf(lower);
  if (!match) return Value::Hidden();
  const size_t power = (*match)["unit"].empty() ? 0 : std::string_view("kmgt").find((*match)["unit"]) + 1;
  return Value(ParseNumber((*match)["number"]).value_or(NAN) * std::pow(1024, power));
}

void GiveContainer(const Container& container, const std::string& file, GivenFacts& givens) {
  givens.facts["container.image"] = GivenOf(container.image, container.image.text, file);
  std::vector<std::string> devices;
  std::vector<std::string> limits;
  givens.SetTruth("container.privileged", false);
  givens.SetTruth("container.shm_mounted", false);
  bool devices_hidden = false;
  for (const Option& option : container.options) {
    const GivenFacts::Given given = GivenOf(option.value, option.written, file);
    const std::vector<std::string_view> parts = Split(option.value.text, ':');
    if (option.name == "device") {
      devices.emplace_back(parts.front());
      devices_hidden = devices_hidden || !option.value.resolved;
    } else if (option.name == "limit") {
      limits.push_back(option.value.text);
    } else if (option.name == "shm-size") {
      givens.facts["container.shm_bytes"] = {BytesOf(option.value.text), given.evidence};
    } else if (option.name == "gpus") {
      givens.facts["container.gpus"] = given;
      if (option.value.resolved)
        givens.facts["container.gpus"].value = Value(std::string(Trim(option.value.text, "\"'")));
    } else if (option.name == "ipc" || option.name == "network" || option.name == "runtime" ||
               option.name == "privileged") {
      givens.facts["container." + option.name] = given;
    } else if (option.name == "volume" || option.name == "mount" || option.name == "tmpfs") {
      if (option.value.text.find("/dev/shm") != std::string::npos) givens.SetTruth("container.shm_mounted", true);
    }
    givens.variables_hidden = givens.variables_hidden || option.name == "env-file";
    // With it, the container may open devices that no option names.
    devices_hidden = devices_hidden || option.name == "device-cgroup-rule";
    givens.open_ended = givens.open_ended || option.name.empty();
  }
  givens.SetList("container.devices", devices);
  givens.SetList("container.limits", limits);
  if (devices_hidden) givens.facts["container.devices"] = {Value::Hidden()};
}

void GiveMembers(const std::string& name, const std::string& json, const GivenFacts::Given& whole,
                 GivenFacts& givens) try {
  ReadJson(name, json, Error::Kind::kBadInput, [&](const Json& root) {
    for (auto& [path, text] : Flatten(root))
      givens.facts[Join({name, path}, ".")] = {Value(std::move(text)), whole.evidence};
  });
} catch (const Error&) {
  // Old releases took Python's syntax too, so this proves nothing but that its members cannot be seen.
  givens.facts[name].value = Value::Hidden();
}

// What an engine may refuse for how it was written, though its meaning is clear.
void GiveSpelling(const Launch& launch, GivenFacts& givens) {
  const auto ends_name = [](char byte) { return !absl::ascii_isalnum(byte) && byte != '_' && byte != '-'; };
  const bool from_entry_point =
      launch.container && launch.container->shell.empty() && launch.container->entry_words > 0;
  if (!launch.program.empty() && !from_entry_point) givens.Set("launch_program", launch.program.back().text);
  for (const Option& argument : launch.arguments) {
    const auto give = [&](const std::string& name, std::string_view text) {
      givens.facts.emplace(name,
                           GivenOf({std::string(text), "", true, argument.value.line}, argument.written, launch.file));
    };
    const std::string flag(argument.written.begin(), std::ranges::find_if(argument.written, ends_name));
    if (flag.starts_with("--") && flag.find('_') != std::string::npos) give("underscored_flag", flag);
    if (argument.name == launch.engine->positional && argument.written.starts_with("--"))
      give("positional_as_flag", "true");
  }
}

}  // namespace

void GiveFlag(const Option& flag, const std::string& file, const LaunchRules& rules, GivenFacts& givens) {
  GivenFacts::Given given = GivenOf(flag.value, flag.written, file);
  const std::string name = "flag." + flag.name;
  givens.facts[name] = given;
  if (const size_t dot = flag.name.find('.'); dot != std::string::npos) {
    givens.facts.emplace("flag." + flag.name.substr(0, dot),
                         GivenFacts::Given{Value(std::string("{}")), given.evidence});
  }
  if (flag.value.resolved && flag.value.text.starts_with('{')) GiveMembers(name, flag.value.text, given, givens);

  const Setting* setting = rules.SettingNamed(flag.name);
  if (setting == nullptr) return;
  const auto spelling = setting->values.find(flag.value.text);
  if (spelling != setting->values.end() && !spelling->second.empty()) given.value = Value(spelling->second);
  givens.facts["flag." + setting->id] = given;
  for (const std::string& alias : setting->aliases) givens.facts["flag." + alias] = given;
}

void GiveLaunch(const Launch& launch, const LaunchRules& rules, GivenFacts& givens) {
  givens.Set("launch_form", std::string(NameOf(launch.form)));
  for (const Option& variable : launch.Environment()) {
    givens.facts["env." + variable.name] = GivenOf(variable.value, variable.written, launch.file);
  }
  givens.variables_hidden = givens.variables_hidden || launch.more_variables;
  if (launch.container) GiveContainer(*launch.container, launch.file, givens);
  if (launch.engine == nullptr) {
    givens.flags_hidden = true;
    return;
  }
  givens.Set("engine", launch.engine->id);
  if (launch.container) {
    for (auto& [name, value] : FactsOfImage(launch.container->image.text, *launch.engine)) givens.Set(name, value);
  }
  GiveSpelling(launch, givens);
  for (const Option& argument : launch.arguments) {
    if (argument.name.empty()) {
      givens.open_ended = givens.open_ended || !argument.value.resolved;
      continue;
    }
    GiveFlag(argument, launch.file, rules, givens);
    const std::string name = argument.name.substr(0, argument.name.find('.'));
    const auto later = launch.engine->flags->lower_bound(name);
    // The start of several flags may be of just one in this release.
    if (launch.form == Launch::Form::kSettings ||
        (later != launch.engine->flags->end() && later->first.starts_with(name))) {
      continue;
    }
    const auto dashed = [](const std::string& flag) { return "--" + absl::StrReplaceAll(flag, {{"_", "-"}}); };
    if (givens.facts.contains("unknown_flag")) continue;
    givens.facts["unknown_flag"] =
        GivenOf({dashed(name), "", true, argument.value.line}, argument.written, launch.file);
    if (const std::string likely = LikelyFlag(name, *launch.engine); !likely.empty()) {
      givens.Set("likely_flag", dashed(likely));
    }
  }
}

void GiveSoftware(const Request& request, const LaunchRules& rules, GivenFacts& givens) {
  const std::vector<std::string_view> parts = Split(request.engine, '@');
  const std::string name(parts.front());
  if (parts.size() > 1) givens.Set(VersionFact(name), std::string(parts[1].substr(parts[1].starts_with('v') ? 1 : 0)));
  for (const auto& [package, version] : request.versions) givens.Set(VersionFact(package), version);
  // A platform plugin is named after its engine, and numbered after the release that it is for.
  const std::string base = name.substr(0, name.find_first_of("-_"));
  const bool is_plugin = rules.EngineNamed(name) == nullptr && rules.EngineNamed(base) != nullptr;
  if (!givens.facts.contains("engine")) givens.Set("engine", is_plugin ? base : name);
  if (is_plugin && parts.size() > 1 && !givens.facts.contains(VersionFact(base))) {
    givens.Set(VersionFact(base), std::string(Trim(parts[1].substr(0, parts[1].find("rc")), "v")));
  }
}

void SettleEngineVersion(const LaunchRules& rules, GivenFacts& givens) {
  Evaluator evaluator(rules, givens);
  const Engine* engine = rules.EngineNamed(evaluator.TextOf("engine"));
  std::string version = evaluator.TextOf(VersionFact(evaluator.TextOf("engine")));
  // What a build from a checkout without tags calls itself.
  if (version.starts_with("0.1.dev") || !Version::Parse(version)) version.clear();
  if (engine == nullptr) return givens.Set("engine_version", version);
  givens.SetTruth("version_assumed", version.empty());
  givens.Set("engine_version", version.empty() ? engine->newest : version);
}

}  // namespace inferdiag::core
