#include "diagnosis/explanation/explain_ranking.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "diagnosis/explanation/reasons.h"
#include "diagnosis/findings/evidence.h"

namespace inferdiag::core {
namespace {

constexpr size_t kMostRankedCandidates = 50;
constexpr size_t kMostOtherRules = 20;

constexpr ReasonText kWonText{"Won: {why}.", "胜出：{why}。"};
constexpr ReasonText kLostText{"Lost: {why}.", "落选：{why}。"};
constexpr ReasonText kExcusedText{"Not a failure: {why}.", "不算故障：{why}。"};
constexpr ReasonText kRejectedText{"Not a candidate: {why}.", "未成为候选：{why}。"};
constexpr ReasonText kOtherRuleText{"`{id}`: {why}.", "`{id}`：{why}。"};
constexpr ReasonText kOnlyFailureText{"this is the only failure", "这是唯一的故障"};
constexpr ReasonText kOtherLaunchText{"the report is about another launch in this file",
                                      "报告针对的是此文件中的另一次启动"};
constexpr ReasonText kOldSourceText{"the failures in this file are more than a day older than the latest failure",
                                    "此文件中的故障比最近的故障早一天以上"};
constexpr ReasonText kThisErrorText{"this error", "此错误"};
constexpr ReasonText kOtherErrorText{"`{id}` on line {line}{file}", "{file}第 {line} 行的错误（`{id}`）"};
constexpr ReasonText kOtherFileText{" of another file", "另一个文件"};
constexpr ReasonText kOutsideErrorText{"`{id}` from outside the log", "来自日志之外的错误（`{id}`）"};
constexpr ReasonText kMoreCandidatesText{" The list ends here. Candidates not shown: {count}.",
                                         "列表到此为止，另有 {count} 个候选未列出。"};
constexpr ReasonText kMoreRulesText{"Rules not shown: {count}.", "另有 {count} 条规则未列出。"};

class RankingExplainer {
 public:
  RankingExplainer(const Incident& incident, const ProcessTimelines& timelines, const Catalog& catalog,
                   Language language)
      : incident_(incident), timelines_(timelines), catalog_(catalog), language_(language) {}

  std::vector<RankedCandidate> Explain() && {
    RootCause(incident_.candidates(), &trace_);
    CollectEntries();
    SortEntries();
    std::vector<RankedCandidate> ranking;
    for (const Entry& entry : entries_) {
      if (ranking.size() == kMostRankedCandidates) {
        ranking.back().reason +=
            Fill(kMoreCandidatesText, {{"{count}", std::to_string(entries_.size() - ranking.size())}});
        break;
      }
      ranking.push_back(Describe(entry));
    }
    return ranking;
  }

 private:
  // How far an entry got, furthest first.
  enum class Stage { kRanked, kOtherLaunch, kOldSource, kRejected };

  struct Entry {
    const Candidate* candidate;
    Stage stage;
    bool repeats_rule = false;  // A better entry has the same rule.
  };

  void CollectEntries() {
    const std::set<const RunContext*> chosen(incident_.run_contexts().begin(), incident_.run_contexts().end());
    for (const Candidate& candidate : incident_.candidates()) entries_.push_back({&candidate, Stage::kRanked});
    for (const std::vector<RunContext>& runs : incident_.all_runs()) {
      const bool has_chosen_run = std::ranges::any_of(runs, [&](const RunContext& it) { return chosen.contains(&it); });
      for (const RunContext& run_context : runs) {
        if (chosen.contains(&run_context)) continue;
        // The Incident does not keep the candidates of the runs that it did not choose.
        std::vector<Candidate> candidates = CandidatesIn(run_context, catalog_);
        DecideDispositions(candidates);
        for (Candidate& it : candidates) Keep(std::move(it), has_chosen_run ? Stage::kOtherLaunch : Stage::kOldSource);
      }
    }
    CollectRejected();
  }

  // A line that is not an error by itself has no candidate if every rule that matched it was rejected.
  void CollectRejected() {
    std::set<const ErrorGroup*> listed;
    for (const Entry& entry : entries_) listed.insert(entry.candidate->error_group);
    for (const std::vector<RunContext>& runs : incident_.all_runs()) {
      for (const RunContext& run_context : runs) {
        for (const ErrorGroup& group : run_context.run->error_groups()) {
          if (group.hits.empty() || listed.contains(&group)) continue;
          // Prefer a site's own rule, because its author is probably the reader.
          const Hit& hit =
              *std::ranges::min_element(group.hits, {}, [](const Hit& it) { return it.rule->is_built_in; });
          Keep({.run_context = &run_context,
                .error_group = &group,
                .rule = hit.rule,
                .hit = &hit,
                .disposition = Disposition::kIrrelevant},
               Stage::kRejected);
        }
      }
    }
  }

  void Keep(Candidate candidate, Stage stage) {
    entries_.push_back({&kept_.emplace_back(std::move(candidate)), stage});
  }

  void SortEntries() {
    std::ranges::stable_sort(entries_, {}, [&](const Entry& it) {
      return std::tuple(it.candidate != incident_.root(), it.stage, it.candidate->disposition, it.candidate->priority);
    });
    // A thousand ranks with one error must not push the other rules out of the list.
    std::set<const Rule*> seen;
    for (Entry& entry : entries_) entry.repeats_rule = !seen.insert(entry.candidate->rule).second;
    std::ranges::stable_sort(entries_, {}, &Entry::repeats_rule);
  }

  RankedCandidate Describe(const Entry& entry) {
    const Candidate& candidate = *entry.candidate;
    const bool rejected = entry.stage == Stage::kRejected;
    RankedCandidate ranked{.id = candidate.rule->id,
                           .evidence = AllEvidence(candidate).front(),
                           .process_id = WithValidUtf8(candidate.run_context->run->ProcessIdOf(candidate.event())),
                           .priority = std::string(rejected ? "none" : NameOf(candidate.priority)),
                           .disposition = std::string(NameOf(candidate.disposition)),
                           .reason = rejected ? "" : ReasonOf(entry)};
    ranked.process_id.CompleteFrom(timelines_.ProcessIdOf(candidate));
    // One error may have several candidates. Only the first of them lists the other rules.
    if (!described_.insert(candidate.error_group).second) return ranked;

    std::vector<RuleLoss> losses = RuleLossesOf(*candidate.run_context, *candidate.error_group, catalog_);
    std::ranges::stable_sort(losses, {}, [](const RuleLoss& it) { return it.hit->rule->is_built_in; });
    size_t not_shown = 0;
    for (const RuleLoss& loss : losses) {
      if (loss.hit == candidate.hit) {
        ranked.reason = Fill(kRejectedText, {{"{why}", WhyRuleLost(loss)}});
      } else if (ranked.other_rules.size() < kMostOtherRules) {
        ranked.other_rules.push_back(
            Fill(kOtherRuleText, {{"{id}", loss.hit->rule->id}, {"{why}", WhyRuleLost(loss)}}));
      } else {
        ++not_shown;
      }
    }
    if (not_shown > 0) ranked.other_rules.push_back(Fill(kMoreRulesText, {{"{count}", std::to_string(not_shown)}}));
    return ranked;
  }

  std::string ReasonOf(const Entry& entry) const {
    const Candidate& candidate = *entry.candidate;
    const auto because = [&](const ReasonText& verdict, const ReasonText& why) {
      return Fill(verdict, {{"{why}", why.In(language_)}});
    };
    if (candidate.disposition != Disposition::kFailure) return because(kExcusedText, ReasonTextOf(candidate.excuse));
    if (entry.stage != Stage::kRanked)
      return because(kLostText, entry.stage == Stage::kOldSource ? kOldSourceText : kOtherLaunchText);

    const bool won = &candidate == incident_.root();
    const Comparison* decisive = won ? HardestWinOf(candidate) : LastLossOf(candidate);
    if (decisive == nullptr) return because(kWonText, kOnlyFailureText);
    const std::string why =
        Fill(ReasonTextOf(decisive->reason), {{"{winner}", NameFor(*decisive->winner, candidate)},
                                              {"{loser}", NameFor(*decisive->loser, candidate)},
                                              {"{winner_priority}", NameOf(decisive->winner->priority)},
                                              {"{loser_priority}", NameOf(decisive->loser->priority)}});
    return Fill(won ? kWonText : kLostText, {{"{why}", why}});
  }

  const Comparison* LastLossOf(const Candidate& candidate) const {
    const auto loss = std::ranges::find(trace_.rbegin(), trace_.rend(), &candidate, &Comparison::loser);
    return loss == trace_.rend() ? nullptr : &*loss;
  }

  // The win against the rival with the highest priority. Of several such wins, the last.
  const Comparison* HardestWinOf(const Candidate& candidate) const {
    const Comparison* hardest = nullptr;
    for (const Comparison& it : trace_) {
      if (it.loser == &candidate) hardest = nullptr;  // The wins before a loss did not make it the root cause.
      if (it.winner == &candidate && (hardest == nullptr || it.loser->priority <= hardest->loser->priority))
        hardest = &it;
    }
    return hardest;
  }

  // How the reason in the entry of `subject` refers to `named`.
  std::string NameFor(const Candidate& named, const Candidate& subject) const {
    if (&named == &subject) return std::string(kThisErrorText.In(language_));
    const ScannedSource* source = named.run_context->source;
    const std::optional<int64_t> line = AllEvidence(named).front().place.line;
    return Fill(line ? kOtherErrorText : kOutsideErrorText,
                {{"{id}", named.rule->id},
                 {"{line}", std::to_string(source->line_map.LineOf(line.value_or(0)))},
                 {"{file}", source == subject.run_context->source ? "" : kOtherFileText.In(language_)}});
  }

  std::string WhyRuleLost(const RuleLoss& loss) const {
    std::string test;
    if (loss.test != nullptr) {
      test =
          absl::StrFormat(".%s%s%s", NameOf(loss.test->subject), loss.test->name.empty() ? "" : ".", loss.test->name);
    }
    return Fill(ReasonTextOf(loss.reason), {{"{winner}", loss.winner == nullptr ? "" : loss.winner->id},
                                            {"{test}", test},
                                            {"{at_least}", std::to_string(loss.hit->rule->at_least)}});
  }

  using Values = std::initializer_list<std::pair<std::string_view, std::string_view>>;
  std::string Fill(const ReasonText& text, Values values) const {
    const std::vector<std::pair<std::string, std::string>> replacements(values.begin(), values.end());
    return absl::StrReplaceAll(std::string(text.In(language_)), replacements);
  }

  const Incident& incident_;
  const ProcessTimelines& timelines_;
  const Catalog& catalog_;
  Language language_;
  std::vector<Comparison> trace_;
  std::deque<Candidate> kept_;  // The candidates that are not in the Incident.
  std::vector<Entry> entries_;
  std::set<const ErrorGroup*> described_;
};

}  // namespace

std::vector<RankedCandidate> ExplainRanking(const Incident& incident, const ProcessTimelines& timelines,
                                            const Catalog& catalog, Language language) {
  return RankingExplainer(incident, timelines, catalog, language).Explain();
}

}  // namespace inferdiag::core
