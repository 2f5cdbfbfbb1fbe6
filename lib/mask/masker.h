#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "mask/free_text.h"
#include "mask/masked_texts.h"
#include "mask/sensitive.h"

namespace inferdiag::core {

// Masks the sensitive parts of all the texts in one report, in two passes. Learn() sees every text first, and then
// ReplacementsIn() is called for each. So a secret that only one text reveals is masked in all of them:
//
//   vllm serve m --api-key open5esame   ->   vllm serve m --api-key MASKED_SECRET
//   unknown argument open5esame         ->   unknown argument MASKED_SECRET
//
// An address or a user gets the same numbered placeholder everywhere, such as MASKED_IP1, so hosts can still be told
// apart. A placeholder needs no quoting in a shell.
class Masker {
 public:
  struct Text {
    std::string_view text;
    std::optional<TextKind> kind;  // Empty for a text that we wrote, such as a title.
    size_t matched_begin = 0;
    size_t matched_end = 0;
  };

  struct Replacement {
    size_t begin = 0;
    size_t end = 0;
    std::string placeholder;
  };

  // Masks only secrets.
  Masker() = default;
  // Also masks free text, public addresses and user names. `words` must outlive the masker.
  explicit Masker(const EngineWords& words) : words_(&words), masked_texts_(std::in_place, words) {}

  // Remembers what is sensitive in `text`. Returns false if the text surely needs no masking.
  bool Learn(const Text& text);
  // The replacements are sorted and do not overlap.
  std::vector<Replacement> ReplacementsIn(const Text& text);

 private:
  std::vector<Sensitive> FreeTextIn(const Text& text) const;
  std::string PlaceholderFor(Sensitive::Kind kind, std::string_view original);

  const EngineWords* words_ = nullptr;
  std::optional<MaskedTexts> masked_texts_;
  std::vector<std::string> secrets_;
  std::vector<std::string> addresses_;
  NameMap<NameMap<size_t>> numbers_;  // Keyed by the placeholder's stem, then by the masked text.
};

// Returns the bytes of `text` from `begin` to `end`, with the replacements applied. A replacement that is only partly
// inside that range still gives its whole placeholder.
std::string WithReplacements(std::string_view text, std::span<const Masker::Replacement> replacements, size_t begin,
                             size_t end);

}  // namespace inferdiag::core
