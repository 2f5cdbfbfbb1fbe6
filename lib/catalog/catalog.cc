#include "catalog/catalog.h"

#include <algorithm>

#include "base/error.h"
#include "base/formatted.h"
#include "catalog/knowledge.h"

namespace inferdiag::core {

Catalog::Catalog(const PackedKnowledge& packed, std::vector<Document> added, std::string version)
    : knowledge_(std::make_unique<const Knowledge>(packed, std::move(added))), version_(std::move(version)) {}

Catalog::~Catalog() = default;

Catalog::LogRules::LogRules(const Knowledge& knowledge)
    : dialect(knowledge.All(&Document::prefixes), knowledge.All(&Document::shapes), knowledge.All(&Document::quotes),
              bank),
      facts(knowledge.All(&Document::facts), knowledge.All(&Document::settings), knowledge.All(&Document::milestones),
            bank),
      rules(knowledge.Rules(), bank) {}

const CompatRules& Catalog::compat() const {
  return compat_.Get([this] {
    const Knowledge& knowledge = *knowledge_;
    auto hardware = std::make_unique<const DeviceCatalog>(
        knowledge.All(&Document::data_types), knowledge.All(&Document::vendors),
        knowledge.All(&Document::architectures), knowledge.All(&Document::devices), knowledge.All(&Document::probes));
    CompatRules::Entries entries{knowledge.All(&Document::engines),       knowledge.All(&Document::settings),
                                 knowledge.All(&Document::module_groups), knowledge.All(&Document::derivations),
                                 knowledge.All(&Document::constraints),   agreements()};
    return CompatRules(std::move(hardware), std::move(entries), version_);
  });
}

const std::vector<Agreement>& Catalog::agreements() const {
  return agreements_.Get([this] { return knowledge_->All(&Document::agreements); });
}

void Catalog::CheckReferences() const {
  const RuleSet& log_rules = rules();
  // Reading a rule resolves its references.
  for (const Document& document : knowledge_->added()) {
    for (const Rule& rule : document.rules) log_rules.Find(rule.id);
  }
  compat().hardware().CheckTypes();
  const std::vector<Constraint>& constraints = compat().constraints();
  for (const Constraint& constraint : constraints) {
    std::vector<std::string> ids = constraint.explains;
    ids.push_back(constraint.rule);
    for (const std::string& id : ids) {
      if (log_rules.Has(id) || std::ranges::count(constraints, id, &Constraint::id) > 0) continue;
      throw Error(Error::Kind::kBadRules,
                  Formatted("%s: constraints[%s]: nothing has the id \"%s\"", constraint.file, constraint.id, id));
    }
  }
}

}  // namespace inferdiag::core
