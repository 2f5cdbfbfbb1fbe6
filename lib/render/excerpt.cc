#include "render/excerpt.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

std::string KeepHead(std::string_view text, size_t bytes) {
  if (text.size() <= bytes + kEllipsis.size()) return std::string(text);
  return std::string(Head(text, bytes)).append(kEllipsis);
}

std::string KeepTail(std::string_view text, size_t bytes) {
  if (text.size() <= bytes + kEllipsis.size()) return std::string(text);
  return std::string(kEllipsis).append(text.substr(Head(text, text.size() - bytes).size()));
}

}  // namespace

Excerpt ExcerptOf(const Evidence& evidence, size_t bytes) {
  const std::string_view text = evidence.text;
  const std::string_view before = text.substr(0, evidence.match_begin);
  const std::string_view matched = text.substr(before.size(), evidence.match_end - evidence.match_begin);
  const std::string_view after = text.substr(before.size() + matched.size());

  Excerpt excerpt{.matched = std::string(matched)};
  if (matched.size() > bytes) {
    const std::string_view head = Head(matched, bytes * 2 / 3);
    excerpt.matched = std::string(head) + KeepTail(matched.substr(head.size()), bytes / 3);
  }
  const size_t room = bytes - std::min(bytes, excerpt.matched.size());
  excerpt.before = KeepTail(before, std::max(room / 2, room - std::min(room, after.size())));
  excerpt.after = KeepHead(after, room - std::min(room, excerpt.before.size()));
  return excerpt;
}

std::string Shortened(const Evidence& evidence, size_t bytes) {
  const Excerpt excerpt = ExcerptOf(evidence, bytes);
  return excerpt.before + excerpt.matched + excerpt.after;
}

}  // namespace inferdiag::core
