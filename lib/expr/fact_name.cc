#include "expr/fact_name.h"

#include <array>
#include <atomic>
#include <functional>
#include <memory>

namespace inferdiag::core {

// The table takes no lock, since one would stay held for ever in a child that was forked meanwhile.
FactName::FactName(std::string_view text) {
  constexpr size_t kChains = 2048;
  static constinit std::array<std::atomic<const Entry*>, kChains> chains{};
  static constinit std::atomic<size_t> slots = 0;

  std::atomic<const Entry*>& chain = chains[std::hash<std::string_view>()(text) % kChains];
  std::unique_ptr<Entry> added;
  for (const Entry* first = chain.load(); entry_ == nullptr;) {
    for (entry_ = first; entry_ != nullptr && entry_->text != text;) entry_ = entry_->next;
    if (entry_ != nullptr) break;
    if (!added) added = std::make_unique<Entry>(Entry{std::string(text), slots++});
    added->next = first;
    if (chain.compare_exchange_strong(first, added.get())) entry_ = added.release();
  }
  slot_ = entry_->slot;
}

}  // namespace inferdiag::core
