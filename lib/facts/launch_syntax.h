#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// Flags are named with underscores and no dashes. True, False and None are in lower case.
struct Assignment {
  std::string name;
  std::string value;
};

// Reads the arguments of a command that may go on over several lines, as a shell, a compose file or a manifest has it.
class FlagReader {
 public:
  // A word before the first flag comes back under the name "model".
  std::vector<Assignment> Read(std::string_view line);
  // Gives the last flag, if that was still waiting for a value.
  std::vector<Assignment> Finish();

  bool GoesOnWith(std::string_view next_line) const;

 private:
  void Take(std::string_view word, std::vector<Assignment>& found);

  std::string flag_;
  bool first_word_ = true;
  bool escaped_line_end_ = false;
  bool ended_ = false;
};

// The top-level pairs of `a=1, b='x'` or `'a': 1, 'b': {...}`, up to a closing bracket that was not opened.
std::vector<Assignment> ReadPrintedSettings(std::string_view text);

// "--flag", "--flag value" or "NAME=value".
Assignment ReadOneSetting(std::string_view text);

}  // namespace inferdiag::core
