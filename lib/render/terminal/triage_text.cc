#include "render/terminal/triage_text.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "base/formatted.h"
#include "render/phrases.h"
#include "render/terminal/page.h"

namespace inferdiag::core {
namespace {

class TriageText {
 public:
  TriageText(const Triage& triage, TerminalOptions options)
      : triage_(triage), page_(triage.language, options, kMargin), width_(options.width) {}

  std::string Write() && {
    const std::span<const Triage::Group> groups = triage_.groups;
    const size_t in_full = std::min(groups.size(), kGroupsInFull);
    for (const Triage::Group& group : groups.first(in_full)) WriteGroup(group);
    WriteSmallerGroups(groups.subspan(in_full));
    WriteUnreadable();
    page_.Closing(Totals());
    return std::move(page_).Take();
  }

 private:
  static constexpr size_t kGroupsInFull = 20;
  static constexpr size_t kMostNames = 4;
  static constexpr size_t kMostFiles = 2;
  static constexpr size_t kMargin = 5;

  static constexpr Phrase kOneFile{"1 file", "1 个文件"};
  static constexpr Phrase kFiles{"{} files", "{} 个文件"};
  static constexpr Phrase kExample{"for example {}", "例如 {}"};
  static constexpr Phrase kEngines{"engines", "引擎"};
  static constexpr Phrase kDevices{"devices", "设备"};
  static constexpr Phrase kAlsoIn{"also in", "其他文件"};
  static constexpr Phrase kStatus{"status", "状态"};
  static constexpr Phrase kAndMore{"and {} more", "另有 {} 个"};
  static constexpr Phrase kSmallerGroups{"smaller groups", "较小的分组"};
  static constexpr Phrase kWhereTheRestIs{"their files and fixes are in --format html or json",
                                          "其文件和解决方案见 --format html 或 json"};
  static constexpr Phrase kUnreadable{"not read", "未能读取"};
  static constexpr Phrase kFailedAlike{"{} with a failure, in 1 group", "{} 个有故障，共 1 组"};
  static constexpr Phrase kFailed{"{} with a failure, in {} groups", "{} 个有故障，共 {} 组"};
  static constexpr Phrase kNoneFound{"{} with no failure found", "{} 个未发现故障"};
  static constexpr Phrase kNotRead{"{} not read", "{} 个未能读取"};
  static constexpr Phrase kColon{": ", "："};

  void WriteGroup(const Triage::Group& group) {
    const Finding& cause = group.root_cause;
    const bool diagnosed = group.status == Status::kDiagnosed;
    page_.Headline(Formatted("%s [%s]", Files(group.files.size()), cause.id), Terminal::Style::kError, cause.title);
    page_.Pointer(group.files.size() == 1 ? PlaceOf(group) : page_.Say(kExample, PlaceOf(group)));
    if (!cause.evidence.empty()) page_.Quote(cause.evidence.front());
    if (!diagnosed) page_.Remark(kStatus, page_.Say(phrases::kStatuses.at(static_cast<size_t>(group.status))));
    WriteNames(kEngines, CommonestFirst(group.engines));
    WriteNames(kDevices, CommonestFirst(group.devices));
    if (!cause.fixes.empty()) page_.Fixes(diagnosed ? phrases::kFix : phrases::kStep, {cause.fixes.front()});
    WriteNames(kAlsoIn, std::span(group.files).subspan(1), kMostFiles);
    page_.Blank();
  }

  void WriteSmallerGroups(std::span<const Triage::Group> groups) {
    if (groups.empty()) return;
    page_.Headline(page_.Say(kSmallerGroups), Terminal::Style::kError, page_.Say(kWhereTheRestIs));
    for (const Triage::Group& group : groups) {
      const std::string title = Page::Shortened({.text = group.root_cause.title}, width_ / 2);
      page_.Row(Files(group.files.size()), Formatted("%s (%s)", title, PlaceOf(group)));
    }
    page_.Blank();
  }

  void WriteUnreadable() {
    for (const auto& [file, reason] : triage_.unreadable) {
      page_.Headline(page_.Say(kUnreadable), Terminal::Style::kWarning, page_.Join({file, reason}, kColon));
    }
  }

  void WriteNames(const Phrase& label, std::span<const std::string> names, size_t most = kMostNames) {
    if (names.empty()) return;
    const std::span<const std::string> first = names.first(std::min(names.size(), most));
    std::vector<std::string> parts(first.begin(), first.end());
    parts.push_back(FingerprintGroups(kAndMore, names.size() - first.size()));
    page_.Remark(label, page_.Join(parts, phrases::kComma));
  }

  static std::vector<std::string> CommonestFirst(const NameMap<int64_t>& counts) {
    using Counted = std::pair<std::string_view, int64_t>;
    std::vector<Counted> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), &Counted::second);
    std::vector<std::string> names;
    names.reserve(sorted.size());
    for (const auto& [name, count] : sorted) names.push_back(Formatted("%s (%d)", name, count));
    return names;
  }

  static std::string PlaceOf(const Triage::Group& group) {
    const std::vector<Evidence>& evidence = group.root_cause.evidence;
    if (evidence.empty() || !evidence.front().place.line) return group.files.front();
    const Place& place = evidence.front().place;
    return Formatted("%s:%d", place.file.empty() ? group.files.front() : place.file, *place.line);
  }

  std::string Totals() const {
    size_t failed = 0;
    for (const Triage::Group& group : triage_.groups) failed += group.files.size();
    const std::string failures =
        triage_.groups.size() <= 1
            ? FingerprintGroups(kFailedAlike, failed)
            : phrases::Filled(page_.Say(kFailed), {std::to_string(failed), std::to_string(triage_.groups.size())});
    const size_t healthy = triage_.no_failure.size();
    const size_t unread = triage_.unreadable.size();
    return page_.Join({Files(failed + healthy + unread), page_.Join({failures, FingerprintGroups(kNoneFound, healthy),
                                                                     FingerprintGroups(kNotRead, unread)},
                                                                    phrases::kSemicolon)},
                      kColon);
  }

  std::string Files(size_t count) const {
    return count == 1 ? std::string(page_.Say(kOneFile)) : page_.Say(kFiles, std::to_string(count));
  }

  // Empty for none.
  std::string FingerprintGroups(const Phrase& phrase, size_t count) const {
    return count == 0 ? "" : page_.Say(phrase, std::to_string(count));
  }

  const Triage& triage_;
  Page page_;
  size_t width_;
};

}  // namespace

std::string ToText(const Triage& triage, TerminalOptions options) { return TriageText(triage, options).Write(); }

}  // namespace inferdiag::core
