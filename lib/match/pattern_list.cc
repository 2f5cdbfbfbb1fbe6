#include "match/pattern_list.h"

#include <numeric>
#include <string>

#include "match/pattern_analysis.h"

namespace inferdiag::core {
namespace {

// Whether it seems able to run on over any text. A few such patterns multiply an automaton's states.
bool Roams(const Pattern& pattern) {
  static const auto& open_start = *new Pattern(R"((?:^\^?|\|)(?:\(\?(?::|P<\w+>))*(?:\.[*+]|\[\^))");
  return open_start.OccursIn(pattern.source());
}

}  // namespace

PatternList::PatternList(std::vector<Pattern> patterns) : patterns_(std::move(patterns)), all_(patterns_.size()) {
  std::iota(all_.begin(), all_.end(), 0);
}

PatternList::Glance PatternList::GlanceAt(std::string_view text) const {
  // That is faster for each text, but takes milliseconds to get going.
  constexpr int kTextsWorthIt = 500;
  if (parts_.Peek() == nullptr && texts_.fetch_add(1, std::memory_order_relaxed) < kTextsWorthIt) return {};
  const std::optional<size_t> length = parts().together.LengthAtStartOf(text);
  return {length ? Glance::Kind::kMatch : Glance::Kind::kNoMatch, length.value_or(0)};
}

const PatternList::Parts& PatternList::parts() const {
  return parts_.Get([this] {
    constexpr std::string_view kNothing = R"([^\x00-\xFF])";
    std::string together(kNothing);
    std::vector<size_t> apart;
    for (const size_t index : all_) {
      const Pattern& pattern = patterns_[index];
      if (Roams(pattern) || !pattern.IsBlindToDigits()) {
        apart.push_back(index);
      } else {
        together.append("|(?:").append(WithoutNames(pattern.source())).append(")");
      }
    }
    Pattern choice = Pattern::Roomy(together);
    // Too many patterns are an error.
    if (!choice.SyntaxError().empty()) return Parts{Pattern(kNothing), all_};
    return Parts{std::move(choice), std::move(apart)};
  });
}

}  // namespace inferdiag::core
