#include <stdexcept>

#include "base/version.h"
#include "catalog/entries/entry_readers.h"

namespace inferdiag::core {
namespace {

Formula ReadFormula(const Json& json, const PatternReader& reader) try {
  return {json.ScalarText(), reader.checks()};
} catch (const std::invalid_argument& fault) {
  json.Fail(fault.what());
}

std::optional<Formula> ReadIf(const Json& owner, const PatternReader& reader) {
  return owner["if"] ? std::optional(ReadFormula(owner["if"], reader)) : std::nullopt;
}

Derivation::Case ReadCase(const Json& json, const PatternReader& reader) {
  if (!json.IsObject()) return {std::nullopt, ReadFormula(json, reader)};
  json.Allow({"if", "is"});
  return {ReadIf(json, reader), ReadFormula(json["is"], reader)};
}

Constraint::Wording ReadWording(const Json& json, PatternReader& patterns) {
  const auto read_fix = [&](const Json& fix) {
    fix.Allow({"if", "text", "cost", "command", "check", "sets", "unsets"});
    return Constraint::Remedy{ReadIf(fix, patterns), ReadAdvice(fix, patterns, {"if"})};
  };
  return {json["title"].BothLanguages(), json["explanation"] ? json["explanation"].BothLanguages() : Text{},
          json["fixes"].List(read_fix), json["sources"].Strings()};
}

Request ReadLaunchExample(const Json& json) {
  Request example =
      ReadRequest(json, {"device", "count", "memory_mib", "engine", "versions", "command", "config", "facts", "why"});
  example.may_inspect = false;
  return example;
}

NameMap<Engine::Arity> ReadFlagsOfEngine(const Json& json, PatternReader& /*patterns*/) {
  NameMap<Engine::Arity> flags;
  for (const auto& [key, arity] : {std::pair("flags", Engine::Arity::kOne), std::pair("switches", Engine::Arity::kNone),
                                   std::pair("lists", Engine::Arity::kMany)}) {
    for (std::string& name : json[key].Strings()) flags.emplace(std::move(name), arity);
  }
  return flags;
}

void CheckConstraint(const Constraint& constraint, const Json& json) {
  if (constraint.matches.empty() || constraint.near_misses.empty()) {
    json["examples"].Fail(R"(needs a "match" and a "no_match")");
  }
  if (constraint.says == Constraint::Says::kSupported) ReadSources(json);
  if (constraint.says > Constraint::Says::kFallback) return;
  ReadSources(json);
  if (!json["category"]) json["category"].Fail("is missing");
  if (!json["explanation"]) json["explanation"].Fail("is missing");
}

}  // namespace

Engine ReadEngine(const Json& json, PatternReader& patterns) {
  json.Allow({"id", "newest", "default", "packages", "commands", "images", "positional", "config_flag", "settings_key",
              "flags", "switches", "lists", "short", "sources"});
  const auto read_image = [&](const Json& image) {
    image.Allow({"pattern", "command", "sets"});
    return Engine::Image{patterns.Plain(image["pattern"]), image["command"].Strings(), ReadStringMap(image["sets"])};
  };
  Engine engine{.id = json["id"].String(),
                .newest = json["newest"].String(),
                .is_default = json["default"].Flag(),
                .packages = json["packages"].Strings(),
                .commands = patterns.PlainList(json["commands"]),
                .images = json["images"].List(read_image),
                .positional = json["positional"].String(""),
                .config_flag = json["config_flag"].String(""),
                .settings_key = json["settings_key"].String(""),
                .flags = Later(json, patterns, ReadFlagsOfEngine),
                .short_names = ReadStringMap(json["short"])};
  if (patterns.checks() && !Version::Parse(engine.newest)) json["newest"].Fail("is not a version");
  return engine;
}

ModuleGroup ReadModuleGroup(const Json& json, PatternReader& /*patterns*/) {
  json.Allow({"id", "names"});
  return {json["id"].String(), json["names"].Strings()};
}

Derivation ReadDerivation(const Json& json, PatternReader& patterns) {
  json.Allow({"id", "if", "facts", "why", "sources"});
  Derivation derivation{ReadId(json), ReadIf(json, patterns)};
  const auto read_case = [&](const Json& it) { return ReadCase(it, patterns); };
  json["facts"].ForEachMember([&](std::string_view fact, const Json& cases) {
    derivation.facts.emplace(fact, cases.IsList() ? cases.List(read_case) : std::vector{read_case(cases)});
  });
  return derivation;
}

Constraint ReadConstraint(const Json& json, PatternReader& patterns) {
  json.Allow({"id", "rule", "if", "says", "about", "layer", "category", "explains", "title", "explanation", "fixes",
              "sources", "examples"});
  const Json examples = json["examples"];
  examples.Allow({"match", "no_match"});
  const auto read_examples = [&](std::string_view key) {
    return patterns.checks() ? examples[key].List(ReadLaunchExample) : std::vector<Request>();
  };
  Constraint constraint{.id = ReadId(json),
                        .rule = json["rule"].String(json["id"].String()),
                        .condition = ReadFormula(json["if"], patterns),
                        .says = json["says"].OneOf<Constraint::Says>(),
                        .about = json["about"].OneOf<Constraint::About>(Constraint::About::kLaunch),
                        .layer = json["layer"].OneOf<Constraint::Layer>(Constraint::Layer::kEngine),
                        .category = json["category"].OneOf<Category>(Category::kUnknown),
                        .explains = json["explains"].Strings(),
                        .wording = Later(json, patterns, ReadWording),
                        .matches = read_examples("match"),
                        .near_misses = read_examples("no_match")};
  if (patterns.checks()) CheckConstraint(constraint, json);
  return constraint;
}

}  // namespace inferdiag::core
