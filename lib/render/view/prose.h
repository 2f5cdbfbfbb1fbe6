#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core::render {

// One line of a view, as runs of words, code and links. The runs hold unescaped text: each back end escapes it.
class Prose {
 public:
  struct Run {
    // Pages show both kCode and kQuote as code. The terminal puts backticks around kCode only.
    enum class Kind { kWords, kCode, kQuote, kLink };

    Kind kind = Kind::kWords;
    std::string text;
  };

  Prose() = default;
  // Text as rules write it: a part between backticks is code.
  static Prose Words(std::string_view text);
  static Prose Code(std::string_view text);
  // Text from the user's input, such as a log line or a file name.
  static Prose Quote(std::string_view text);
  // Only a plain http or https URL becomes a link. Any other text becomes a quote.
  static Prose Link(std::string_view url);

  // Leaves out the separator if either side is empty.
  Prose& Append(const Prose& more, std::string_view separator = "");

  bool empty() const { return runs_.empty(); }
  const std::vector<Run>& runs() const { return runs_; }

 private:
  Prose& Add(Run::Kind kind, std::string_view text);

  std::vector<Run> runs_;  // No run is empty, and two runs of words are never next to each other.
};

}  // namespace inferdiag::core::render
