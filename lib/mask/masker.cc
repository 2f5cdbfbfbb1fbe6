#include "mask/masker.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/lists.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

using Kind = Sensitive::Kind;

// The limit for secrets, and for addresses. Every text is searched for each remembered one.
constexpr size_t kMostRemembered = 64;

// Whether a secret can safely be masked wherever it occurs. A password such as "password" would match all over a
// report.
bool IsDistinctive(std::string_view secret) {
  constexpr size_t kShortest = 6;
  constexpr size_t kLongerThanWords = 14;
  const bool is_mixed =
      std::ranges::any_of(secret, absl::ascii_isdigit) && !std::ranges::all_of(secret, absl::ascii_isdigit);
  return secret.size() >= (is_mixed ? kShortest : kLongerThanWords);
}

void Remember(std::string_view text, std::vector<std::string>& remembered) {
  if (remembered.size() < kMostRemembered) AddOnce(std::string(text), remembered);
}

void FindRepeats(Kind kind, const std::vector<std::string>& remembered, std::string_view text,
                 std::vector<Sensitive>& found) {
  const auto is_digit = [&](size_t at) { return at < text.size() && absl::ascii_isdigit(text[at]); };
  for (const std::string& it : remembered) {
    for (size_t at = text.find(it); at != std::string_view::npos; at = text.find(it, at + it.size())) {
      const bool in_longer_number = is_digit(at - 1) || is_digit(at + it.size());
      if (kind == Kind::kSecret || !in_longer_number) found.push_back({kind, at, at + it.size()});
    }
  }
}

// Sorts the ranges, and merges those that overlap.
std::vector<Sensitive> Merged(std::vector<Sensitive> found) {
  std::ranges::stable_sort(found, {}, &Sensitive::begin);
  std::vector<Sensitive> merged;
  for (const Sensitive& it : found) {
    if (!merged.empty() && it.begin < merged.back().end) {
      merged.back().end = std::max(merged.back().end, it.end);
    } else {
      merged.push_back(it);
    }
  }
  return merged;
}

}  // namespace

std::vector<Sensitive> Masker::FreeTextIn(const Text& text) const {
  std::vector<Sensitive> found = FindPrompts(text.text);
  if (!text.kind) return found;
  // Blank out prompts and secrets first, or their words would make the text around them look like free text.
  std::string rest(text.text);
  const auto blank = [&](const Sensitive& it) {
    std::replace_if(
        &rest[it.begin], &rest[it.end], [](char byte) { return byte != '\n'; }, '_');
  };
  std::ranges::for_each(found, blank);
  for (const std::string_view secret : FindSecrets(text.text)) blank(Sensitive::At(Kind::kSecret, text.text, secret));
  for (const Sensitive& it : FindFreeText(rest, *text.kind, *words_, text.matched_begin, text.matched_end))
    found.push_back(it);
  return found;
}

bool Masker::Learn(const Text& text) {
  const std::vector<std::string_view> secrets = FindSecrets(text.text);
  for (const std::string_view secret : secrets) {
    if (IsDistinctive(secret)) Remember(secret, secrets_);
  }
  if (words_ == nullptr) return !secrets.empty();
  for (const Sensitive& it : FindIdentities(text.text)) {
    if (it.kind == Kind::kAddress) Remember(it.In(text.text), addresses_);
  }
  if (text.kind == TextKind::kEvidence || text.kind == TextKind::kLaunch) {
    for (const Sensitive& it : Merged(FreeTextIn(text))) masked_texts_->Add(it.kind, it.In(text.text));
  }
  return true;
}

std::vector<Masker::Replacement> Masker::ReplacementsIn(const Text& text) {
  std::vector<Sensitive> found;
  for (const std::string_view secret : FindSecrets(text.text))
    found.push_back(Sensitive::At(Kind::kSecret, text.text, secret));
  FindRepeats(Kind::kSecret, secrets_, text.text, found);
  if (words_ != nullptr) {
    for (const Sensitive& it : FreeTextIn(text)) found.push_back(it);
    for (const Sensitive& it : text.kind ? std::vector<Sensitive>() : masked_texts_->FindIn(text.text))
      found.push_back(it);
    // Blank out what was found, or the password@host of a URL would look like an e-mail address.
    std::string rest(text.text);
    for (const Sensitive& it : found) rest.replace(it.begin, it.end - it.begin, it.end - it.begin, ' ');
    for (const Sensitive& it : FindIdentities(rest)) found.push_back(it);
    FindRepeats(Kind::kAddress, addresses_, rest, found);
  }

  std::vector<Replacement> replacements;
  for (const Sensitive& it : Merged(std::move(found))) {
    const std::string_view original = it.In(text.text);
    const bool is_placeholder = original.starts_with(kMaskedPrefix) && original.find(' ') == std::string_view::npos &&
                                std::ranges::none_of(original, absl::ascii_islower);
    if (!is_placeholder) replacements.push_back({it.begin, it.end, PlaceholderFor(it.kind, original)});
  }
  return replacements;
}

std::string Masker::PlaceholderFor(Kind kind, std::string_view original) {
  constexpr auto kStems = EnumNames("SECRET", "PROMPT", "TEXT", "ID", "IP", "EMAIL", "USER");
  std::string stem = std::string(kMaskedPrefix).append(kStems.at(static_cast<size_t>(kind)));
  if (kind < Kind::kAddress) return stem;
  NameMap<size_t>& numbers = numbers_[stem];
  return stem + std::to_string(numbers.emplace(original, numbers.size() + 1).first->second);
}

std::string WithReplacements(std::string_view text, std::span<const Masker::Replacement> replacements, size_t begin,
                             size_t end) {
  std::string result;
  for (const Masker::Replacement& replacement : replacements) {
    if (replacement.end <= begin || replacement.begin >= end || begin == end) continue;
    result.append(text.substr(begin, std::max(begin, replacement.begin) - begin)).append(replacement.placeholder);
    begin = std::min(end, replacement.end);
  }
  return result.append(text.substr(begin, end - begin));
}

}  // namespace inferdiag::core
