#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core::sharing {

// A line of a document. Its runs hold text as it is, and it is for a format to escape them.
class Prose {
 public:
  struct Run {
    enum class Kind { kWords, kCode, kLink };

    Kind kind = Kind::kWords;
    std::string text;
  };

  Prose() = default;
  // As rules are worded: what is between backticks is code.
  static Prose Words(std::string_view text);
  static Prose Code(std::string_view text);
  // Code, unless it is a plain http or https URL.
  static Prose Link(std::string_view url);

  // Leaves out the separator if either side is empty.
  Prose& Append(const Prose& more, std::string_view separator = "");

  bool empty() const { return runs_.empty(); }
  const std::vector<Run>& runs() const { return runs_; }

 private:
  Prose& Add(Run::Kind kind, std::string_view text);

  std::vector<Run> runs_;  // None is empty, and words never follow words.
};

}  // namespace inferdiag::core::sharing
