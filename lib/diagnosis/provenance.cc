#include "diagnosis/provenance.h"

namespace inferdiag::core {

Provenance ProvenanceOf(const ScannedSource& source, const Catalog& catalog, Forms& forms) {
  Provenance provenance{.origin = {.host = source.host}, .owner = source.host + '\n' + source.name};
  if (source.name.empty()) return provenance;
  // The slash lets a pattern find where a name begins, in a relative path too.
  const std::string line = "observed: the file is /" + source.name;
  const Sifted sifted = catalog.dialect().Sift(forms.Of(line), forms);
  catalog.facts().facts().ForEachMatch(sifted, [&](const FactRules::Wording& wording, const Trial& trial) {
    const FactRule* rule = wording.rule;
    const Pattern& pattern = trial.pattern();
    const std::optional<Match> match = pattern.source().starts_with("^observed: ") ? pattern.Find(line) : std::nullopt;
    if (!match) return;
    Origin origin;
    for (const auto& [name, value] : match->groups) origin.Set(name, value);
    provenance.origin.CompleteFrom(origin);
    if (const std::string_view stream = (*match)["stream"]; !stream.empty()) {
      provenance.owner =
          source.host + std::string(line).erase(static_cast<size_t>(stream.data() - line.data()), stream.size());
    }
    if (const auto heeded = rule->sets.find("heeded"); heeded != rule->sets.end() && !provenance.heeded) {
      provenance.heeded.emplace();
      for (const std::string_view id : Split(heeded->second, ' ')) provenance.heeded->emplace_back(id);
    }
  });
  return provenance;
}

std::string HostOf(const Run& run, const Provenance& provenance) {
  if (!provenance.origin.host.empty()) return provenance.origin.host;
  std::string host;
  for (const Speaker& speaker : run.roster().speakers()) {
    // Ray gives the address of each process that is on another node than the log.
    if (speaker.origin.host.empty() || !speaker.origin.process.empty()) continue;
    if (!host.empty() && host != speaker.origin.host) return "";
    host = speaker.origin.host;
  }
  return host;
}

}  // namespace inferdiag::core
