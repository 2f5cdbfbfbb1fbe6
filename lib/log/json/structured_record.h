#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "log/json/member_names.h"
#include "log/level.h"

namespace inferdiag::core {

// One record of a JSON logger or a log service, whatever its members were called:
//
//   {"ts": 1773480001, "levelname": "ERROR", "msg": "start failed", "exc_text": "Traceback (most recent..."}
//          time                     level           passages[0]                 passages[1]
struct StructuredRecord {
  // Some lines of the log, and where their value is in the text that was read.
  struct Passage {
    std::string text;
    size_t offset = 0;
  };

  std::vector<Passage> passages;                           // Never empty.
  std::vector<std::pair<MemberRole, std::string>> fields;  // The time, the host and so on.
  Level level = Level::kUnknown;
  bool is_reply = false;    // An answer such as an API's error, and not a log's record. Other members may matter too.
  bool is_guessed = false;  // No member has a known name for a message, so the longest was taken.
  bool is_nested = false;   // An item of a list, and not a whole JSON value.

  // Empty if the record has no such field.
  std::string_view Field(MemberRole role) const;
};

// Collects the members of one record, and decides which of them are lines of a log.
class RecordBuilder {
 public:
  using Passage = StructuredRecord::Passage;

  void Add(MemberRole role, Passage value);
  // Takes over the host and the container of an enclosing record, where this one has none.
  void Inherit(const RecordBuilder& outer);
  // Some services write a member as {"key": NAME, "value": VALUE}. If this record is such a pair, returns both parts.
  std::optional<std::pair<std::string, Passage>> TakePair();
  bool is_no_log() const { return is_no_log_; }
  bool has_time() const { return !record_.Field(MemberRole::kTime).empty(); }

  // Returns nothing if the record holds no line of a log.
  std::optional<StructuredRecord> Finish() &&;

 private:
  bool Has(MemberRole role) const;
  void Take(MemberRole role);
  void TakeErrors();
  void TakeUnknown();

  StructuredRecord record_;
  std::vector<std::pair<MemberRole, Passage>> values_;
  bool is_marked_ = false;
  bool says_failed_ = false;
  bool is_no_log_ = false;
};

}  // namespace inferdiag::core
