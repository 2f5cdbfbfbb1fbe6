#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"
#include "log/json/member_names.h"
#include "log/parse/forms.h"
#include "match/pattern_list.h"

namespace inferdiag::core {

// Something that is printed before a message. docs/logs.md describes the fields of these entries.
struct Prefix {
  enum class Kind {
    kTransport,   // Added to every line by whatever carried or kept the log.
    kProcess,     // Added to every line of one process.
    kTag,         // Likewise, but too plain a form to be trusted after a header.
    kHeader,      // A logger's, which may be on a message's first line only.
    kProgress,    // A progress bar that some other output ran into.
    kDecoration,  // Says nothing about where the line is from.
  };

  std::string id;
  Kind kind;
  Pattern pattern;
  std::optional<Pattern> suffix;
  MemberNames json_fields;  // If the line is a JSON object: what each of its members holds.

  // Whether only a program would write it.
  bool Tags() const { return kind == Kind::kHeader || kind == Kind::kProcess; }
};

constexpr auto NamesOf(Prefix::Kind /*unused*/) {
  return EnumNames("transport", "process", "tag", "header", "progress", "decoration");
}

// A progress bar with nothing after it is no prefix.
inline bool IsMessage(const Peeling& peeling, std::string_view text) {
  return peeling.prefix->kind == Prefix::Kind::kProgress && Trim(text.substr(peeling.size)).empty();
}

// Finds the first prefix that a text begins with. Immutable.
class Prefixes {
 public:
  explicit Prefixes(std::vector<Prefix> prefixes);

  // Those of all the prefixes.
  const MemberNames& json_fields() const { return json_fields_; }

  // Null if there is none.
  const Peeling* Peel(std::string_view text, bool after_header, Forms& forms, Reliance& reliance) const;
  // Likewise, and remembered.
  const Peeling* PeelingOf(FormedLine text, bool after_header, Forms& forms) const;

 private:
  // The first of the candidates that matches, in `glanced` if that is what a glance would find. No suffix is peeled.
  const Peeling* FirstAmong(std::span<const size_t> candidates, std::string_view text, bool after_header,
                            Peeling* glanced, Forms& forms, Reliance& reliance) const;

  std::vector<Prefix> prefixes_;
  PatternList patterns_;
  MemberNames json_fields_;
};

}  // namespace inferdiag::core
