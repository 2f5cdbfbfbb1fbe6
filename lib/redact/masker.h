#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "redact/free_text.h"
#include "redact/hidden_passages.h"
#include "redact/sensitive.h"

namespace inferdiag::core {

// Hides what is sensitive in the texts of one report. An address or a user has the same stand-in throughout, so that
// hosts can still be told apart, and every stand-in is a plain word to a shell.
class Masker {
 public:
  struct Text {
    std::string_view text;
    std::optional<Passage> passage;  // Nothing for a text that is ours, such as a title.
    size_t matched_begin = 0;
    size_t matched_end = 0;
  };

  struct Change {
    size_t begin = 0;
    size_t end = 0;
    std::string stand_in;
  };

  // Hides only secrets.
  Masker() = default;
  // Hides all that is not for sharing. `words` must outlive it.
  explicit Masker(const EngineWords& words) : words_(&words), hidden_(std::in_place, words) {}

  // What only this text shows to be sensitive will also be hidden where another, such as a title, repeats it bare.
  // False if nothing in it is.
  bool Study(const Text& text);
  // In order, and apart.
  std::vector<Change> ChangesTo(const Text& text);

 private:
  std::vector<Sensitive> ProseIn(const Text& text) const;
  std::string StandIn(Sensitive::Kind kind, std::string_view hidden);

  const EngineWords* words_ = nullptr;
  std::optional<HiddenPassages> hidden_;
  std::vector<std::string> secrets_;
  std::vector<std::string> addresses_;
  NameMap<NameMap<size_t>> numbers_;  // By the stand-in's stem, then by what it hides.
};

// The bytes of `text` from `begin` to `end`, changed. A change that reaches outside them has its whole stand-in.
std::string Changed(std::string_view text, std::span<const Masker::Change> changes, size_t begin, size_t end);

}  // namespace inferdiag::core
