#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/hash_table.h"
#include "base/limits.h"
#include "log/level.h"
#include "log/recall.h"

namespace inferdiag::core {

struct Prefix;
struct Shape;

// What a prefix says, and what it leaves of the text.
struct Peeling {
  struct Name {
    std::string_view field;  // Of an Origin, or "tag".
    Span value;
  };

  const Prefix* prefix;
  Span rest;
  Span time;
  Span logger;
  Span repeats;
  std::optional<Level> level;
  bool more_follows = false;  // A container runtime cut the line here.
  bool is_all = false;        // Nothing but white space follows.
  std::vector<Name> names;
};

// All that has been found out about the texts that differ from one another only in their digits. Logs repeat a few
// thousand such forms, so most lines meet no pattern at all. Each member is filled when a stage first needs it.
struct Form {
  struct Fit {
    const Shape* shape = nullptr;
    std::unique_ptr<Spans> spans;
  };
  struct Found {
    bool matches = false;
    std::unique_ptr<Spans> spans;
  };
  // A pattern that some text of the form may match.
  struct Candidate {
    uint32_t key;
    uint8_t index_bit;
    Recall<Found> found;
  };
  // The candidates that one text matches.
  struct Matches {
    static constexpr size_t kBits = 64;  // Where there are more candidates, several share a bit.

    uint64_t candidates = 0;
    uint8_t indexes = 0;

    bool Has(size_t number) const { return ((candidates >> (number % kBits)) & 1U) != 0; }
    void Add(size_t number, const Candidate& candidate) {
      candidates |= uint64_t{1} << (number % kBits);
      indexes |= candidate.index_bit;
    }
  };
  // All that its prefixes say of a whole line, where that hangs neither on digits nor on other lines.
  struct Layout {
    Span time;
    Span logger;
    Span message;
    uint32_t indent = 0;
    Level level = Level::kUnknown;
    bool has_header = false;
    bool tagged = false;
    Form* form = nullptr;
    Fit* fit = nullptr;
    absl::InlinedVector<std::pair<const Peeling*, uint32_t>, 2> naming;  // Those with names, and where each begins.
  };
  // What is left without colours and NULs.
  struct Bleached {
    absl::InlinedVector<Span, 4> kept;
    size_t size = 0;
    Form* form = nullptr;
  };

  uint32_t size = 0;

  // Of a line.
  uint32_t width = 0;  // In characters.
  bool is_always_plain = false;
  std::unique_ptr<Layout> layout;
  std::unique_ptr<Bleached> bleached;  // Null if it has neither an escape nor a NUL.
  Recall<std::unique_ptr<Peeling>> peeling;

  // Of a message.
  Recall<Matches> matches;
  std::vector<Candidate> candidates;  // In order of key.
  bool has_candidates = false;
  uint64_t opening = 0;  // See OpeningOf().
  Recall<Fit> fit;

  Span last_part;  // The part that was last asked for, and its form.
  Form* form_of_last_part = nullptr;
  std::unique_ptr<Recall<bool>> is_plain;
  std::unique_ptr<Recall<std::unique_ptr<Peeling>>> peeling_after_header;
};

// A text with its form.
struct Formed {
  std::string_view text;
  Form* form;
};

// A hash of how the text begins, without its digits.
uint64_t OpeningOf(Formed text);

// The forms that a scan has met, in bounded memory. They are of one catalogue. Not thread-safe.
class Forms {
 public:
  // To check the short cuts against, a plain scan remembers nothing and tries every pattern on every line.
  enum class Mode { kFast, kPlain };

  explicit Forms(Mode mode = Mode::kFast) : mode_(mode) {}
  Forms(const Forms&) = delete;
  Forms& operator=(const Forms&) = delete;

  Formed Of(std::string_view text) {
    // The seed differs between processes, so that nobody can prepare lines that collide.
    const uint64_t hash = HashOfForm(text, reinterpret_cast<uintptr_t>(this) * kHashSeed);
    // The text is not kept. Two forms of one size share a hash too seldom to matter, and then no span passes the end.
    Form* const* found = by_hash_.Find(hash);
    return {text, found != nullptr && (*found)->size == text.size() ? *found : Add(text, hash)};
  }
  // `part` lies within the whole's text.
  Formed PartOf(Formed whole, std::string_view part) {
    Form& form = *whole.form;
    if (part.size() == whole.text.size()) return whole;
    const Span span = Span::Of(part, whole.text);
    if (form.form_of_last_part == nullptr || form.last_part.begin != span.begin || form.last_part.size != span.size) {
      form.form_of_last_part = Of(part).form;
      form.last_part = span;
    }
    return {part, form.form_of_last_part};
  }

  // Counts memory that a form has taken since it was made.
  void Charge(size_t bytes) { bytes_ += bytes; }
  // Over the limit, forgets every form and begins another generation.
  void KeepInBounds() {
    if (bytes_ > limits::kFormBytes) Forget();
  }
  uint64_t generation() const { return generation_; }
  bool plain() const { return mode_ == Mode::kPlain; }

 private:
  static constexpr size_t kFormsPerBlock = 64;

  Form* Add(std::string_view text, uint64_t hash);
  void Forget();

  Mode mode_;
  HashTable<Form*> by_hash_;
  std::vector<std::unique_ptr<std::array<Form, kFormsPerBlock>>> blocks_;
  size_t count_ = 0;
  size_t bytes_ = 0;
  uint64_t generation_ = 0;
};

}  // namespace inferdiag::core
