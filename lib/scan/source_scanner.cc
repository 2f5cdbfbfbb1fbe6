#include "scan/source_scanner.h"

#include <algorithm>

#include "base/limits.h"

namespace inferdiag::core {

SourceScanner::SourceScanner(const Catalog& catalog, Forms& forms, std::string name)
    : formats_(&catalog.formats()),
      facts_(&catalog.facts()),
      rules_(&catalog.rules()),
      forms_(&forms),
      reader_(catalog.formats(), forms),
      quotes_(catalog.formats(), forms),
      source_{.name = std::move(name), .runs = {Run()}, .facts = FactCollector(catalog.facts())} {}

[[gnu::always_inline]] inline void SourceScanner::Take(const Record& record) {
  if (record.line != 0 && record.message.starts_with(kObserved)) [[unlikely]]
    return TakeImitation(record);
  if (facts_->HasMilestoneIn(record.sifted()) && !record.IsByPerson()) TakeMilestone(record);
  Run& run = source_.runs.back();
  run.AddRecord(record);
  source_.facts.Feed(record, run.logged_so_far());
  if (rules_->HasContextMatchIn(record.sifted())) rules_->NoteContextMatches(record, run.context_log());
  if (assembler_.Feed(record, [this](const Event& event) { Take(event); })) return;
  if (rules_->HasHitIn(record.sifted())) return Take(assembler_.EventOfLoneLine(record), record.formed());
  run.AddPlainLine(record);
}

void SourceScanner::Feed(std::string_view chunk) {
  const auto keep = [this] { source_.runs.back().Keep(); };
  const auto is_at_rest = [this](const Writer& writer) {
    return assembler_.IsAtRest(writer) && quotes_.is_at_rest() && source_.facts.is_at_rest();
  };
  const RecordReader::Terms terms{keep, is_at_rest};
  reader_.Feed(
      chunk, [this](Record& record) { Filter(record); }, &terms);
}

void SourceScanner::AddEvidence(const OutsideEvidence& evidence) {
  if (!evidence.host.empty()) source_.host = evidence.host;
  if (!evidence.missing.empty()) source_.missing = evidence.missing;
  if (evidence.rotated) reader_.CountAfresh([this](Record& record) { Filter(record); });
  if (evidence.skipped_lines > 0) {
    reader_.Skip(evidence.skipped_lines, [this](Record& record) { Filter(record); });
    skipped_lines_ += evidence.skipped_lines;
  }
  for (const std::string& line : LinesOf(evidence)) Observe(line);
}

void SourceScanner::Observe(std::string_view line) {
  reader_.Insert(line, [this](Record& peeled) {
    if (peeled.line != 0) return Filter(peeled);
    // It is nobody's message, so no quote or traceback that is still open may take it in.
    quotes_.Finish([this](const Record& unquoted) { Take(unquoted); });
    assembler_.FlushFinished([this](const Event& event) { Take(event); });
    static const auto& observer = *new Writer{.stream = "\n", .stream_key = 1};
    Record record = peeled;
    record.writer = &observer;
    record.SetMessage(record.formed(), *formats_, *forms_);
    record.matches = formats_->Sift(record.formed(), *forms_).matches;
    record.tagged = record.has_header = source_.has_text = true;
    Take(record);
  });
}

ScannedSource SourceScanner::Finish(int64_t silent_seconds) && {
  reader_.Finish([this](Record& record) { Filter(record); });
  quotes_.Finish([this](const Record& record) { Take(record); });
  // A server with nothing to do has nothing to say.
  if (silent_seconds > 0 && !source_.runs.back().timeline().IsIdle()) Observe(LineOfSilence(silent_seconds));
  assembler_.Flush([this](const Event& event) { Take(event); });
  FoldLastRun();
  source_.facts.Finish();
  for (Run& run : source_.runs) {
    source_.facts.Settle(run.logged_so_far());
    run.Finish();
  }
  source_.post = assembler_.is_post();
  source_.has_log = source_.has_log || assembler_.saw_log();
  if (skipped_lines_ > 0)
    source_.unread.push_back({Unread::Reason::kSkippedLines, source_.name, std::to_string(skipped_lines_)});
  source_.had_long_line = reader_.saw_overflow();
  return std::move(source_);
}

void SourceScanner::Filter(Record& record) {
  source_.has_text = source_.has_text || !record.message.empty();
  if (quotes_.LetsThrough(record)) return Take(record);
  quotes_.Feed(record, [this](const Record& unquoted) { Take(unquoted); });
}

[[gnu::noinline]] void SourceScanner::TakeImitation(Record record) {
  std::string_view message = record.message;
  while (message.starts_with(kObserved)) message = Trim(message.substr(kObserved.size()));
  record.SetMessage(forms_->Of(message), *formats_, *forms_);
  record.matches = formats_->Sift(record.formed(), *forms_).matches;
  Take(record);
}

void SourceScanner::Take(const Event& event) { Take(event, forms_->Of(event.headline().text)); }

[[gnu::noinline]] void SourceScanner::Take(const Event& event, Formed headline) {
  source_.runs.back().AddEvent(event, rules_->HitsIn(event, headline, *forms_), headline, assembler_.is_post());
}

[[gnu::noinline]] void SourceScanner::TakeMilestone(const Record& record) {
  const Milestone& milestone = *facts_->MilestoneOf(record.sifted());
  source_.has_log = source_.has_milestones = true;
  assembler_.NoteProgramOutput();
  // Having no prefix, it would be taken for more of the error above it, and so would the errors below it.
  if (milestone.kind == Milestone::Kind::kReady && !record.tagged)
    assembler_.FlushFinished([this](const Event& event) { Take(event); });
  if (milestone.kind == Milestone::Kind::kStart) TakeStart(milestone, record);
  source_.runs.back().AddMilestone(milestone, record);
}

[[gnu::noinline]] void SourceScanner::TakeStart(const Milestone& start, const Record& record) {
  // The error that ended the last run may still be open.
  assembler_.FlushFinished([this](const Event& event) { Take(event); });
  if (source_.runs.back().IsEndedBy(start, record, assembler_.is_post())) StartRun();
  source_.runs.back().AddStart(start, record);
}

void SourceScanner::FoldLastRun() {
  std::vector<Run>& runs = source_.runs;
  const auto last = runs.end() - 1;
  const std::optional<uint64_t> failure = last->KeyOfFailure();
  const auto earlier =
      std::find_if(runs.begin(), last, [&](const Run& run) { return failure && run.FailsWith(*failure); });
  if (earlier == last) return;
  // A post is about its first failure, and a log about its last.
  const bool post = assembler_.is_post();
  const auto [kept, dropped] = post ? std::pair(earlier, last) : std::pair(last, earlier);
  kept->Absorb(*dropped, post);
  runs.erase(dropped);
}

void SourceScanner::StartRun() {
  assembler_.Flush([this](const Event& event) { Take(event); });
  std::vector<Run>& runs = source_.runs;
  runs.back().Keep();
  Run next = runs.back().Successor();
  if (runs.back().BreaksOff() && !assembler_.is_post()) ++source_.broken_off_runs;
  FoldLastRun();
  if (!runs.back().HasTrouble()) runs.pop_back();
  if (runs.size() >= 3) runs.rbegin()[1].KeepErrorGroups(limits::kErrorGroupsPerEarlierRun);
  if (runs.size() == limits::kRuns) {
    runs.erase(runs.begin() + 1);
    source_.dropped_runs = true;
  }
  runs.push_back(std::move(next));
}

}  // namespace inferdiag::core
