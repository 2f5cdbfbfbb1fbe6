#include "catalog/catalog_builder.h"

#include <absl/strings/str_format.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/limits.h"
#include "catalog/packed_knowledge.h"

namespace inferdiag::core {

CatalogBuilder::CatalogBuilder() : hash_(kPackedKnowledge.hash) {}

void CatalogBuilder::AddJson(std::string_view name, std::string_view json) {
  PatternReader patterns;
  added_.push_back(ReadKnowledgeFile(name, json, patterns));
  hash_ = StableHash(json, hash_);
}

void CatalogBuilder::AddPath(const std::string& path) {
  CatalogBuilder extended = *this;
  for (const std::string& file : KnowledgeFilesAt(path)) extended.AddJson(file, ReadWhole(file, limits::kJsonBytes));
  *this = std::move(extended);
}

std::shared_ptr<const Catalog> CatalogBuilder::Build() const {
  auto catalog = std::make_shared<const Catalog>(kPackedKnowledge, added_,
                                                 absl::StrFormat("%s+%08x", kPackedKnowledge.date, hash_ >> 32U));
  if (!added_.empty()) catalog->CheckReferences();
  return catalog;
}

const std::shared_ptr<const Catalog>& BuiltInCatalog() {
  // Never destroyed: the host's threads may still be scanning while it exits.
  static const auto& catalog = *new std::shared_ptr<const Catalog>(CatalogBuilder().Build());
  return catalog;
}

}  // namespace inferdiag::core
