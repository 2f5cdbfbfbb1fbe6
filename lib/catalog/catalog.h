#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/lazy.h"
#include "catalog/document.h"
#include "compat/compat_rules.h"
#include "facts/fact_rules.h"
#include "log/dialect.h"
#include "signatures/rule_set.h"

namespace inferdiag::core {

class Knowledge;

// All the knowledge, in parts that are each read when first needed. Immutable, so threads may share one.
class Catalog {
 public:
  // `packed` must outlive it.
  Catalog(const PackedKnowledge& packed, std::vector<Document> added, std::string version);
  ~Catalog();

  const Dialect& dialect() const { return ForLogs().dialect; }
  const FactRules& facts() const { return ForLogs().facts; }
  const RuleSet& rules() const { return ForLogs().rules; }
  const CompatRules& compat() const;
  const std::vector<Agreement>& agreements() const;
  const std::string& version() const { return version_; }

  // Throws if an id that an added entry refers to is not there.
  void CheckReferences() const;

 private:
  struct LogRules {
    explicit LogRules(const Knowledge& knowledge);

    PatternBank bank;
    Dialect dialect;
    FactRules facts;
    RuleSet rules;
  };

  const LogRules& ForLogs() const {
    return logs_.Get([this] { return LogRules(*knowledge_); });
  }

  std::unique_ptr<const Knowledge> knowledge_;
  std::string version_;
  Once<LogRules> logs_;
  Once<CompatRules> compat_;
  Once<std::vector<Agreement>> agreements_;
};

}  // namespace inferdiag::core
