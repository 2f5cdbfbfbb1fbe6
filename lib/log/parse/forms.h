#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/hash_table.h"
#include "base/limits.h"
#include "base/text.h"
#include "log/lines/line_splitter.h"
#include "log/parse/line_form.h"
#include "match/simd.h"

namespace inferdiag::core {

// What every line needs of a form is at its start.
inline void Prefetch(const void* form) {
  constexpr size_t kCacheLineBytes = 64;
  __builtin_prefetch(form);
  __builtin_prefetch(static_cast<const char*>(form) + kCacheLineBytes);
}

// The forms that a scan has met, in bounded memory. They are of one catalogue. Not thread-safe.
class Forms {
 public:
  // To check the short cuts against, a plain scan remembers nothing and tries every pattern on every line.
  enum class Mode { kFast, kPlain };

  explicit Forms(Mode mode = Mode::kFast) : mode_(mode) {}
  Forms(const Forms&) = delete;
  Forms& operator=(const Forms&) = delete;

  Formed Of(std::string_view message);
  FormedLine OfLine(std::string_view line) { return {line, OfLine(line, HashOfForm(line, Seed()))}; }
  // The text as a message, without surrounding white space.
  Formed Trimmed(FormedLine line) {
    const std::string_view message = Trim(line.text);
    if (line.form->trimmed == nullptr) line.form->trimmed = Of(message).form;
    return {message, line.form->trimmed};
  }
  // Gives each line its form. That waits for memory only once, and not for each.
  void Identify(std::span<Line> lines);

  // What a prefix made of other texts that begin as `head` does. It has no prefix if there were none.
  Peeling& PeelingOf(std::string_view head, uint64_t salt);
  // One that holds for a single form.
  Peeling& NewPeeling() { return New(peelings_); }

  // Counts memory that a form has taken since it was made.
  void Charge(size_t bytes) { bytes_ += bytes; }
  // Over the limit, forgets every form.
  void KeepInBounds();
  bool plain() const { return mode_ == Mode::kPlain; }

 private:
  template <typename T>
  struct Table {
    static constexpr size_t kPerBlock = 64;

    // The text is not kept. Two forms of one size share a hash too seldom to matter, and then no span passes the end.
    struct Entry {
      uint32_t index;
      uint32_t text_size;
    };

    T& operator[](size_t index) const { return (*blocks[index / kPerBlock])[index % kPerBlock]; }

    T* Find(uint64_t hash, size_t text_size) const {
      const Entry* entry = by_hash.Find(hash);
      return entry != nullptr && entry->text_size == text_size ? &(*this)[entry->index] : nullptr;
    }

    HashTable<Entry> by_hash;
    std::vector<std::unique_ptr<std::array<T, kPerBlock>>> blocks;
    size_t count = 0;
  };

  // The seed differs between processes, so that nobody can prepare lines that collide.
  uint64_t Seed(uint64_t salt = 0) const { return (reinterpret_cast<uintptr_t>(this) + salt) * kHashSeed; }
  LineForm* OfLine(std::string_view line, uint64_t hash) {
    LineForm* known = lines_.Find(hash, line.size());
    return known != nullptr ? known : AddLine(line, hash);
  }
  LineForm* AddLine(std::string_view line, uint64_t hash);

  template <typename T>
  T& New(Table<T>& table) {
    constexpr size_t kPerBlock = Table<T>::kPerBlock;
    if (table.count % kPerBlock == 0) table.blocks.push_back(std::make_unique<std::array<T, kPerBlock>>());
    constexpr size_t kAllowanceForEntryAndParts = 128;
    Charge(sizeof(T) + kAllowanceForEntryAndParts);
    return table[table.count++];
  }
  template <typename T>
  T& Add(Table<T>& table, uint64_t hash, size_t text_size) {
    T& value = New(table);
    if (!plain()) table.by_hash.Set(hash, {static_cast<uint32_t>(table.count - 1), static_cast<uint32_t>(text_size)});
    return value;
  }

  Mode mode_;
  Table<LineForm> lines_;
  Table<Form> messages_;
  Table<Peeling> peelings_;
  size_t bytes_ = 0;
};

}  // namespace inferdiag::core
