#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "report/sensitive.h"

namespace inferdiag::core {

// Hides what is sensitive in the texts of one report. An address or a user has the same stand-in throughout, so that
// hosts can still be told apart, and every stand-in is a plain word to a shell.
class Masker {
 public:
  struct Change {
    size_t begin = 0;
    size_t end = 0;
    std::string stand_in;
  };

  // What only this text shows to be sensitive will also be hidden where another, such as a title, repeats it bare.
  void Study(std::string_view text);
  // In order, and apart.
  std::vector<Change> ChangesTo(std::string_view text);

 private:
  std::vector<Sensitive> SecretsIn(std::string_view text) const;
  std::vector<Sensitive> IdentitiesIn(std::string_view text) const;
  std::string StandIn(Sensitive::Kind kind, std::string_view hidden);

  std::vector<std::string> secrets_;
  std::vector<std::string> addresses_;
  NameMap<NameMap<size_t>> numbers_;  // By the stand-in's stem, then by what it hides.
};

// The bytes of `text` from `begin` to `end`, changed. A change that reaches outside them has its whole stand-in.
std::string Changed(std::string_view text, std::span<const Masker::Change> changes, size_t begin, size_t end);

}  // namespace inferdiag::core
