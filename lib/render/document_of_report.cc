#include "render/document_parts.h"
#include "render/document_phrases.h"
#include "render/documents.h"
#include "render/html/lanes.h"

namespace inferdiag::core::sharing {
namespace {

std::vector<Prose> BadgesOf(const Report& report, const Wording& say) {
  std::vector<std::string> badges = {say(phrases::kStatuses, report.status), say(phrases::kOutcomes, report.outcome)};
  const std::optional<Finding>& root = report.root_cause;
  if (root) {
    if (report.status == Status::kDiagnosed)
      badges[0] += say(words::kAside, say(phrases::kConfidences, root->confidence));
    if (root->restart_helps)
      badges.push_back(say(*root->restart_helps ? phrases::kRestartHelps : phrases::kRestartIsFutile));
    if (root->category != Category::kUnknown) badges.push_back(say(words::kCategories, root->category));
  }
  std::vector<Prose> shown;
  for (const std::string& badge : badges) {
    if (!badge.empty()) shown.push_back(Prose::Words(badge));
  }
  if (root) shown.push_back(Prose::Code(root->id));
  return shown;
}

std::string TimesOf(const Finding& finding, const Wording& say) {
  return finding.count > 1 ? say(phrases::kTimes, finding.count) : "";
}

Section CauseSection(const Report& report, const Finding& root, const Wording& say) {
  constexpr auto kHeadings =
      std::to_array({words::kCause, words::kDecisiveError, words::kSymptom, words::kSymptom, words::kSymptom});
  Section section = SectionOf(say(kHeadings, report.status), AccountOf(root, say));
  const std::string who = say.Who(root.process_id);
  const std::string circumstances =
      say.Join({who.empty() ? "" : say(root.count > 1 ? phrases::kFirstIn : phrases::kFrom, who),
                say(phrases::kPhases, root.phase), TimesOf(root, say),
                report.hang && report.hang->seconds ? say(phrases::kSeconds, *report.hang->seconds) : ""},
               phrases::kSemicolon);
  if (!circumstances.empty()) section.blocks.emplace_back(Prose::Words(circumstances));
  return section;
}

Section ProcessesSection(const Report& report, const Wording& say) {
  Section section = SectionOf(say(words::kProcesses), {});
  if (report.root_cause && !report.processes.empty()) section.blocks.emplace_back(TimelineOf(report.processes, say));
  if (report.hang && !report.hang->last_progress.empty()) {
    Table table{{say(words::kProcess), say(words::kWhen), say(words::kWhere), say(words::kLastProgress)}};
    for (const Hang::Progress& it : report.hang->last_progress) {
      table.rows.push_back({Prose::Words(say.Who(it.process_id)), Prose::Words(it.time),
                            Prose::Words(say.Where(it.evidence.place)), Prose::Code(Brief(it.evidence))});
    }
    section.blocks.emplace_back(std::move(table));
  } else if (report.processes.size() == 1) {
    section.length = Section::Length::kTooLongToPaste;
  }
  return section;
}

Prose WithPlace(Prose text, const Finding& finding, const Wording& say) {
  const std::string about =
      say.Join({finding.evidence.empty() ? "" : say.Where(finding.evidence.front().place), TimesOf(finding, say)});
  return text.Append(Prose::Words(about.empty() ? "" : say(words::kAside, about)));
}

Prose TitleOf(const Finding& finding) { return Prose::Words(finding.title); }

// In the log's own words, so that the reader knows which alarming lines to pass over.
Prose QuoteOf(const Finding& finding) {
  return finding.evidence.empty() ? TitleOf(finding) : Prose::Code(Brief(finding.evidence.front()));
}

Section ListSection(const Phrase& heading, std::span<const Finding> findings, Prose (*describe)(const Finding&),
                    const Wording& say) {
  std::vector<Prose> items;
  for (const Finding& finding : findings) items.push_back(WithPlace(describe(finding), finding, say));
  return BulletsSection(say(heading), std::move(items));
}

// Such as that it holds no log, which comes before any word that all is well.
bool WarnsOfInput(const Report& report) {
  return !report.notes.empty() && report.notes.front().severity == Severity::kWarning &&
         report.notes.front().evidence.empty();
}

}  // namespace

Document DocumentOf(const Report& report) {
  const Wording say(report.language);
  Document document{report.language, Tone::kGood, Prose::Words(say(phrases::kNoFailure)), SetupOf(report.facts, say),
                    BadgesOf(report, say)};
  std::vector<Section>& sections = document.sections;
  std::span<const Finding> notes = report.notes;
  const std::optional<Finding>& root = report.root_cause;
  if (root) {
    const bool diagnosed = report.status == Status::kDiagnosed;
    document.tone = Tone::kError;
    document.title = TitleOf(*root);
    sections.push_back(CauseSection(report, *root, say));
    sections.push_back(
        SectionOf(say(diagnosed ? words::kFixes : words::kNextSteps), AdviceOf(*root, report.suggested_command, say)));
  } else if (WarnsOfInput(report)) {
    const Finding& warning = notes.front();
    notes = notes.subspan(1);
    document.tone = Tone::kWarning;
    document.title = TitleOf(warning);
    document.badges = {Prose::Code(warning.id)};
    if (report.status == Status::kInconclusive)
      document.badges.insert(document.badges.begin(), Prose::Words(say(phrases::kStatuses, report.status)));
    sections.push_back(SectionOf(say(words::kSymptom), AccountOf(warning, say)));
    sections.push_back(SectionOf(say(words::kNextSteps), AdviceOf(warning, "", say)));
  }
  sections.push_back(ProcessesSection(report, say));
  sections.push_back(DifferencesSection(report.differences, say));
  if (root && !root->context.empty()) {
    sections.push_back(TooLongToPaste(SectionOf(say(words::kInContext), ListingsOf(*root, root->context))));
  }
  sections.push_back(ListSection(words::kEffects, report.consequences, QuoteOf, say));
  sections.push_back(ListSection(words::kOtherFailures, report.other_failures, TitleOf, say));
  sections.push_back(ListSection(words::kNotes, notes, TitleOf, say));
  sections.push_back(EnvironmentSection(report.facts, say));
  if (root)
    sections.push_back(TooLongToPaste(BulletsSection(say(words::kSources), EachAs(Prose::Link, root->sources))));
  return document;
}

}  // namespace inferdiag::core::sharing
