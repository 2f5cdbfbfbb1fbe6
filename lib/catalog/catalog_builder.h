#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/knowledge_file.h"

namespace inferdiag::core {

// The built-in knowledge, and whatever a site adds to it. A call that throws has added nothing.
class CatalogBuilder {
 public:
  CatalogBuilder();

  void AddJson(std::string_view name, std::string_view json);
  // A file, or a folder's *.json.
  void AddPath(const std::string& path);

  std::shared_ptr<const Catalog> Build() const;

  const std::vector<KnowledgeFile>& added() const { return added_; }

 private:
  std::vector<KnowledgeFile> added_;
  uint64_t hash_;
};

// Read on first use, then kept for the life of the process.
const std::shared_ptr<const Catalog>& BuiltInCatalog();

}  // namespace inferdiag::core
