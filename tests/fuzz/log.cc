// A log, in any encoding, archive or export.

#include <functional>

#include "support.h"

namespace inferdiag::fuzz {

void Try(std::string_view input) {
  const size_t hash = std::hash<std::string_view>()(input);
  const size_t cut = hash / 2 % (input.size() + 1);
  const Language language = hash % 2 == 0 ? Language::kEnglish : Language::kChinese;

  Parser parser;
  std::string records = parser.Feed(input);
  records += parser.Finish();
  Require(records.empty() || records.ends_with("}\n"), "records are whole");

  const Report report = Diagnose(input, language);
  const bool is_failure = report.status() != "no_failure" && report.status() != "inconclusive";
  Require(report.root_cause().has_value() == is_failure, "every failure has a root cause");
  Require(report.status() != "inconclusive" || !report.notes().empty(), "an open answer gives its reason");
  RequireSound(report);
  // Pieces of a text with no line feed may be taken for lines.
  if (input.find('\n') == std::string_view::npos) return;
  Require(Scanner().Feed(input.substr(0, cut)).Feed(input.substr(cut)).Finish(language).ToJson() == report.ToJson(),
          "where a chunk ends changes nothing");
}

}  // namespace inferdiag::fuzz
