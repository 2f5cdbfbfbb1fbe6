#include "facts/launch_syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kQuotes = "\"'";

bool IsQuote(char byte) { return kQuotes.find(byte) != std::string_view::npos; }

bool IsFlag(std::string_view word) {
  const size_t name = word.find_first_not_of('-');
  return (name == 1 || name == 2) && absl::ascii_isalpha(word[name]);
}

bool EndsCommand(std::string_view word) {
  constexpr auto kOperators = std::to_array<std::string_view>({"|", "&", ";", ">", "2>", "#"});
  return std::ranges::any_of(kOperators, [&](std::string_view start) { return word.starts_with(start); });
}

std::string Value(std::string_view text) {
  text = Trim(Trim(text), kQuotes);
  return text == "True" || text == "False" || text == "None" ? Lower(text) : std::string(text);
}

std::string FlagName(std::string_view flag) {
  std::string name(Trim(flag, "-"));
  std::ranges::replace(name, '-', '_');
  return name;
}

// The length of what comes before the first of `stops` that is outside quotes and brackets.
size_t LengthUntil(std::string_view text, std::string_view stops) {
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (depth == 0 && stops.find(byte) != std::string_view::npos) return at;
    if (IsQuote(byte) && (at == 0 || !absl::ascii_isalnum(text[at - 1]))) {
      if (const size_t close = text.find(byte, at + 1); close != std::string_view::npos) at = close;
    } else if (byte == '(' || byte == '{' || (byte == '[' && at > 0)) {
      ++depth;
    } else if (depth > 0 && (byte == ')' || byte == '}' || byte == ']')) {
      --depth;
    }
  }
  return text.size();
}

}  // namespace

std::vector<Assignment> FlagReader::Read(std::string_view line) {
  std::vector<Assignment> found;
  if (!line.empty()) escaped_line_end_ = line.ends_with('\\');
  for (line = Trim(line); !line.empty() && !ended_; line = Trim(line)) {
    const std::string_view written = line.substr(0, LengthUntil(line, " \t"));
    line.remove_prefix(written.size());
    // Remove the punctuation of a list, or of an enclosing string.
    const std::string_view word = Trim(written, "\\\"',[]`");
    ended_ = EndsCommand(word) && !IsQuote(written.front());
    if (!ended_ && !word.empty() && word != "-") Take(word, found);
    ended_ = ended_ || written.ends_with('`');
  }
  return found;
}

void FlagReader::Take(std::string_view word, std::vector<Assignment>& found) {
  const bool first = std::exchange(first_word_, false);
  if (!IsFlag(word)) {
    if (first || !flag_.empty()) found.push_back({first ? "model" : flag_, Value(word)});
    flag_.clear();
    return;
  }
  for (Assignment& waiting : Finish()) found.push_back(std::move(waiting));
  const size_t cut = word.find_first_of("= ");
  if (cut == std::string_view::npos) {
    flag_ = FlagName(word);
  } else {
    found.push_back({FlagName(word.substr(0, cut)), Value(word.substr(cut + 1))});
  }
}

std::vector<Assignment> FlagReader::Finish() {
  const std::string flag = std::exchange(flag_, {});
  if (flag.empty()) return {};
  if (flag.starts_with("no_")) return {{flag, "true"}, {flag.substr(3), "false"}};
  return {{flag, "true"}};
}

bool FlagReader::GoesOnWith(std::string_view next_line) const {
  if (ended_ || next_line.starts_with("```")) return false;
  if (escaped_line_end_ || IsFlag(Trim(next_line, "\"'["))) return true;
  // An item of a list is a flag, the value of the last flag, or the model.
  const bool item = next_line.starts_with("- ") || (!next_line.empty() && IsQuote(next_line.front()));
  return item && (first_word_ || !flag_.empty() || IsFlag(Trim(next_line.substr(1), "\"' ")));
}

std::vector<Assignment> ReadPrintedSettings(std::string_view text) {
  std::vector<Assignment> found;
  while (!text.empty()) {
    const size_t length = LengthUntil(text, ",)}");
    const std::string_view pair = text.substr(0, length);
    if (const size_t cut = pair.find_first_of("=:"); cut != std::string_view::npos) {
      const std::string_view name = Trim(pair.substr(0, cut), " \"'");
      if (name.find(' ') == std::string_view::npos) found.push_back({std::string(name), Value(pair.substr(cut + 1))});
    }
    if (length == text.size() || text[length] != ',') break;
    text.remove_prefix(length + 1);
  }
  return found;
}

Assignment ReadOneSetting(std::string_view text) {
  FlagReader reader;
  std::vector<Assignment> found = IsFlag(text) ? reader.Read(text) : ReadPrintedSettings(text);
  if (found.empty()) found = reader.Finish();
  return found.empty() ? Assignment{std::string(text), "true"} : found.back();
}

}  // namespace inferdiag::core
