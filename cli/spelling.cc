#include "spelling.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "command_names.h"

namespace inferdiag::cli {
namespace {

// The library has this function too, but the program may use only the library's public headers.
size_t EditsBetween(std::string_view one, std::string_view other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t edits = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == other[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], edits);
    }
  }
  return row.back();
}

// Returns the word closest to `typed`, or an empty string if none is close.
std::string NearestTo(std::string_view typed, const std::vector<std::string>& words) {
  const auto distance = [&](const std::string& word) {
    return word.starts_with(typed) ? 1 : EditsBetween(typed, word);
  };
  const auto nearest = std::ranges::min_element(words, {}, distance);
  return nearest != words.end() && distance(*nearest) <= std::max<size_t>(2, nearest->size() / 3) ? *nearest : "";
}

}  // namespace

std::string MistypedWordIn(const CLI::App& program) {
  const CLI::App* command = &program;
  while (command->remaining().empty() && !command->get_subcommands().empty()) command = command->get_subcommands()[0];
  if (command->remaining().empty()) return "";
  const std::string word = command->remaining().front();
  const bool is_option = word.starts_with('-');
  const std::string typed = is_option ? word.substr(0, word.find('=')) : word;
  const std::vector<std::string> known = is_option ? FlagsOf(*command) : CommandsOf(*command);
  if (known.empty()) return "";
  const std::string meant = NearestTo(typed, known);
  return "there is no " + std::string(is_option ? "option" : "command") + " `" + typed + "`" +
         (meant.empty() ? "" : "; did you mean `" + meant + "`?");
}

}  // namespace inferdiag::cli
