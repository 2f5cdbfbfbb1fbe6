#include "base/pattern_list.h"

#include <re2/set.h>

#include <algorithm>

#include "base/lower_form.h"
#include "base/per_process.h"
#include "base/re2_options.h"

namespace inferdiag::core {
namespace {

// Whether it seems able to run on over any text. A few such patterns multiply an automaton's states.
bool Roams(const Pattern& pattern) {
  static const auto& open_start = *new Pattern(R"((?:^|\|(?:\(\?:)?|^\(\?(?::|P<\w+>)|\|\(\?P<\w+>)(?:\.\*|\[\^))");
  return open_start.OccursIn(pattern.source());
}

struct Automaton {
  RE2::Set set;
  std::vector<int> members;
  std::vector<int> others;
};

Automaton AutomatonFor(const std::vector<Pattern>& patterns, int64_t memory) {
  CheckRoomToCompile();
  RE2::Options options = ByteOptions();
  options.set_max_mem(memory);
  Automaton made{RE2::Set(options, RE2::ANCHOR_START)};
  for (int index = 0; index < std::ssize(patterns); ++index) {
    const bool added =
        !Roams(patterns[index]) && made.set.Add(Piece(patterns[index].ForForms().source()), nullptr) >= 0;
    (added ? made.members : made.others).push_back(index);
  }
  if (!made.set.Compile()) made.members.clear();
  return made;
}

}  // namespace

struct PatternList::State {
  // The automaton is faster for each text, but takes milliseconds to make.
  static constexpr int kTextsWorthAnAutomaton = 1000;

  std::vector<Pattern> patterns;
  int64_t memory = 0;
  std::atomic<int> texts = 0;
  PerProcess<Automaton> automaton;

  // Null if there is none, or it ran out of memory, which says nothing about the text.
  const Automaton* Ask(std::string_view text, std::vector<int>& matching) {
    if (automaton.Peek() == nullptr && texts.fetch_add(1, std::memory_order_relaxed) < kTextsWorthAnAutomaton)
      return nullptr;
    const Automaton& made = automaton.Get([this] { return AutomatonFor(patterns, memory); });
    if (made.members.empty()) return nullptr;
    RE2::Set::ErrorInfo error{};
    made.set.Match(FormOf(text), &matching, &error);
    return error.kind == RE2::Set::kNoError ? &made : nullptr;
  }
};

PatternList::PatternList(std::vector<Pattern> patterns, int64_t memory) : state_(std::make_shared<State>()) {
  state_->patterns = std::move(patterns);
  state_->memory = memory;
}

std::vector<int> PatternList::CandidatesFor(std::string_view text) const {
  const LowerForm form(text);
  std::vector<int> candidates;
  const auto consider = [&](int index) {
    if (form.Meets(state_->patterns[index].needs())) candidates.push_back(index);
  };
  if (const Automaton* automaton = state_->Ask(text, candidates)) {
    for (int& member : candidates) member = automaton->members[member];
    std::ranges::for_each(automaton->others, consider);
    std::ranges::sort(candidates);
  } else {
    candidates.clear();
    for (int index = 0; index < std::ssize(state_->patterns); ++index) consider(index);
  }
  return candidates;
}

}  // namespace inferdiag::core
