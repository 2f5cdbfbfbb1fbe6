#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// One word of a command.
struct Word {
  std::string text;     // As the program gets it. What is unresolved stands as it was written.
  std::string written;  // As a shell would have to be given it.
  bool resolved = true;
  int64_t line = 0;  // Zero if it is from no file.
};

// For a word that has been through a shell already, or never will. A plain $NAME in it is taken as unresolved.
Word WordOf(std::string_view text, int64_t line = 0);
std::vector<Word> WordsOf(const std::vector<std::string>& texts, int64_t line = 0);

// As ShellWord(), but with a leading ~/ left for the shell to expand.
std::string WrittenPath(std::string_view text);

// A flag with its value, a variable, or a word that is neither and has no name.
struct Option {
  std::string name;
  Word value;
  std::string written;  // The whole of it.
};

// Of NAME=value; zero for any other text.
size_t LengthOfAssignedName(std::string_view text);
Option VariableOf(const Word& assignment);

}  // namespace inferdiag::core
