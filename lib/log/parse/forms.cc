#include "log/parse/forms.h"

#include <algorithm>

#include "base/text.h"

namespace inferdiag::core {

Formed Forms::Of(std::string_view message) {
  const uint64_t hash = HashOfForm(message, Seed());
  Form* known = messages_.Find(hash, message.size());
  return {message, known != nullptr ? known : &Add(messages_, hash, message.size())};
}

void Forms::Identify(std::span<Line> lines) {
  constexpr size_t kAtOnce = 64;
  std::array<std::string_view, kAtOnce> texts;
  std::array<uint64_t, kAtOnce> hashes{};
  for (size_t done = 0; done < lines.size(); done += kAtOnce) {
    const std::span<Line> some = lines.subspan(done, std::min(kAtOnce, lines.size() - done));
    std::ranges::transform(some, texts.begin(), &Line::text);
    HashForms(std::span(texts).first(some.size()), Seed(), hashes.data());
    for (const uint64_t hash : std::span(hashes).first(some.size())) lines_.by_hash.Prefetch(hash);
    for (size_t at = 0; at < some.size(); ++at) {
      some[at].form = OfLine(some[at].text, hashes[at]);
      Prefetch(some[at].form);
    }
  }
}

Peeling& Forms::PeelingOf(std::string_view head, uint64_t salt) {
  const uint64_t hash = HashOfForm(head, Seed(salt));
  Peeling* known = peelings_.Find(hash, head.size());
  return known != nullptr ? *known : Add(peelings_, hash, head.size());
}

void Forms::KeepInBounds() {
  if (bytes_ <= limits::kFormBytes) return;
  lines_ = {};
  messages_ = {};
  peelings_ = {};
  bytes_ = 0;
}

[[gnu::noinline]] LineForm* Forms::AddLine(std::string_view line, uint64_t hash) {
  LineForm& form = Add(lines_, hash, line.size());
  const Survey survey = SurveyOf(line);
  form.ends_paragraph = line.empty() || line.starts_with("```");
  form.has_odd_byte = survey.has_odd_byte;
  form.width = line.size() - survey.continuations;
  return &form;
}

}  // namespace inferdiag::core
