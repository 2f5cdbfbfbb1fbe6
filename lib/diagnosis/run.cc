#include "diagnosis/run.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

// Each rank or node of one launch prints its own start-up lines.
std::string StartOf(const Milestone& milestone, const Record& record) {
  return milestone.id + '/' + record.origin().container + '/' + record.origin().process;
}

}  // namespace

void Run::AddMilestone(const Milestone& milestone, const Record& record) {
  timeline_.Add(milestone.kind, record.position, record.origin().container);
  if (timeline_.LastSuccess() == record.position) roster_.AddSuccess(record, milestone.kind == Milestone::Kind::kReady);
  if (milestone.kind != Milestone::Kind::kStart) return;
  if (starts_.empty()) start_time_ = record.time.str();
  if (starts_.size() < limits::kProcesses) starts_.push_back(StartOf(milestone, record));
}

void Run::AddRecord(const Record& record) {
  if (!record.message.empty()) end_position_ = record.position;
  if (!record.time.empty()) latest_time_ = record.time;
  roster_.Add(record);
  if (recent_.Add(record) && record.line <= context_wanted_until_) sightings_.AddContext(recent_.Newest());
  progress_by_writer_.For(*record.writer, [&] { return Meet(*record.writer); });
}

[[gnu::noinline]] size_t Run::Meet(const Writer& writer) {
  if (writer.origin.rank && writer.origin.pid && ranks_.size() < limits::kProcesses) {
    ranks_.try_emplace(writer.identity, *writer.origin.rank);
  }
  return kNoProgress;
}

void Run::AddEvent(const Event& event, std::vector<Hit> hits, bool post) {
  if (hits.empty() && !event.IsError()) {
    if (event.kind != Event::Kind::kMessage || event.level > Level::kInfo || !event.tagged) return;
    if (const size_t place = PlaceOfProgress(event.origin.Identity()); place != kNoProgress) {
      (progress_[place] = {event.origin}).mark.Set(event);
    }
    return;
  }
  const bool hang = std::ranges::any_of(hits, [](const Hit& hit) { return hit.rule->outcome == Outcome::kHung; });
  if (hang && hang_position_ <= timeline_.LastSuccess()) {
    hang_position_ = event.position;
    progress_before_hang_ = progress_;
  }
  // The pieces of a post are not in order of time, so there a success outdates nothing.
  const int64_t last_success = post ? 0 : timeline_.LastSuccess();
  Sighting& sighting = sightings_.Add(event, std::move(hits),
                                      event.time.empty() ? std::string_view(latest_time_) : event.time, last_success);
  roster_.AddTrouble(event, sighting.key, last_success);
  if (sighting.event.position != event.position) return;
  sighting.context = recent_.Near(event.headline().number);
  context_wanted_until_ = std::max(context_wanted_until_, event.headline().number + RecentLines::kLinesAfter);
}

void Run::AddPlainLine(const Record& record) {
  const Writer& writer = *record.writer;
  if (!record.tagged || writer.identity.empty() || record.ImpliedLevel() > Level::kInfo) return;
  size_t& place = progress_by_writer_.For(writer, [&] { return Meet(writer); });
  if (place == kNoProgress) place = PlaceOfProgress(writer.identity);
  if (place == kNoProgress) return;
  Progress& progress = progress_[place];
  if (std::exchange(progress.writer, writer.number) != writer.number) progress.origin = writer.origin;
  progress.mark.Set(record);
}

[[gnu::noinline]] size_t Run::PlaceOfProgress(const std::string& identity) {
  if (const auto known = progress_by_identity_.find(identity); known != progress_by_identity_.end())
    return known->second;
  if (identity.empty() || progress_.size() >= limits::kProcesses) return kNoProgress;
  progress_.emplace_back();
  return progress_by_identity_[identity] = progress_.size() - 1;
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
