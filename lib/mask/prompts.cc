#include <array>

#include "mask/sensitive.h"
#include "match/pattern.h"
#include "secrets/assigned_value.h"

namespace inferdiag::core {

std::vector<Sensitive> FindPrompts(std::string_view text) {
  static const auto& named = *new Pattern(
      R"((?i)(?:^|[^\w-])(?:(?:(?:system_|input_|original_|example_|negative_)?prompts?|messages|(?:reasoning_)?content|)"
      R"((?:input_|output_|prompt_|generated_|decoded_)?text|(?:prompt|output|new|all)_token_ids|)"
      R"((?:origin_)?(?:input|output)_ids|query|documents)(?:\\*["'])? *[=:] *|(?:inputs?|instructions|arguments)\\*["']: *|)"
      R"(--(?:system-)?prompt[= ] *))");
  static const auto& shapes = *new std::array{
      Pattern(R"((?im)^ *prompt(?:: +|=)(?P<it>[^\s"'\[{].*))"),
      // llama.cpp's -p. Other programs use -p for a port or a folder, but those have no space in them.
      Pattern(R"re( -p +(?:"(?P<it>[^"\n$]* [^"\n]*)"|'(?P<other>[^'\n]* [^'\n]*)'))re"),
      // A prompt to which a chat template has been applied.
      Pattern(R"((?:<\|im_start\|>user|<\|start_header_id\|>user|<start_of_turn>user|<｜User｜>)\s*(?P<it>.+))"),
  };
  std::vector<Sensitive> found;
  for (std::optional<Match> match = named.Find(text); match; match = named.Find(text, match->end)) {
    const AssignedValue value = ValueAtStartOf(text.substr(match->end));
    if (value.form == AssignedValue::Form::kBare || value.text.empty()) continue;
    found.push_back(Sensitive::At(Sensitive::Kind::kPrompt, text, value.text));
    match->end = found.back().end;
  }
  for (const Pattern& pattern : shapes) {
    for (std::optional<Match> match = pattern.Find(text); match; match = pattern.Find(text, match->end)) {
      found.push_back(Sensitive::At(Sensitive::Kind::kPrompt, text, match->groups.front().text));
    }
  }
  return found;
}

}  // namespace inferdiag::core
