// A log, in any encoding.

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
  Require(report.root_cause().has_value() == (report.status() != "no_failure"), "every failure has a root cause");
  RequireSound(report);
  Require(Scanner().Feed(input.substr(0, cut)).Feed(input.substr(cut)).Finish(language).ToJson() == report.ToJson(),
          "where a chunk ends changes nothing");
}

}  // namespace inferdiag::fuzz
