#include "facts/setup.h"

#include <algorithm>
#include <utility>

namespace inferdiag::core {
namespace {

void Offer(NameMap<Setup::Value>& values, const std::string& name, const Setup::Value& value) {
  const auto [held, added] = values.try_emplace(name, value);
  if (!added && held->second.observation.priority < value.observation.priority) held->second = value;
}

}  // namespace

void Setup::Add(const Observations& observations, int64_t position, const std::string& file) {
  for (const auto& [name, seen] : observations.facts.At(position)) Offer(facts_, name, {seen, file});
  for (const auto& [name, seen] : observations.settings.At(position)) Offer(settings_, name, {seen, file});
  DeriveEngineVersion();
}

void Setup::Borrow(const Setup& other) {
  for (const auto& [name, value] : other.facts_) Offer(facts_, name, value);
  for (const auto& [name, value] : other.settings_) Offer(settings_, name, value);
  DeriveEngineVersion();
}

Setup Setup::Merged() const {
  Setup merged = *this;
  for (const Setup* other : std::exchange(merged.fallbacks_, {})) merged.Borrow(*other);
  return merged;
}

std::optional<std::string_view> Setup::Fact(std::string_view name) const {
  // One source may name the engine while another source gives that package's version.
  if (name == "engine_version") return Find(&Setup::facts_, VersionFact(Fact("engine").value_or("")));
  return Find(&Setup::facts_, name);
}

std::optional<Version> Setup::ReleaseOf(std::string_view package) const {
  const std::optional<Version> version = Version::Parse(Fact(VersionFact(package)).value_or(""));
  return version && !version->is_development() ? version : std::nullopt;
}

std::optional<std::string_view> Setup::Find(NameMap<Value> Setup::*table, std::string_view name) const {
  const Observation* best = nullptr;
  const auto look_in = [&](const NameMap<Value>& values) {
    const auto found = values.find(name);
    if (found != values.end() && (best == nullptr || best->priority < found->second.observation.priority))
      best = &found->second.observation;
  };
  look_in(this->*table);
  for (const Setup* other : fallbacks_) look_in(other->*table);
  return best == nullptr ? std::nullopt : std::optional<std::string_view>(best->value);
}

void Setup::DeriveEngineVersion() {
  facts_.erase("engine_version");
  const auto version = facts_.find(VersionFact(Fact("engine").value_or("")));
  if (version != facts_.end()) facts_.emplace("engine_version", version->second);
}

std::string VersionFact(std::string_view package) {
  std::string name = Lower(package);
  std::ranges::replace_if(
      name, [](char byte) { return byte == '-' || byte == '.'; }, '_');
  return name + "_version";
}

}  // namespace inferdiag::core
