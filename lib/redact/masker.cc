#include "redact/masker.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/lists.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

using Kind = Sensitive::Kind;

// Of each kind, since every text is searched for every one.
constexpr size_t kMostRemembered = 64;

// A word such as "password" would be found all over a report.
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

// Puts the ranges in order, and makes one of those that overlap.
std::vector<Sensitive> United(std::vector<Sensitive> found) {
  std::ranges::stable_sort(found, {}, &Sensitive::begin);
  std::vector<Sensitive> united;
  for (const Sensitive& it : found) {
    if (!united.empty() && it.begin < united.back().end) {
      united.back().end = std::max(united.back().end, it.end);
    } else {
      united.push_back(it);
    }
  }
  return united;
}

}  // namespace

std::vector<Sensitive> Masker::ProseIn(const Text& text) const {
  std::vector<Sensitive> found = FindPrompts(text.text);
  if (!text.passage) return found;
  // What has a stand-in of its own must not make the words round it look like free text.
  std::string rest(text.text);
  const auto blank = [&](const Sensitive& it) {
    std::replace_if(
        &rest[it.begin], &rest[it.end], [](char byte) { return byte != '\n'; }, '_');
  };
  std::ranges::for_each(found, blank);
  for (const std::string_view secret : FindSecrets(text.text)) blank(Sensitive::At(Kind::kSecret, text.text, secret));
  for (const Sensitive& it : FindFreeText(rest, *text.passage, *words_, text.matched_begin, text.matched_end))
    found.push_back(it);
  return found;
}

bool Masker::Study(const Text& text) {
  const std::vector<std::string_view> secrets = FindSecrets(text.text);
  for (const std::string_view secret : secrets) {
    if (IsDistinctive(secret)) Remember(secret, secrets_);
  }
  if (words_ == nullptr) return !secrets.empty();
  for (const Sensitive& it : FindIdentities(text.text)) {
    if (it.kind == Kind::kAddress) Remember(it.In(text.text), addresses_);
  }
  if (text.passage == Passage::kEvidence || text.passage == Passage::kLaunch) {
    for (const Sensitive& it : United(ProseIn(text))) hidden_->Add(it.kind, it.In(text.text));
  }
  return true;
}

std::vector<Masker::Change> Masker::ChangesTo(const Text& text) {
  std::vector<Sensitive> found;
  for (const std::string_view secret : FindSecrets(text.text))
    found.push_back(Sensitive::At(Kind::kSecret, text.text, secret));
  FindRepeats(Kind::kSecret, secrets_, text.text, found);
  if (words_ != nullptr) {
    for (const Sensitive& it : ProseIn(text)) found.push_back(it);
    for (const Sensitive& it : text.passage ? std::vector<Sensitive>() : hidden_->FindIn(text.text))
      found.push_back(it);
    // With the secrets blanked, the password and host of a URL do not pass for an e-mail address.
    std::string rest(text.text);
    for (const Sensitive& it : found) rest.replace(it.begin, it.end - it.begin, it.end - it.begin, ' ');
    for (const Sensitive& it : FindIdentities(rest)) found.push_back(it);
    FindRepeats(Kind::kAddress, addresses_, rest, found);
  }

  std::vector<Change> changes;
  for (const Sensitive& it : United(std::move(found))) {
    const std::string_view hidden = it.In(text.text);
    const bool is_stand_in = hidden.starts_with(kMaskedPrefix) && hidden.find(' ') == std::string_view::npos &&
                             std::ranges::none_of(hidden, absl::ascii_islower);
    if (!is_stand_in) changes.push_back({it.begin, it.end, StandIn(it.kind, hidden)});
  }
  return changes;
}

std::string Masker::StandIn(Kind kind, std::string_view hidden) {
  constexpr auto kStems = EnumNames("SECRET", "PROMPT", "TEXT", "ID", "IP", "EMAIL", "USER");
  std::string stem = std::string(kMaskedPrefix).append(kStems.at(static_cast<size_t>(kind)));
  if (kind < Kind::kAddress) return stem;
  NameMap<size_t>& numbers = numbers_[stem];
  return stem + std::to_string(numbers.emplace(hidden, numbers.size() + 1).first->second);
}

std::string Changed(std::string_view text, std::span<const Masker::Change> changes, size_t begin, size_t end) {
  std::string changed;
  for (const Masker::Change& change : changes) {
    if (change.end <= begin || change.begin >= end || begin == end) continue;
    changed.append(text.substr(begin, std::max(begin, change.begin) - begin)).append(change.stand_in);
    begin = std::min(end, change.end);
  }
  return changed.append(text.substr(begin, end - begin));
}

}  // namespace inferdiag::core
