#include "scan/run.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

// Each rank or node of one launch prints its own start-up lines.
std::string StartOf(const Milestone& milestone, const Record& record) {
  return milestone.id + '/' + record.process_id().container + '/' + record.process_id().process;
}

}  // namespace

void Run::AddStart(const Milestone& start, const Record& record) {
  if (starts_.empty()) start_time_ = record.time.str();
  if (starts_.size() < limits::kProcesses) starts_.push_back(StartOf(start, record));
}

[[gnu::noinline]] void Run::AddContext() { error_groups_.AddContext(recent_.newest(), recent_.NewestText()); }

void Run::Keep() {
  latest_time_.Keep();
  process_table_.Keep();
  recent_.Keep();
  for (Progress& progress : progress_) progress.line_ref.Keep();
}

void Run::Finish() {
  context_matches_ = context_log_.ByPattern();
  error_groups_.Finish();
}

[[gnu::noinline]] Run::Seat Run::Meet(const Writer& writer) {
  if (writer.process_id.rank && writer.process_id.pid && ranks_.size() < limits::kProcesses) {
    ranks_.try_emplace(writer.identity, *writer.process_id.rank);
  }
  return {};
}

void Run::AddEvent(const Event& event, std::vector<Hit> hits, Formed headline, bool post) {
  if (hits.empty() && !event.IsError()) {
    if (event.kind != Event::Kind::kMessage || event.level > Level::kInfo || !event.tagged) return;
    if (const size_t place = PlaceOfProgress(event.process_id.Identity()); place != kNoProgress) {
      (progress_[place] = {event.process_id}).line_ref.Set(event);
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
  const uint64_t key = ErrorGroup::KeyOf(event, hits, headline);
  ErrorGroup& error_group = error_groups_.Add(
      key, event, std::move(hits), event.time.empty() ? std::string_view(latest_time_) : event.time, last_success);
  process_table_.AddTrouble(event, error_group.key, last_success);
  if (error_group.event.position != event.position) return;
  recent_.CopyNear(event.headline().number, error_group.packed_context);
  context_wanted_until_ = std::max(context_wanted_until_, event.headline().number + RecentLines::kLinesAfter);
}

[[gnu::noinline]] size_t Run::PlaceOfProgress(const std::string& identity) {
  if (const auto known = progress_by_identity_.find(identity); known != progress_by_identity_.end())
    return known->second;
  if (identity.empty() || progress_.size() >= limits::kProcesses) return kNoProgress;
  constexpr size_t kUsualProcesses = 12;
  progress_.reserve(kUsualProcesses);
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

bool Run::HasTrouble() const { return std::ranges::any_of(error_groups(), &ErrorGroup::IsTrouble); }

bool Run::BreaksOff() const {
  return !starts_.empty() && !timeline_.Reached(Milestone::Kind::kShutdown) && FinalTrouble() == nullptr;
}

const ErrorGroup* Run::FinalTrouble() const {
  const ErrorGroup* first = nullptr;
  for (const ErrorGroup& error_group : error_groups()) {
    if (!error_group.IsTrouble() || error_group.last_position < timeline_.LastSuccess()) continue;
    // Different failures can begin with the same vague line.
    const auto vague = [](const ErrorGroup& it) { return it.IsBare() || it.event.introduces; };
    if (first == nullptr || (vague(*first) && !vague(error_group))) first = &error_group;
  }
  return first;
}

std::optional<uint64_t> Run::KeyOfFailure() const {
  const ErrorGroup* trouble = FinalTrouble();
  return trouble == nullptr ? std::nullopt : std::optional(trouble->key);
}

bool Run::FailsWith(uint64_t key) const {
  return std::ranges::count(error_groups(), key, &ErrorGroup::key) > 0 && KeyOfFailure() == key;
}

void Run::Absorb(const Run& other, bool post) {
  const bool same_times =
      start_time_ == other.start_time_ && FinalTrouble()->event.time == other.FinalTrouble()->event.time;
  if (same_times && (post || !start_time_.empty())) {
    launches_ = std::max(launches_, other.launches_);
    return;
  }
  launches_ += other.launches_;
  error_groups_.AddCounts(other.error_groups_);
}

Run Run::Successor() {
  int64_t end = timeline_.LastSuccess();
  for (const ErrorGroup& error_group : error_groups()) {
    if (error_group.IsTrouble()) end = std::max(end, error_group.last_position);
  }
  Run next;
  seats_ = {};
  next.recent_ = recent_.Emptied();
  next.context_log_ = context_log_.After(end);
  return next;
}

int64_t Run::TroublePosition() const {
  const ErrorGroup* trouble = FinalTrouble();
  return trouble == nullptr ? std::numeric_limits<int64_t>::max() : trouble->event.position;
}

ProcessId Run::ProcessIdOf(const Event& event) const {
  ProcessId process_id = event.process_id;
  if (const auto rank = ranks_.find(process_id.Identity()); !process_id.rank && rank != ranks_.end())
    process_id.rank = rank->second;
  return process_id;
}

}  // namespace inferdiag::core
