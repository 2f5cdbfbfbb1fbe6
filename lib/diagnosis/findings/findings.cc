#include "diagnosis/findings/findings.h"

#include <algorithm>
#include <array>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/lists.h"
#include "diagnosis/findings/adviser.h"
#include "redact/engine_words.h"
#include "rules/advice.h"
#include "rules/normalize_message.h"

namespace inferdiag::core {
namespace {

constexpr size_t kTitleBytes = 160;

std::string Brief(std::string_view text) {
  return text.size() <= kTitleBytes ? std::string(text) : std::string(Head(text, kTitleBytes)) + "...";
}

// "AssertionError" alone says nothing, but the line after it does.
bool HeadlineNeedsNextLine(const Event& event) {
  const std::string& headline = event.headline().text;
  return event.lines.size() > 1 && (headline.ends_with(':') || headline.find(' ') == std::string::npos);
}

// Calls `take(line, match)` for the first line that each of the rule's details matches.
template <typename Take>
void ForEachDetail(const Candidate& candidate, Take take) {
  for (const Pattern& detail : candidate.rule->details) {
    for (const EventLine& line : candidate.event().lines) {
      if (const std::optional<Match> match = detail.Find(line.text)) {
        take(line, *match);
        break;
      }
    }
  }
}

std::vector<Evidence> AllEvidence(const Candidate& candidate) {
  const Event& event = candidate.event();
  const std::string& file = candidate.run_context->source->name;
  std::vector<Evidence> evidence;
  if (const Hit* hit = candidate.hit) {
    const EventLine line = hit->on_frame ? EventLine{event.frames[hit->index].line, event.frames[hit->index].text}
                                         : event.lines[hit->index];
    evidence.push_back(EvidenceOf(file, line, hit->begin, hit->end));
    if (candidate.rule->IsSymptom() && !hit->on_frame) return evidence;
  }
  const auto add = [&](const EventLine& line) {
    const auto quotes_it = [&](const Evidence& held) { return held.place.line.value_or(0) == line.number; };
    if (std::ranges::none_of(evidence, quotes_it)) evidence.push_back(EvidenceOf(file, line));
  };
  add(event.headline());
  if (HeadlineNeedsNextLine(event) || event.kind == Event::Kind::kUnfinishedTraceback) {
    add(event.lines[std::min<size_t>(1, event.lines.size() - 1)]);
  }
  ForEachDetail(candidate, [&](const EventLine& line, const Match& /*match*/) { add(line); });
  // The warning that a rule ties its error to.
  const ContextMatches& context_matches = candidate.run_context->run->context_matches();
  for (const Test& test : candidate.rule->condition.when) {
    if (test.subject != Test::Subject::kEarlier) continue;
    for (const Pattern& pattern : test.patterns) {
      const auto found = context_matches.find(pattern.source());
      if (found != context_matches.end() && found->second.first < event.position) add(found->second.line);
    }
  }
  return evidence;
}

// A title or a fix may quote another line than the one that matched. That line then is evidence too, which also lets
// masking see whose words those are.
void AddQuotedLines(const Candidate& candidate, Finding& finding) {
  constexpr size_t kShortestQuote = 12;
  const auto is_quoted = [&](std::string_view text) {
    const auto has_it = [&](const std::string& sentence) {
      return sentence.find(text.substr(0, 2 * kShortestQuote)) != std::string::npos;
    };
    return text.size() >= kShortestQuote && text.find(' ') != std::string_view::npos &&
           std::ranges::none_of(finding.evidence, has_it, &Evidence::text) &&
           (has_it(finding.title) || has_it(finding.explanation) ||
            std::ranges::any_of(finding.fixes, has_it, &Fix::text));
  };
  const std::string& file = candidate.run_context->source->name;
  if (const std::vector<EventLine>& lines = candidate.event().lines; lines.size() > 1 && is_quoted(lines[1].text)) {
    finding.evidence.push_back(EvidenceOf(file, lines[1]));
  }
  for (const auto& [pattern, context_match] : candidate.run_context->run->context_matches()) {
    if (std::ranges::any_of(context_match.captures, [&](const auto& capture) { return is_quoted(capture.second); })) {
      finding.evidence.push_back(EvidenceOf(file, context_match.line));
    }
  }
}

std::vector<std::string> PhrasesOf(const Rule& rule, const std::vector<Evidence>& evidence) {
  std::vector<std::string> phrases;
  for (const std::vector<Pattern>* patterns : {&rule.patterns, &rule.details}) {
    for (const Pattern& pattern : *patterns) {
      for (std::string& phrase : PhrasesInPattern(pattern.source())) {
        const auto has_it = [&](const Evidence& it) { return Lower(it.text).find(Lower(phrase)) != std::string::npos; };
        if (std::ranges::any_of(evidence, has_it)) AddOnce(ValidUtf8(phrase), phrases);
      }
    }
  }
  return phrases;
}

std::vector<DecodedCode> CodesIn(const Event& event, const std::vector<CodeTable>& tables, Language language) {
  std::vector<DecodedCode> codes;
  for (const EventLine& line : event.lines) {
    for (const CodeTable& table : tables) {
      for (const Pattern& pattern : table.patterns) {
        const std::optional<Match> match = pattern.Find(line.text);
        if (!match) continue;
        for (const CodeTable::Entry* entry : table.Decode((*match)["code"])) {
          const auto same = [&](const DecodedCode& held) { return held.table == table.id && held.code == entry->code; };
          if (std::ranges::none_of(codes, same)) {
            codes.push_back({table.id, entry->code, entry->name, entry->meaning.In(language)});
          }
        }
      }
    }
  }
  return codes;
}

std::string ErrorOf(const Candidate& candidate) {
  const Event& event = candidate.event();
  const size_t index = candidate.hit == nullptr || candidate.hit->on_frame ? 0 : candidate.hit->index;
  std::string error = event.lines[index].text;
  // As in the evidence, which keeps the part with the match.
  if (candidate.hit != nullptr && !candidate.hit->on_frame && candidate.hit->end > limits::kEvidenceBytes)
    error.erase(0, Head(error, candidate.hit->begin).size());
  if (index == 0 && HeadlineNeedsNextLine(event)) error += (error.ends_with(':') ? " " : ": ") + event.lines[1].text;
  return error;
}

// Captures of these names say where or to whom it happened, whatever they look like.
bool IsCircumstance(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"addr", "address", "bus", "device", "endpoint", "host", "id", "job", "node", "peer", "pod", "rank", "uid"});
  return std::ranges::count(kNames, name) > 0;
}

// What tells this failure from another that has the same rule.
std::string ParticularsOf(const Candidate& candidate, const Captures& captures) {
  const Rule& rule = *candidate.rule;
  const bool unexplained = rule.role == Role::kClassifier || rule.role == Role::kNotice;
  std::string particulars;
  const auto add = [&](const std::string& gist) { particulars.append(gist).append("\n"); };

  // The values that the title needs. Of its optional ones only the names and codes in the line that matched: a detail
  // that one print lacks must not make it another failure.
  const std::vector<std::string> required = RequiredNames(rule.title.en);
  for (const auto& [name, value] : captures) {
    const bool in_title = candidate.captures.contains(name) && value.find_first_of(" (") == std::string::npos &&
                          rule.title.en.find('{' + name + '}') != std::string::npos;
    if (name == "error" || IsCircumstance(name) || (!in_title && std::ranges::count(required, name) == 0)) continue;
    // The name says whether a number is a code.
    if (const std::string gist = NormalizeMessage(Formatted("%s %s", name, value)); gist != NormalizeMessage(name))
      add(gist);
  }
  if (unexplained || std::ranges::count(required, "error") > 0) {
    // Whole, since where the title cuts it depends on the length of its numbers.
    add(NormalizeMessage(candidate.captures.contains("error") ? captures.at("error") : ErrorOf(candidate)));
  }
  if (const std::vector<Frame>& frames = candidate.event().frames; unexplained && !frames.empty()) {
    const std::string_view frame = frames.back().text;
    const std::string_view place = frame.substr(0, frame.find(' ', frame.find(':')));
    const std::string_view source = frame.substr(place.size());
    add(NormalizeMessage(place.substr(place.find_last_of("/\\", frame.find(".py:")) + 1)));
    // With no message, even a figure or an operator in the statement tells two apart.
    add(HeadlineNeedsNextLine(candidate.event()) ? std::string(source) : NormalizeMessage(source));
  }
  return particulars;
}

}  // namespace

Evidence EvidenceOf(const std::string& file, const EventLine& line, size_t match_begin, size_t match_end) {
  // Of a very long line, keep the part with the match.
  std::string_view text = line.text;
  const size_t skipped = match_end > limits::kEvidenceBytes ? Head(text, match_begin).size() : 0;
  text = Head(text.substr(skipped), limits::kEvidenceBytes);
  const std::string_view to_end = Head(text, match_end - skipped);
  const std::string_view to_begin = Head(to_end, match_begin - skipped);

  Evidence evidence{.place = line.number == 0 ? Place{} : Place{ValidUtf8(file), line.number},
                    .text = ValidUtf8(to_begin)};
  evidence.match_begin = evidence.text.size();
  evidence.text += ValidUtf8(to_end.substr(to_begin.size()));
  evidence.match_end = evidence.text.size();
  evidence.text += ValidUtf8(text.substr(to_end.size()));
  return evidence;
}

ProcessId Presentable(ProcessId process_id) {
  for (std::string* name : {&process_id.host, &process_id.container, &process_id.process}) *name = ValidUtf8(*name);
  return process_id;
}

Captures CapturesOf(const Candidate& candidate) {
  const Event& event = candidate.event();
  Captures captures = candidate.captures;
  ForEachDetail(candidate, [&](const EventLine& /*line*/, const Match& match) { match.AddTo(captures); });

  captures.emplace("error", Brief(ErrorOf(candidate)));
  if (!event.frames.empty()) {
    const std::string& frame = event.frames.back().text;
    std::string_view place = std::string_view(frame).substr(0, frame.find(' ', frame.find(':')));
    constexpr std::string_view kInstalled = "-packages/";
    if (const size_t at = place.rfind(kInstalled); at != std::string_view::npos)
      place.remove_prefix(at + kInstalled.size());
    captures.emplace("raised_in", place);
  }
  return captures;
}

Finding FindingWriter::Write(const Candidate& candidate, Severity severity) const {
  const Rule& rule = *candidate.rule;
  const Captures captures = CapturesOf(candidate);
  const Adviser adviser(rules_, language_, candidate.situation(), captures);

  ProcessId process_id = candidate.run_context->run->ProcessIdOf(candidate.event());
  ProcessId captured;
  for (const auto& [name, value] : captures) {
    if (name == "device" || name == "rank" || name == "host" || name == "pid") captured.Set(name, value);
  }
  process_id.CompleteFrom(captured);

  Finding finding{.id = rule.id,
                  .category = rule.category,
                  .severity = severity,
                  .confidence = rule.confidence,
                  .title = adviser.Say(rule.title),
                  .explanation = adviser.Say(rule.explanation),
                  .count = candidate.error_group->count,
                  .process_id = Presentable(process_id),
                  .phase = candidate.phase,
                  .restart_helps = rule.restart_helps,
                  .fingerprint = Fingerprint(rule.id, ParticularsOf(candidate, captures)),
                  .evidence = AllEvidence(candidate),
                  .known_issue = rule.known_issue,
                  .fixes = adviser.Fixes(rule.fixes),
                  .sources = rule.sources};
  for (Fix& remedy : adviser.Fixes(rule.ruled_out)) finding.ruled_out.push_back(std::move(remedy.text));
  AddQuotedLines(candidate, finding);
  if (!rule.is_built_in) finding.rule_phrases = PhrasesOf(rule, finding.evidence);
  if (severity != Severity::kError) return finding;

  finding.codes = CodesIn(candidate.event(), rules_.code_tables(), language_);
  const bool has_cure = rule.known_issue && !rule.known_issue->fixed.empty();
  if ((rule.category == Category::kDeviceFault || rule.category == Category::kEngineBug) && !has_cure &&
      !rule.hardware) {
    finding.experiments = adviser.Experiments(finding.fixes);
  }
  if (const std::optional<KnownIssue>& issue = rule.known_issue) {
    if (std::optional<Fix> upgrade = adviser.UpgradeFor(*issue)) finding.fixes.insert(finding.fixes.begin(), *upgrade);
    if (!adviser.KnowsReleaseOf(issue->package)) finding.confidence = std::max(finding.confidence, Confidence::kLikely);
  }
  // The rule vouches for what the line means, not for the line's being why the engine failed.
  if (candidate.priority == Priority::kWarning) finding.confidence = Confidence::kPossible;
  if (candidate.priority == Priority::kMention) finding.confidence = std::max(finding.confidence, Confidence::kLikely);
  return finding;
}

Finding FindingWriter::WriteNotice(std::string_view id, Severity severity, Captures captures) const {
  const Rule& notice = rules_.Notice(id);
  const Event event;
  const Setup setup;
  const ContextMatches context_matches;
  const Adviser adviser(rules_, language_, {event, Phase::kUnknown, setup, context_matches}, std::move(captures));
  return {.id = notice.id,
          .severity = severity,
          .confidence = notice.confidence,
          .title = adviser.Say(notice.title),
          .explanation = adviser.Say(notice.explanation),
          .fingerprint = Fingerprint(notice.id, ""),
          .fixes = adviser.Fixes(notice.fixes)};
}

Finding FindingWriter::WriteExcused(const Candidate& candidate, std::string_view notice_id) const {
  Finding finding = Write(candidate, candidate.disposition == Disposition::kSurvived ||
                                             candidate.disposition == Disposition::kIgnoredByServer
                                         ? Severity::kWarning
                                         : Severity::kNote);
  finding.title = WriteNotice(notice_id, Severity::kNote, {{"title", finding.title}}).title;
  return finding;
}

}  // namespace inferdiag::core
