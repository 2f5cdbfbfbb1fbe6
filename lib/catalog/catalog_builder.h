#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/knowledge_file.h"

namespace inferdiag::core {

// Builds a Catalog from the built-in knowledge and a site's files. A call that throws adds nothing.
class CatalogBuilder {
 public:
  CatalogBuilder();

  void AddJson(std::string_view name, std::string_view json);
  // Adds a file, or all *.json files in a folder.
  void AddPath(const std::string& path);

  std::shared_ptr<const Catalog> Build() const;

  const std::vector<KnowledgeFile>& added() const { return added_; }

 private:
  std::vector<KnowledgeFile> added_;
  uint64_t hash_;
};

// Built on first use, then kept until the process ends.
const std::shared_ptr<const Catalog>& BuiltInCatalog();

}  // namespace inferdiag::core
