#pragma once

#include <algorithm>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "catalog/catalog.h"
#include "log/lines/normalize.h"

namespace inferdiag::core {

// What the scan finds out about one line.
struct ScannedLine {
  std::string process;
  std::string time;
  std::string level;
  std::string message;
  std::string kind_rule;
  std::vector<std::string> patterns;

  bool operator==(const ScannedLine&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const ScannedLine& it) {
    return out << Join({it.process, it.time, it.level, it.message, it.kind_rule, Join(it.patterns, "\n  ")}, "\n");
  }
};

inline std::string Describe(const ProcessId& id) {
  return Join({id.host, id.container, id.ProcessLabel(), std::to_string(id.rank.value_or(-1)),
               std::to_string(id.device.value_or(-1))},
              "|");
}

// The oracle for the scan. It runs every pattern on every line with RE2 alone: no literals, no prefilter, no joined
// patterns and no caches. It knows nothing of JSON records, or of lines that depend on each other.
class NaiveScanner {
 public:
  explicit NaiveScanner(const Catalog& catalog) : formats_(catalog.formats()), facts_(catalog.facts()) {
    for (const Prefix& prefix : formats_.prefixes()) {
      prefixes_.emplace_back(prefix.pattern.source());
      suffixes_.emplace_back(prefix.suffix ? prefix.suffix->source() : R"([^\x00-\xFF])");
    }
    for (uint32_t number = 0; number < formats_.patterns().size(); ++number) {
      patterns_.emplace_back(formats_.patterns()[number].source());
    }
  }

  // Nothing if the line is of a sort that this scanner does not know.
  std::optional<ScannedLine> Scan(std::string_view line) const {
    ScannedLine scanned;
    ProcessId id;
    std::string text = NormalizeText(line);
    bool after_header = false;
    for (size_t count = 0; count < limits::kPrefixesPerLine; ++count) {
      const auto matches = [&](size_t at) {
        const bool is_allowed = !after_header || formats_.prefixes()[at].kind != Prefix::Kind::kTag;
        return is_allowed && prefixes_[at].OccursIn(text);
      };
      size_t at = 0;
      while (at < prefixes_.size() && !matches(at)) ++at;
      if (at == prefixes_.size()) break;
      const Prefix& prefix = formats_.prefixes()[at];
      const Match match = *prefixes_[at].Find(text);
      if (!prefix.json_fields.empty() || prefix.kind == Prefix::Kind::kProgress || !match["partial"].empty())
        return std::nullopt;

      std::string_view rest =
          std::string_view(text).substr(match["rest"].empty() ? match.end : match["rest"].data() - text.data());
      const Match suffix = suffixes_[at].Find(rest).value_or(Match{rest.size()});
      if (!match["process"].empty()) id.pid.reset();
      for (const Match* part : {&match, &suffix}) {
        for (const auto& [name, value] : part->groups) {
          id.Set(name, value);
          if (name == "time") scanned.time = value;
          if (name == "level") scanned.level = LevelOf(value);
        }
      }
      after_header = after_header || prefix.kind == Prefix::Kind::kHeader;
      text = std::string(rest.substr(0, suffix.begin));
    }
    scanned.process = Describe(id);
    scanned.message = Trim(text);
    MatchMessage(scanned);
    return scanned;
  }

 private:
  static std::string LevelOf(std::string_view printed) {
    const std::string name = Lower(printed);
    const NameMap<std::string> levels = {{"t", "debug"}, {"d", "debug"}, {"i", "info"}, {"w", "warning"},
                                         {"e", "error"}, {"c", "fatal"}, {"f", "fatal"}};
    return name == "event" ? "info" : levels.at(name.substr(0, 1));
  }

  // Only the first line kind and the first milestone count, and beside a quote only line kinds and quotes do.
  void MatchMessage(ScannedLine& scanned) const {
    bool has_kind = false;
    bool has_quote = false;
    bool has_milestone = false;
    for (uint32_t number = 0; number < patterns_.size(); ++number) {
      if (!patterns_[number].OccursIn(scanned.message)) continue;
      if (const auto* kind = formats_.kinds().FirstIn({number})) {
        if (std::exchange(has_kind, true)) continue;
        if (!scanned.message.empty()) scanned.kind_rule = (*kind)->id;
      } else if (formats_.quotes().FirstIn({number}) != nullptr) {
        has_quote = true;
      } else if (has_quote ||
                 (facts_.milestone_patterns().FirstIn({number}) != nullptr && std::exchange(has_milestone, true))) {
        continue;
      }
      scanned.patterns.emplace_back(patterns_[number].source());
    }
  }

  const LogFormats& formats_;
  const FactRules& facts_;
  std::vector<Pattern> prefixes_;
  std::vector<Pattern> suffixes_;
  std::vector<Pattern> patterns_;
};

}  // namespace inferdiag::core
