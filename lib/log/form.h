#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/literal_gate.h"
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
  struct Candidate {
    LiteralGate::Occurrence literal;
    Recall<Found> found;
  };

  uint32_t width = 0;         // In characters.
  bool has_controls = false;  // An escape or a NUL.
  bool sifted = false;        // `candidates` is filled.
  uint8_t idle_indexes = 0;   // A bit for each PatternIndex that can match no text of this form.
  Span last_part;             // The part that was last asked for, and its form.
  Form* form_of_last_part = nullptr;
  std::vector<Candidate> candidates;
  Recall<bool> is_plain;
  Recall<std::unique_ptr<Peeling>> peeling;
  std::unique_ptr<Recall<std::unique_ptr<Peeling>>> peeling_after_header;
  Recall<Fit> fit;
};

// A text with its form.
struct Formed {
  std::string_view text;
  Form* form;
};

// The forms that a scan has met, in bounded memory. They are of one catalogue. Not thread-safe.
class Forms {
 public:
  // To check the short cuts against, a plain scan remembers nothing and tries every pattern on every line.
  enum class Mode { kFast, kPlain };

  explicit Forms(Mode mode = Mode::kFast) : mode_(mode) {}

  Formed Of(std::string_view text);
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
  void KeepInBounds();
  uint64_t generation() const { return generation_; }
  bool plain() const { return mode_ == Mode::kPlain; }

 private:
  static constexpr size_t kFormsPerBlock = 64;

  // The text is not kept. Two forms of one size share a 64-bit hash too seldom to matter, and then no span passes the
  // end.
  struct Key {
    struct Hash {
      size_t operator()(const Key& key) const { return key.hash; }
    };

    size_t hash;
    size_t size;
    bool operator==(const Key& other) const = default;
  };

  Form& Add(std::string_view text);

  Mode mode_;
  absl::flat_hash_map<Key, Form*, Key::Hash> by_key_;
  std::vector<std::unique_ptr<std::array<Form, kFormsPerBlock>>> blocks_;
  size_t count_ = 0;
  size_t bytes_ = 0;
  uint64_t generation_ = 0;
  std::string buffer_;
};

}  // namespace inferdiag::core
