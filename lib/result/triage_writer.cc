#include "result/triage_writer.h"

#include "result/report_writer.h"

namespace inferdiag::core {
namespace {

JsonOut WriteGroup(const Triage::Group& group) {
  return {{"fingerprint", group.root_cause.fingerprint},
          {"count", group.files.size()},
          {"status", NameOf(group.status)},
          {"root_cause", WriteFinding(group.root_cause)},
          {"engines", group.engines},
          {"devices", group.devices},
          {"files", group.files}};
}

JsonOut WriteUnreadable(const Triage::Unreadable& it) { return {{"file", it.file}, {"reason", it.reason}}; }

}  // namespace

JsonOut MembersOf(const Triage& triage) {
  return {{"groups", List(triage.groups, WriteGroup)},
          {"no_failure", triage.no_failure},
          {"unreadable", List(triage.unreadable, WriteUnreadable)},
          {"bytes_scanned", triage.bytes_scanned}};
}

}  // namespace inferdiag::core
