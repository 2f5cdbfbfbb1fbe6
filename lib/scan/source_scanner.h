#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "facts/fact_collector.h"
#include "input/line_map.h"
#include "input/unread.h"
#include "log/events/event_assembler.h"
#include "log/parse/quote_filter.h"
#include "log/parse/record_reader.h"
#include "scan/outside_evidence.h"
#include "scan/run.h"

namespace inferdiag::core {

// What was learnt from one file or stream.
struct ScannedSource {
  std::string name;
  std::vector<Run> runs;  // Never empty. Only those with trouble, and the last.
  FactCollector facts;
  std::string host;     // By outside evidence.
  std::string missing;  // Why it could not be read.
  std::vector<Unread> unread;
  LineMap line_map;
  int64_t broken_off_runs = 0;
  bool post = false;
  bool has_text = false;
  bool has_log = false;
  bool has_milestones = false;
  bool had_long_line = false;
  bool dropped_runs = false;
  bool is_archive = false;  // Its members are sources of their own.

  const std::string& node() const { return host.empty() ? name : host; }
};

// Reads one source's decoded bytes, in bounded memory. A copy goes on by itself from the same place.
class SourceScanner {
 public:
  SourceScanner(const Catalog& catalog, Forms& forms, std::string name);

  void Feed(std::string_view chunk);
  void AddEvidence(const OutsideEvidence& evidence);
  // One of the lines that stand for outside evidence.
  void Observe(std::string_view line);
  ScannedSource Finish(int64_t silent_seconds = 0) &&;

  const std::string& host() const { return source_.host; }

 private:
  void Filter(Record& record);
  void Take(const Record& record);
  void TakeImitation(Record record);
  void Take(const Event& event);
  void Take(const Event& event, Formed headline);
  void TakeMilestone(const Record& record);
  void TakeStart(const Milestone& start, const Record& record);
  void FoldLastRun();
  void StartRun();

  const LogFormats* formats_;
  const FactRules* facts_;
  const RuleSet* rules_;
  Forms* forms_;
  RecordReader reader_;
  QuoteFilter quotes_;
  EventAssembler assembler_;
  ScannedSource source_;
  int64_t skipped_lines_ = 0;
};

}  // namespace inferdiag::core
