#include <algorithm>
#include <functional>

#include "render/describe.h"
#include "render/view/view_builder.h"

namespace inferdiag::core::render {
namespace {

class TriageView : ViewBuilder {
 public:
  TriageView(const Triage& triage, Medium medium) : ViewBuilder(triage.language, medium), triage_(triage) {}

  View Build() const {
    View view = Frame();
    Causes causes;
    for (const Triage::Group& group : triage_.groups) causes.items.push_back(CauseOf(group));
    view.sections = {NewSection(messages::kCausesHeading).Add(std::move(causes))};
    Bullets unreadable;
    for (const auto& [file, reason] : triage_.unreadable) {
      if (ForPage()) {
        unreadable.items.push_back(WithColon(Prose::Quote(file), Prose::Words(reason)));
      } else {
        const std::string title = translate.Join({file, reason}, messages::kColon);
        view.sections.push_back({.headline = {translate(messages::kNotRead), title, Tone::kWarning}});
      }
    }
    if (!ForPage()) return view;
    Section healthy = NewSection(messages::kHealthyHeading).Add(Bullets{{}, EachAs(Prose::Quote, triage_.no_failure)});
    healthy.too_long_for_markdown = true;
    view.sections.insert(view.sections.end(), {NewSection(messages::kUnreadableHeading).Add(unreadable), healthy});
    return view;
  }

 private:
  // Everything but the sections.
  View Frame() const {
    size_t failed = 0;
    for (const Triage::Group& group : triage_.groups) failed += group.files.size();
    const size_t groups = triage_.groups.size();
    const size_t healthy = triage_.no_failure.size();
    const size_t unreadable = triage_.unreadable.size();
    const size_t files = failed + healthy + unreadable;
    const auto unless_zero = [&](const Message& text, size_t count) {
      return count == 0 ? "" : translate(text, count);
    };

    View view = NewView({});
    view.margin = 5;
    const std::string counts = translate.Join(
        {groups > 1 ? translate(messages::kFailedInGroups, failed, groups)
                    : unless_zero(messages::kFailedInOneGroup, failed),
         unless_zero(messages::kHealthyCount, healthy), unless_zero(messages::kUnreadableCount, unreadable)},
        messages::kSemicolon);
    view.conclusion = translate.Join({DescribeFileCount(files, translate), counts}, messages::kColon);

    view.title = Say(messages::kFailuresIn, failed, files);
    view.tone = unreadable > 0 ? Tone::kWarning : Tone::kGood;
    if (failed > 0) view.tone = Tone::kError;
    std::vector<std::string> badges = {
        translate(messages::kGroupsBadge, groups), translate(messages::kHealthyBadge, healthy),
        unless_zero(messages::kUnreadableBadge, unreadable),
        translate(messages::kScannedBadge, InBinaryUnits(static_cast<double>(triage_.bytes_scanned)))};
    std::erase(badges, "");
    view.badges = EachAs(Prose::Words, badges);
    return view;
  }

  Causes::Cause CauseOf(const Triage::Group& group) const {
    const Finding& root = group.root_cause;
    Evidence example = root.evidence.empty() ? Evidence() : root.evidence.front();
    if (example.place.file.empty() || !example.place.line) example.place.file = group.files.front();
    return {.title = Prose::Words(root.title),
            .id = root.id,
            .category = translate(messages::kCategories, root.category),
            .status = group.status == Status::kDiagnosed ? "" : translate(messages::kStatuses, group.status),
            .engines = MostCommonFirst(group.engines),
            .devices = MostCommonFirst(group.devices),
            .where = DescribePlace(example.place, translate),
            .example = example,
            .fix = root.fixes.empty() ? Fix() : root.fixes.front(),
            .files = group.files};
  }

  // Such as {"vllm (12)", "sglang (3)"}.
  std::vector<std::string> MostCommonFirst(const NameMap<int64_t>& counts) const {
    using Count = std::pair<std::string, int64_t>;
    std::vector<Count> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), &Count::second);
    std::vector<std::string> names;
    names.reserve(sorted.size());
    for (const auto& [name, count] : sorted) names.push_back(name + translate(messages::kInBrackets, count));
    return names;
  }

  const Triage& triage_;
};

}  // namespace

View ViewOf(const Triage& triage, Medium medium) { return TriageView(triage, medium).Build(); }

}  // namespace inferdiag::core::render
