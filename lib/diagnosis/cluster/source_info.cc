#include "diagnosis/cluster/source_info.h"

namespace inferdiag::core {

SourceInfo SourceInfoOf(const ScannedSource& source, const Catalog& catalog) {
  SourceInfo source_info{.process_id = {.host = source.host}, .owner = source.host + '\n' + source.name};
  if (source.name.empty()) return source_info;
  // The added slash lets a pattern find the start of a file's name in a relative path too.
  const std::string line = "observed: the file is /" + source.name;
  const PatternMatches matches = catalog.formats().patterns().Match(line);
  catalog.facts().fact_patterns().ForEachIn(matches, [&](const FactRule* rule, const Pattern& pattern) {
    const std::optional<Match> match = pattern.source().starts_with("^observed: ") ? pattern.Find(line) : std::nullopt;
    if (!match) return;
    ProcessId process_id;
    for (const auto& [name, value] : match->groups) process_id.Set(name, value);
    source_info.process_id.CompleteFrom(process_id);
    if (const std::string_view stream = (*match)["stream"]; !stream.empty()) {
      source_info.owner =
          source.host + std::string(line).erase(static_cast<size_t>(stream.data() - line.data()), stream.size());
    }
    if (const auto allowed_rules = rule->sets.find("heeded");
        allowed_rules != rule->sets.end() && !source_info.allowed_rules) {
      source_info.allowed_rules.emplace();
      for (const std::string_view id : Split(allowed_rules->second, ' ')) source_info.allowed_rules->emplace_back(id);
    }
  });
  return source_info;
}

std::string HostOf(const Run& run, const SourceInfo& source_info) {
  if (!source_info.process_id.host.empty()) return source_info.process_id.host;
  std::string host;
  for (const ProcessActivity& activity : run.process_table().activities()) {
    // Skip named processes: Ray relays their lines from other nodes, with the address of those nodes.
    if (activity.process_id.host.empty() || !activity.process_id.process.empty()) continue;
    if (!host.empty() && host != activity.process_id.host) return "";
    host = activity.process_id.host;
  }
  return host;
}

}  // namespace inferdiag::core
