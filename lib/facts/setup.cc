#include "facts/setup.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

void Offer(NameMap<Setup::Value>& values, const std::string& name, const Setup::Value& value) {
  const auto [held, added] = values.try_emplace(name, value);
  if (!added && held->second.observation.priority < value.observation.priority) held->second = value;
}

std::optional<std::string_view> Find(const NameMap<Setup::Value>& values, std::string_view name) {
  const auto found = values.find(name);
  if (found == values.end()) return std::nullopt;
  return found->second.observation.value;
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

std::optional<std::string_view> Setup::Fact(std::string_view name) const { return Find(facts_, name); }
std::optional<std::string_view> Setup::SettingValue(std::string_view name) const { return Find(settings_, name); }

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
