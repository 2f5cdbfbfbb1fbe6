#include "render/terminal/report_text.h"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include "base/formatted.h"
#include "base/lists.h"
#include "render/phrases.h"
#include "render/terminal/page.h"

namespace inferdiag::core {
namespace {

// How many of each list fit on a screen.
constexpr size_t kMostQuotes = 4;
constexpr size_t kMostCodes = 3;
constexpr size_t kMostRanks = 8;
constexpr size_t kMostConsequences = 6;
constexpr size_t kMostExperiments = 4;
constexpr size_t kMostOthers = 2;
constexpr size_t kMostNotes = 3;
constexpr size_t kMostDifferences = 4;
constexpr size_t kMostNodes = 3;
constexpr size_t kEffectBytes = 72;
constexpr size_t kProgressBytes = 44;

size_t MarginOf(const Report& report) {
  size_t margin = 2;
  if (!report.root_cause) return margin;
  for (const Evidence& evidence : report.root_cause->evidence) {
    margin = std::max(margin, std::to_string(evidence.place.line.value_or(0)).size());
  }
  return margin;
}

// A front end beside its one engine core is no news.
bool SpansRanksOrNodes(const std::vector<Process>& processes) {
  std::set<std::tuple<std::string, std::string, std::string>> places;
  std::set<int64_t> ranks;
  for (const Process& process : processes) {
    if (process.part == Process::Part::kUnaffected) continue;
    if (process.process_id.rank) ranks.insert(*process.process_id.rank);
    places.emplace(process.process_id.host, process.process_id.container, process.moments.front().evidence.place.file);
  }
  return ranks.size() > 1 || places.size() > 1;
}

class ReportText {
 public:
  ReportText(const Report& report, TerminalOptions options)
      : report_(report), page_(report.language, options, MarginOf(report)) {}

  std::string Write() && {
    if (report_.root_cause) {
      WriteRootCause(*report_.root_cause);
    } else {
      WriteNoFailure();
    }
    WriteList(phrases::kDiffers, report_.differences, kMostDifferences, &ReportText::DifferenceLine);
    WriteList(phrases::kOtherFailure, report_.other_failures, kMostOthers, &ReportText::Summary);
    WriteList(phrases::kNote, notes_, kMostNotes, &ReportText::Summary);
    if (const std::string setup = page_.SetupLine(report_.facts); !setup.empty()) page_.Remark(phrases::kSetup, setup);
    if (report_.ranking) WriteRanking(*report_.ranking);
    page_.Closing(Verdict());
    return std::move(page_).Take();
  }

  std::string Summarize() && {
    constexpr size_t kQuoteBytes = 500;
    if (!report_.root_cause) return std::move(*this).Write();
    const Finding& root = *report_.root_cause;
    page_.Headline(Formatted("error[%s]", root.id), Terminal::Style::kError,
                   Page::Shortened({.text = root.title}, kQuoteBytes));
    if (!root.evidence.empty())
      page_.Quote({root.evidence.front().place, Page::Shortened(root.evidence.front(), kQuoteBytes)});
    page_.Fixes(report_.status == Status::kDiagnosed ? phrases::kFix : phrases::kStep, root.fixes);
    if (!root.explanation.empty()) page_.Remark(phrases::kWhy, root.explanation);
    page_.Closing(Verdict());
    return std::move(page_).Take();
  }

 private:
  void WriteRootCause(const Finding& root) {
    page_.Headline(Formatted("error[%s]", root.id), Terminal::Style::kError, root.title);
    WriteEvidence(root);
    if (!root.explanation.empty()) page_.Remark(phrases::kWhy, root.explanation);
    WriteList(phrases::kCode, root.codes, kMostCodes, &ReportText::CodeLine);
    if (root.known_issue) page_.Remark(phrases::kKnownIssue, IssueLine(*root.known_issue));
    if (SpansRanksOrNodes(report_.processes) || BlamesSilence()) WriteProcesses();
    if (report_.hang) WriteHang(*report_.hang);
    WriteList(phrases::kFollowed, report_.consequences, kMostConsequences, &ReportText::EffectLine);
    page_.Fixes(report_.status == Status::kDiagnosed ? phrases::kFix : phrases::kStep, root.fixes);
    page_.Command(phrases::kCommand, report_.suggested_command);
    if (!root.experiments.empty()) page_.Remark(phrases::kExperiment, page_.Say(phrases::kExperimentsIntro));
    WriteList({}, root.experiments, kMostExperiments, &ReportText::ExperimentLine);
    for (const std::string& remedy : root.ruled_out) page_.Remark(phrases::kRuledOut, remedy);
  }

  void WriteRanking(const std::vector<RankedCandidate>& ranking) {
    page_.Headline(page_.Say({"ranking", "排序"}), Terminal::Style::kStrong,
                   page_.Say(ranking.empty() ? Phrase{"no error was a candidate", "没有候选错误"}
                                             : Phrase{"the candidates for the root cause, best first",
                                                      "根因的候选错误，按可能性从高到低排列"}));
    int number = 0;
    for (const RankedCandidate& it : ranking) {
      page_.Remark(std::to_string(++number), it.id + ": " + it.reason);
      page_.Remark("", page_.Join({Where(it.evidence.place), Who(it.process_id)}, phrases::kComma) + ": " +
                           Page::Shortened(it.evidence, kEffectBytes));
      page_.Remark("", "priority: " + it.priority + "; disposition: " + it.disposition);
      for (const std::string& other : it.other_rules) page_.Remark("", other);
    }
  }

  void WriteNoFailure() {
    // A warning about the input, such as that it holds no log, comes before any word that all is well.
    if (notes_.empty() || notes_.front().severity != Severity::kWarning || !notes_.front().evidence.empty()) {
      return page_.Headline("ok", Terminal::Style::kGood, page_.Say(phrases::kNoFailure));
    }
    const Finding& warning = notes_.front();
    notes_ = notes_.subspan(1);
    page_.Headline(Formatted("warning[%s]", warning.id), Terminal::Style::kWarning, warning.title);
    page_.Remark(phrases::kWhy, warning.explanation);
    page_.Fixes(phrases::kStep, warning.fixes);
  }

  void WriteEvidence(const Finding& root) {
    if (root.evidence.empty()) return;
    const Place& place = root.evidence.front().place;
    const std::string who = BlamesSilence() ? "" : Who(root.process_id);
    const std::string about =
        page_.Join({who.empty() ? "" : page_.Say(root.count > 1 ? phrases::kFirstIn : phrases::kFrom, who),
                    PhaseOf(root.phase), root.count > 1 ? page_.Say(phrases::kTimes, root.count) : ""},
                   phrases::kSemicolon);
    std::string where = place.line ? page_.Say(phrases::kLine, *place.line) : "";
    if (place.line && !place.file.empty()) where = Formatted("%s:%d", place.file, *place.line);
    if (!where.empty() && !about.empty()) where += " (" + about + ")";
    if (!where.empty() || !about.empty()) page_.Pointer(where.empty() ? about : where);

    std::vector<Evidence> quotes = root.evidence;
    // The last line of a peer that fell silent has a row of its own.
    if (BlamesSilence())
      std::erase_if(quotes, [&](const Evidence& quote) {
        return quote.place.file != place.file || (!quote.place.line && place.line);
      });
    quotes.resize(std::min(quotes.size(), kMostQuotes));
    for (Evidence& quote : std::span(quotes).subspan(1)) quote.match_begin = quote.match_end = 0;
    std::ranges::stable_sort(quotes, {}, [](const Evidence& quote) { return quote.place.line; });
    page_.Rule();
    for (const Evidence& quote : quotes) page_.Quote(quote);
    page_.Rule();
  }

  bool BlamesSilence() const {
    return !report_.processes.empty() && report_.processes.front().part == Process::Part::kFellSilent;
  }

  void WriteProcesses() {
    const auto playing = [&](Process::Part part) {
      std::vector<Process> processes = report_.processes;
      std::erase_if(processes, [&](const Process& process) { return process.part != part; });
      return processes;
    };
    for (const Process& process : playing(Process::Part::kFailedFirst)) {
      const std::string who = Who(process.process_id);
      page_.Remark(phrases::kFailedFirst, who.empty() ? ShortNameOf(process, report_.language) : who);
    }
    WriteList(phrases::kFellSilent, playing(Process::Part::kFellSilent), kMostOthers, &ReportText::SilenceLine);
    for (const auto& [part, label] : {std::pair(Process::Part::kFailed, phrases::kFailedToo),
                                      std::pair(Process::Part::kLostPeer, phrases::kLostPeer)}) {
      std::vector<std::string> names;
      for (const Process& process : playing(part)) AddOnce(ShortNameOf(process, report_.language), names);
      if (!names.empty()) page_.Remark(label, FirstFew(names, kMostRanks));
    }
  }

  void WriteHang(const Hang& hang) {
    const std::string length = hang.seconds ? page_.Say(phrases::kSeconds, *hang.seconds) : "";
    const std::string summary = page_.Join({length, PhaseOf(hang.phase)}, phrases::kComma);
    if (!summary.empty()) page_.Remark(phrases::kHang, summary);
    if (!BlamesSilence()) WriteList(phrases::kLastProgress, hang.last_progress, kMostRanks, &ReportText::ProgressLine);
  }

  // One item a line, with the label on the first.
  template <typename Items, typename Describe>
  void WriteList(const Phrase& label, const Items& items, size_t most, Describe describe) {
    // "And 1 more" would take the line that the item needs.
    const size_t shown = items.size() <= most + 1 ? items.size() : most;
    for (size_t index = 0; index < shown; ++index) {
      page_.Remark(index == 0 ? label : Phrase{}, (this->*describe)(items[index]));
    }
    if (shown < items.size()) page_.Remark(Phrase{}, page_.Say(phrases::kMore, std::ssize(items) - shown));
  }

  std::string Where(const Place& place) const {
    if (!place.line) return "";
    const bool same_file = report_.root_cause && !report_.root_cause->evidence.empty() &&
                           report_.root_cause->evidence.front().place.file == place.file;
    if (same_file || place.file.empty()) return page_.Say(phrases::kLine, *place.line);
    return Formatted("%s:%d", place.file, *place.line);
  }

  std::string Who(const ProcessId& process_id) const {
    return page_.Join({process_id.ProcessLabel(),
                       process_id.rank && process_id.process.find("rank") == std::string::npos
                           ? page_.Say(phrases::kRank, *process_id.rank)
                           : "",
                       process_id.device ? page_.Say(phrases::kDevice, *process_id.device) : "",
                       process_id.container.empty() ? "" : page_.Say(phrases::kContainer, process_id.container),
                       process_id.host.empty() ? "" : page_.Say(phrases::kHost, process_id.host)},
                      phrases::kComma);
  }

  std::string PhaseOf(Phase phase) const {
    return std::string(page_.Say(phrases::kPhases.at(static_cast<size_t>(phase))));
  }

  std::string Summary(const Finding& finding) const {
    if (finding.evidence.empty()) return finding.title;
    const std::string about = page_.Join(
        {Where(finding.evidence.front().place), finding.count > 1 ? page_.Say(phrases::kTimes, finding.count) : ""},
        phrases::kComma);
    return about.empty() ? finding.title : Formatted("%s (%s)", finding.title, about);
  }

  // In the log's own words, so that the reader knows which alarming lines to pass over.
  std::string EffectLine(const Finding& finding) const {
    if (finding.evidence.empty()) return finding.title;
    const Evidence& evidence = finding.evidence.front();
    const std::string times = finding.count > 1 ? " (" + page_.Say(phrases::kTimes, finding.count) + ")" : "";
    return page_.Join({Where(evidence.place), Page::Shortened(evidence, kEffectBytes)}, {": ", "："}) + times;
  }

  std::string CodeLine(const DecodedCode& code) const {
    return page_.Join({code.code, code.name}, {" ", " "}) + ": " + code.meaning;
  }

  std::string ExperimentLine(const Fix& experiment) const { return page_.Join({"-", experiment.text}, {" ", " "}); }

  std::string IssueLine(const KnownIssue& issue) const {
    const std::string fixed =
        issue.fixed.empty() ? "" : page_.Say(phrases::kFixedIn, issue.package + " " + issue.fixed);
    return page_.Join({fixed, issue.url}, phrases::kSemicolon);
  }

  std::string ProgressLine(const Hang::Progress& progress) const {
    const std::string about = page_.Join(
        {progress.process_id.ProcessLabel().empty() ? Who(progress.process_id) : progress.process_id.ProcessLabel(),
         progress.time, Where(progress.evidence.place)},
        phrases::kComma);
    return Formatted("%s: %s", about, Page::Shortened(progress.evidence, kProgressBytes));
  }

  std::string SilenceLine(const Process& process) const {
    const Process::Moment& last = process.moments.back();
    if (!last.evidence.place.line) return last.evidence.text;
    const std::string when = page_.Join({Where(last.evidence.place), last.time}, phrases::kComma);
    const std::string about =
        page_.Join({Who(process.process_id), page_.Say(phrases::kLastLineAt, when)}, phrases::kSemicolon);
    return Formatted("%s: %s", about, Page::Shortened(last.evidence, kEffectBytes));
  }

  std::string DifferenceLine(const Difference& difference) const {
    std::vector<std::string> sides;
    for (const Difference::Side& side : difference.sides) {
      const std::string value = side.value.value_or(std::string(page_.Say(phrases::kNotSet)));
      sides.push_back(phrases::Filled(page_.Say(phrases::kOnHost), {value, FirstFew(side.nodes, kMostNodes)}));
    }
    const std::string name =
        difference.name.substr(difference.name.starts_with("env.") ? difference.name.find('.') + 1 : 0);
    return Formatted("%s: %s", name, FirstFew(sides, kMostNodes, phrases::kSemicolon));
  }

  std::string FirstFew(std::vector<std::string> names, size_t most, const Phrase& separator = phrases::kComma) const {
    if (names.size() > most + 1) {
      names[most] = page_.Say(phrases::kOthers, static_cast<int64_t>(names.size() - most));
      names.resize(most + 1);
    }
    return page_.Join(names, separator);
  }

  std::string Verdict() const {
    const auto say = [&](const auto& table, auto value) {
      return std::string(page_.Say(table.at(static_cast<size_t>(value))));
    };
    std::vector<std::string> parts = {say(phrases::kStatuses, report_.status),
                                      say(phrases::kOutcomes, report_.outcome)};
    if (const std::optional<Finding>& root = report_.root_cause) {
      if (report_.status == Status::kDiagnosed) parts[0] += " (" + say(phrases::kConfidences, root->confidence) + ")";
      if (root->restart_helps) {
        parts.emplace_back(page_.Say(*root->restart_helps ? phrases::kRestartHelps : phrases::kRestartIsFutile));
      }
      parts.push_back(page_.Say(phrases::kSeeAlso, root->id));
    }
    return page_.Join(parts, phrases::kSemicolon);
  }

  const Report& report_;
  std::span<const Finding> notes_ = report_.notes;
  Page page_;
};

}  // namespace

std::string ShortNameOf(const Process& process, Language language) {
  const ProcessId& process_id = process.process_id;
  const std::string& node = process_id.host.empty() ? process_id.container : process_id.host;
  const std::string name = process_id.rank
                               ? phrases::Filled(phrases::kRank.In(language), {std::to_string(*process_id.rank)})
                               : process_id.ProcessLabel();
  if (!name.empty()) return node.empty() ? name : phrases::Filled(phrases::kOnHost.In(language), {name, node});
  return node.empty() ? process.moments.front().evidence.place.file : node;
}

std::string ToText(const Report& report, TerminalOptions options) { return ReportText(report, options).Write(); }

std::string ToSummary(const Report& report) { return ReportText(report, {.width = 1000}).Summarize(); }

}  // namespace inferdiag::core
