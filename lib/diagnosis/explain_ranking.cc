#include "diagnosis/explain_ranking.h"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "diagnosis/findings/evidence.h"
#include "diagnosis/ranking/ranking.h"
#include "diagnosis/ranking/rule_choice.h"
#include "rules/text_template.h"

namespace inferdiag::core {
namespace {

// How far a candidate got, furthest first.
enum class Stage { kRanked, kOtherLaunch, kOldSource, kRejected };

struct RankingEntry {
  const Candidate* candidate;
  Stage stage;
  bool repeats_rule = false;  // A better entry has the same rule.
};

// The best comes first. The Incident keeps only the candidates of its chosen runs, so the others are made in `kept`.
std::vector<RankingEntry> RankingEntriesOf(const Incident& incident, const Catalog& catalog,
                                           std::deque<Candidate>& kept) {
  std::vector<RankingEntry> entries;
  std::set<const ErrorGroup*> listed;
  const auto add = [&](const Candidate& candidate, Stage stage) {
    entries.push_back({&candidate, stage});
    listed.insert(candidate.error_group);
  };
  for (const Candidate& candidate : incident.candidates()) add(candidate, Stage::kRanked);

  const std::set<const RunContext*> chosen(incident.run_contexts().begin(), incident.run_contexts().end());
  const auto is_chosen = [&](const RunContext& it) { return chosen.contains(&it); };
  for (const std::vector<RunContext>& runs : incident.all_runs()) {
    const Stage stage = std::ranges::any_of(runs, is_chosen) ? Stage::kOtherLaunch : Stage::kOldSource;
    for (const RunContext& run_context : runs) {
      if (!is_chosen(run_context)) {
        for (Candidate& it : CandidatesIn(run_context, catalog)) add(kept.emplace_back(std::move(it)), stage);
      }
      // A line that is not an error by itself has no candidate if every rule that matched it was rejected.
      for (const ErrorGroup& group : run_context.run->error_groups()) {
        if (group.hits.empty() || listed.contains(&group)) continue;
        // Prefer a site's own rule, because its author is probably the reader.
        const Hit& hit = *std::ranges::min_element(group.hits, {}, [](const Hit& it) { return it.rule->is_built_in; });
        Candidate& rejected = kept.emplace_back(Candidate{&run_context, &group, hit.rule, &hit});
        rejected.disposition = Disposition::kIrrelevant;
        add(rejected, Stage::kRejected);
      }
    }
  }

  std::ranges::stable_sort(entries, {}, [&](const RankingEntry& it) {
    return std::tuple(it.candidate != incident.root(), it.stage, it.candidate->disposition, it.candidate->priority);
  });
  // A thousand ranks with one error must not push the other rules out of the list.
  std::set<const Rule*> seen;
  for (RankingEntry& entry : entries) entry.repeats_rule = !seen.insert(entry.candidate->rule).second;
  std::ranges::stable_sort(entries, {}, &RankingEntry::repeats_rule);
  return entries;
}

const Comparison* LastLossOf(const Candidate& candidate, const Trace& trace) {
  const auto loss = std::ranges::find(trace.rbegin(), trace.rend(), &candidate, &Comparison::loser);
  return loss == trace.rend() ? nullptr : &*loss;
}

// The win against the rival with the highest priority. Of several such wins, the last.
const Comparison* HardestWinOf(const Candidate& candidate, const Trace& trace) {
  const Comparison* hardest = nullptr;
  for (const Comparison& it : trace) {
    if (it.loser == &candidate) hardest = nullptr;  // The wins before a loss did not make it the root cause.
    if (it.winner == &candidate && (hardest == nullptr || it.loser->priority <= hardest->loser->priority))
      hardest = &it;
  }
  return hardest;
}

// Fills the values into one of the texts of reasons.json.
std::string Say(const Message& text, Language language, const Captures& values = {}) {
  return ExpandOrOutline(text.In(language), [&](std::string_view name) {
    const auto value = values.find(name);
    return value == values.end() ? std::nullopt : std::optional(value->second);
  });
}

// How the reason in the entry of `subject` refers to `named`.
std::string NameFor(const Candidate& named, const Candidate& subject, Language language) {
  if (&named == &subject) return Say(reasons::kThisError, language);
  const ScannedSource* source = named.run_context->source;
  const std::optional<int64_t> line = AllEvidence(named).front().place.line;
  return Say(line ? reasons::kOtherError : reasons::kOutsideError, language,
             {{"id", named.rule->id},
              {"line", std::to_string(source->line_map.LineOf(line.value_or(0)))},
              {"file", source == subject.run_context->source ? "" : Say(reasons::kOtherFile, language)}});
}

std::string ReasonOf(const RankingEntry& entry, bool won, const Trace& trace, Language language) {
  const Candidate& candidate = *entry.candidate;
  const auto because = [&](const Message& verdict, const Message& why, const Captures& values = {}) {
    return Say(verdict, language, {{"why", Say(why, language, values)}});
  };
  if (candidate.disposition != Disposition::kFailure) return because(reasons::kExcused, candidate.excuse);
  if (entry.stage == Stage::kOtherLaunch) return because(reasons::kLost, reasons::kOtherLaunch);
  if (entry.stage == Stage::kOldSource) return because(reasons::kLost, reasons::kOldSource);
  const Comparison* decisive = won ? HardestWinOf(candidate, trace) : LastLossOf(candidate, trace);
  if (decisive == nullptr) return because(reasons::kWon, reasons::kOnlyFailure);
  return because(won ? reasons::kWon : reasons::kLost, decisive->reason,
                 {{"winner", NameFor(*decisive->winner, candidate, language)},
                  {"loser", NameFor(*decisive->loser, candidate, language)},
                  {"winner_priority", std::string(NameOf(decisive->winner->priority))},
                  {"loser_priority", std::string(NameOf(decisive->loser->priority))}});
}

// Says why each rule that matched the candidate's error was not chosen. That may include the candidate's own rule.
void AddRuleLosses(const Candidate& candidate, const Catalog& catalog, Language language, RankedCandidate& ranked) {
  constexpr size_t kMostOtherRules = 20;
  std::vector<RuleLoss> losses = RuleLossesOf(*candidate.run_context, *candidate.error_group, catalog);
  std::ranges::stable_sort(losses, {}, [](const RuleLoss& it) { return it.hit->rule->is_built_in; });
  for (const RuleLoss& loss : losses) {
    Captures values = {{"id", loss.hit->rule->id}, {"at_least", std::to_string(loss.hit->rule->at_least)}};
    if (loss.winner != nullptr) values["winner"] = loss.winner->id;
    if (loss.test != nullptr) values["subject"] = NameOf(loss.test->subject);
    if (loss.test != nullptr && !loss.test->name.empty()) values["name"] = loss.test->name;
    values["why"] = Say(loss.reason, language, values);
    if (loss.hit == candidate.hit) {
      ranked.reason = Say(reasons::kRejected, language, values);
    } else {
      ranked.other_rules.push_back(Say(reasons::kOtherRule, language, values));
    }
  }
  if (const size_t count = ranked.other_rules.size(); count > kMostOtherRules) {
    ranked.other_rules.resize(kMostOtherRules);
    ranked.other_rules.push_back(
        Say(reasons::kMoreRules, language, {{"count", std::to_string(count - kMostOtherRules)}}));
  }
}

}  // namespace

std::vector<RankedCandidate> ExplainRanking(const Incident& incident, const ProcessTimelines& timelines,
                                            const Catalog& catalog, Language language) {
  constexpr size_t kMostCandidates = 50;
  Trace trace;
  RootCause(incident.candidates(), &trace);
  std::deque<Candidate> kept;
  const std::vector<RankingEntry> entries = RankingEntriesOf(incident, catalog, kept);

  std::vector<RankedCandidate> ranking;
  std::set<const ErrorGroup*> described;
  for (const RankingEntry& entry : std::span(entries).first(std::min(entries.size(), kMostCandidates))) {
    const Candidate& candidate = *entry.candidate;
    const bool rejected = entry.stage == Stage::kRejected;
    ranking.push_back({.id = candidate.rule->id,
                       .evidence = AllEvidence(candidate).front(),
                       .process_id = WithValidUtf8(candidate.run_context->run->ProcessIdOf(candidate.event())),
                       .priority = std::string(rejected ? "none" : NameOf(candidate.priority)),
                       .disposition = std::string(NameOf(candidate.disposition)),
                       .reason = rejected ? "" : ReasonOf(entry, &candidate == incident.root(), trace, language)});
    ranking.back().process_id.CompleteFrom(timelines.ProcessIdOf(candidate));
    // One error may have several candidates. Only the first of them lists the other rules.
    if (described.insert(candidate.error_group).second) AddRuleLosses(candidate, catalog, language, ranking.back());
  }
  if (const size_t more = entries.size() - ranking.size(); more > 0)
    ranking.back().reason += Say(reasons::kMoreCandidates, language, {{"count", std::to_string(more)}});
  return ranking;
}

}  // namespace inferdiag::core
