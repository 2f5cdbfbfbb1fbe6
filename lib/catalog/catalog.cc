#include "catalog/catalog.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include "base/error.h"

namespace inferdiag::core {
namespace {

template <typename Entry>
std::vector<Entry> Gather(std::vector<Document>& documents, std::vector<Entry> Document::*list) {
  std::vector<Entry> entries;
  absl::flat_hash_set<std::string> ids;
  for (size_t left = documents.size(); left > 0; --left) {
    for (Entry& entry : documents[left - 1].*list) {
      if (ids.insert(entry.id).second) entries.push_back(std::move(entry));
    }
  }
  return entries;
}

}  // namespace

Catalog::LogRules::LogRules(std::vector<Document> documents)
    : dialect(Gather(documents, &Document::prefixes), Gather(documents, &Document::shapes),
              Gather(documents, &Document::quotes)),
      facts(Gather(documents, &Document::facts), Gather(documents, &Document::settings),
            Gather(documents, &Document::milestones)),
      rules(Gather(documents, &Document::rules), Gather(documents, &Document::remedies),
            Gather(documents, &Document::experiments), Gather(documents, &Document::code_tables)) {}

const Catalog::LogRules& Catalog::ForLogs() const {
  std::call_once(logs_once_, [this] { logs_ = std::make_unique<const LogRules>(read_(Half::kLogs)); });
  return *logs_;
}

const CompatRules& Catalog::compat() const {
  std::call_once(compat_once_, [this] {
    std::vector<Document> documents = read_(Half::kLaunches);
    auto hardware = std::make_unique<const DeviceCatalog>(
        Gather(documents, &Document::data_types), Gather(documents, &Document::vendors),
        Gather(documents, &Document::architectures), Gather(documents, &Document::devices),
        Gather(documents, &Document::probes));
    CompatRules::Entries entries{Gather(documents, &Document::engines),       Gather(documents, &Document::settings),
                                 Gather(documents, &Document::module_groups), Gather(documents, &Document::derivations),
                                 Gather(documents, &Document::constraints),   Gather(documents, &Document::agreements)};
    compat_ = std::make_unique<const CompatRules>(std::move(hardware), std::move(entries), version_);
  });
  return *compat_;
}

void Catalog::CheckReferences() const {
  const RuleSet& log_rules = rules();
  const std::vector<Constraint>& constraints = compat().constraints();
  for (const Constraint& constraint : constraints) {
    std::vector<std::string> ids = constraint.explains;
    ids.push_back(constraint.rule);
    for (const std::string& id : ids) {
      if (log_rules.Find(id) != nullptr || std::ranges::count(constraints, id, &Constraint::id) > 0) continue;
      throw Error(Error::Kind::kBadRules, absl::StrFormat("%s: constraints[%s]: nothing has the id \"%s\"",
                                                          constraint.file, constraint.id, id));
    }
  }
}

}  // namespace inferdiag::core
