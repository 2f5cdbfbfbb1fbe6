#include "diagnosis/run.h"

#include <algorithm>
#include <limits>

#include "base/limits.h"
#include "log/process_stream.h"

namespace inferdiag::core {
namespace {

constexpr size_t kProgressBytes = 200;

// Each rank or node of one launch prints its own start-up lines.
std::string StartOf(const Milestone& milestone, const Record& record) {
  return milestone.id + '/' + record.origin().container + '/' + record.origin().process;
}

}  // namespace

void Run::AddMilestone(const Milestone& milestone, const Record& record) {
  timeline_.Add(milestone.kind, record.position, record.origin().container);
  if (timeline_.LastSuccess() == record.position) roster_.AddSuccess(record, milestone.kind == Milestone::Kind::kReady);
  if (milestone.kind != Milestone::Kind::kStart) return;
  if (starts_.empty()) start_time_ = record.time;
  if (starts_.size() < limits::kProcesses) starts_.push_back(StartOf(milestone, record));
}

void Run::AddRecord(const Record& record) {
  if (!record.message.empty()) end_position_ = record.position;
  if (!record.time.empty()) latest_time_ = record.time;
  roster_.Add(record);
  const EventLine* line = recent_.Add(record);
  if (line != nullptr && line->number <= context_wanted_until_) sightings_.AddContext(*line);
  const Origin& origin = record.origin();
  if (origin.rank && origin.pid && ranks_.size() < limits::kProcesses)
    ranks_.try_emplace(record.writer->identity, *origin.rank);
}

void Run::AddEvent(const Event& event, std::vector<Hit> hits, bool post) {
  if (hits.empty() && !event.IsError()) {
    if (event.kind != Event::Kind::kMessage || event.level > Level::kInfo || !event.tagged) return;
    return NoteProgress(event.origin, event.origin.Identity(), event.time, event.headline().number,
                        event.headline().text);
  }
  const bool hang = std::ranges::any_of(hits, [](const Hit& hit) { return hit.rule->outcome == Outcome::kHung; });
  if (hang && hang_position_ <= timeline_.LastSuccess()) {
    hang_position_ = event.position;
    progress_before_hang_ = progress_;
  }
  // The pieces of a post are not in order of time, so there a success outdates nothing.
  const int64_t last_success = post ? 0 : timeline_.LastSuccess();
  Sighting& sighting =
      sightings_.Add(event, std::move(hits), event.time.empty() ? latest_time_ : event.time, last_success);
  roster_.AddTrouble(event, sighting.key, last_success);
  if (sighting.event.position != event.position) return;
  sighting.context = recent_.Near(event.headline().number);
  context_wanted_until_ = std::max(context_wanted_until_, event.headline().number + RecentLines::kLinesAfter);
}

void Run::AddPlainLine(const Record& record) {
  if (!record.tagged || ProcessStream::LevelOf(record) > Level::kInfo) return;
  NoteProgress(record.origin(), record.writer->identity, record.time, record.line, record.message);
}

void Run::NoteProgress(const Origin& origin, const std::string& identity, const std::string& time, int64_t line,
                       std::string_view text) {
  if (identity.empty() || (progress_.size() >= limits::kProcesses && !progress_.contains(identity))) return;
  Progress& progress = progress_[identity];
  progress.origin = origin;
  progress.time = time;
  progress.line.number = line;
  progress.line.text = Head(text, kProgressBytes);
}

bool Run::IsEndedBy(const Milestone& start, const Record& record, bool post) const {
  // A post often quotes the error first and gives the whole log after it.
  if (starts_.empty()) return timeline_.LastSuccess() != 0 || (!post && HasTrouble());
  return std::ranges::count(starts_, StartOf(start, record)) > 0 &&
         (timeline_.LastSuccess() != 0 || timeline_.Reached(Milestone::Kind::kLoad) ||
          timeline_.Reached(Milestone::Kind::kShutdown) || HasTrouble());
}

bool Run::HasTrouble() const { return std::ranges::any_of(sightings(), &Sighting::IsTrouble); }

bool Run::BreaksOff() const {
  return !starts_.empty() && !timeline_.Reached(Milestone::Kind::kShutdown) && FinalTrouble() == nullptr;
}

const Sighting* Run::FinalTrouble() const {
  const Sighting* first = nullptr;
  for (const Sighting& sighting : sightings()) {
    if (!sighting.IsTrouble() || sighting.last_position < timeline_.LastSuccess()) continue;
    // Different failures can begin with the same vague line.
    const auto vague = [](const Sighting& it) { return it.IsBare() || it.event.introduces; };
    if (first == nullptr || (vague(*first) && !vague(sighting))) first = &sighting;
  }
  return first;
}

bool Run::FailsLike(const Run& other) const {
  const Sighting* ours = FinalTrouble();
  const Sighting* theirs = other.FinalTrouble();
  return ours != nullptr && theirs != nullptr && ours->key == theirs->key;
}

void Run::Absorb(const Run& other, bool post) {
  const bool same_times =
      start_time_ == other.start_time_ && FinalTrouble()->event.time == other.FinalTrouble()->event.time;
  if (same_times && (post || !start_time_.empty())) {
    launches_ = std::max(launches_, other.launches_);
    return;
  }
  launches_ += other.launches_;
  sightings_.AddCounts(other.sightings_);
}

Run Run::Successor() const {
  int64_t end = timeline_.LastSuccess();
  for (const Sighting& sighting : sightings()) {
    if (sighting.IsTrouble()) end = std::max(end, sighting.last_position);
  }
  Run next;
  for (const auto& [pattern, neighbour] : neighbours_) {
    if (neighbour.last > end) next.neighbours_.emplace(pattern, neighbour);
  }
  return next;
}

int64_t Run::TroublePosition() const {
  const Sighting* trouble = FinalTrouble();
  return trouble == nullptr ? std::numeric_limits<int64_t>::max() : trouble->event.position;
}

Origin Run::OriginOf(const Event& event) const {
  Origin origin = event.origin;
  if (const auto rank = ranks_.find(origin.Identity()); !origin.rank && rank != ranks_.end())
    origin.rank = rank->second;
  return origin;
}

}  // namespace inferdiag::core
