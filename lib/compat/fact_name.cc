#include "compat/fact_name.h"

#include <absl/container/node_hash_map.h>

#include <mutex>

namespace inferdiag::core {

FactName::FactName(std::string_view text) {
  static auto& adding = *new std::mutex;
  static auto& slots = *new absl::node_hash_map<std::string, size_t>;
  const std::lock_guard lock(adding);
  entry_ = &*slots.try_emplace(absl::string_view(text.data(), text.size()), slots.size()).first;
  slot_ = entry_->second;
}

}  // namespace inferdiag::core
