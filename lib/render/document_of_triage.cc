#include <algorithm>
#include <functional>

#include "render/document_parts.h"
#include "render/document_phrases.h"
#include "render/documents.h"

namespace inferdiag::core::sharing {
namespace {

std::vector<std::string> CommonestFirst(const NameMap<int64_t>& counts, const Wording& say) {
  using Counted = std::pair<std::string_view, int64_t>;
  std::vector<Counted> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), &Counted::second);
  std::vector<std::string> names;
  names.reserve(sorted.size());
  for (const auto& [name, count] : sorted) names.push_back(std::string(name).append(say(words::kAside, count)));
  return names;
}

Causes::Cause CauseOf(const Triage::Group& group, const Wording& say) {
  const Finding& root = group.root_cause;
  Evidence example = root.evidence.empty() ? Evidence() : root.evidence.front();
  if (example.place.file.empty() && !group.files.empty()) example.place.file = group.files.front();
  return {.title = Prose::Words(root.title),
          .id = root.id,
          .category = say(words::kCategories, root.category),
          .doubt = group.status == Status::kDiagnosed ? "" : say(phrases::kStatuses, group.status),
          .engines = CommonestFirst(group.engines, say),
          .devices = CommonestFirst(group.devices, say),
          .where = say.Where(example.place),
          .quote = Brief(example),
          .fix = Prose::Words(root.fixes.empty() ? "" : root.fixes.front().text),
          .files = group.files};
}

}  // namespace

Document DocumentOf(const Triage& triage) {
  const Wording say(triage.language);
  Causes causes;
  int64_t failed = 0;
  for (const Triage::Group& group : triage.groups) {
    causes.items.push_back(CauseOf(group, say));
    failed += std::ssize(group.files);
  }
  std::vector<Prose> unreadable;
  for (const Triage::Unreadable& it : triage.unreadable) {
    unreadable.push_back(Prose::Code(it.file).Append(Prose::Words(it.reason), say(words::kColon)));
  }
  const int64_t files = failed + std::ssize(triage.no_failure) + std::ssize(unreadable);

  Document document{triage.language, Tone::kGood, Prose::Words(say(words::kFailuresIn, failed, files))};
  document.badges = {Prose::Words(say(words::kGroupCount, std::ssize(triage.groups))),
                     Prose::Words(say(words::kHealthyCount, std::ssize(triage.no_failure)))};
  if (failed > 0) {
    document.tone = Tone::kError;
    document.sections.push_back(SectionOf(say(words::kCauses), {std::move(causes)}));
  }
  if (!unreadable.empty()) {
    document.tone = std::max(document.tone, Tone::kWarning);
    document.badges.push_back(Prose::Words(say(words::kUnreadableCount, std::ssize(unreadable))));
    document.sections.push_back(SectionOf(say(words::kUnreadable), {Bullets{std::move(unreadable)}}));
  }
  document.badges.push_back(
      Prose::Words(say(words::kScanned, InBinaryUnits(static_cast<double>(triage.bytes_scanned)))));
  document.sections.push_back(
      TooLongToPaste(BulletsSection(say(words::kHealthy), EachAs(Prose::Code, triage.no_failure))));
  return document;
}

}  // namespace inferdiag::core::sharing
