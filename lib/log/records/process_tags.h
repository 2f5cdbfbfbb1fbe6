#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/hash.h"
#include "log/parse/parsed_prefix.h"
#include "log/process_id.h"

namespace inferdiag::core {

// What the prefixes of a line say about the process that printed it. Lines that say the same share one object.
//
//   api-1 | (Worker pid=7) E0314 09:20:01 42 core.cc:70] ...     stream "api-1/Worker/7/"
struct ProcessTags {
  ProcessId id;
  std::string identity;  // ProcessId::Identity().
  uint64_t key = 0;      // A hash of all the names. Zero if there are none.

  // The names that are on every line of the process, outermost first. A header's names are left out, because a
  // traceback has a header on its first line only. Lines of one stream are joined into events.
  std::string stream;
  uint64_t stream_key = 0;  // A hash of `stream`. Zero if that is empty.
};

// Makes the ProcessTags of one source, and reuses those that it made lately.
class ProcessTagTable {
 public:
  using Tags = std::shared_ptr<const ProcessTags>;

  // For a line that names no process.
  const Tags& none() const { return none_; }

  // `outer` with the names that one more prefix gives. The prefix was parsed from `text`.
  const Tags& With(const ProcessTags& outer, const ParsedPrefix& prefix, std::string_view text);

 private:
  Tags none_ = std::make_shared<const ProcessTags>();
  absl::flat_hash_map<uint64_t, Tags, KeyIsHash> by_key_;
};

}  // namespace inferdiag::core
