#pragma once

#include <string>
#include <string_view>

#include "base/enum_names.h"
#include "base/text.h"

namespace inferdiag::core {

// What a member of a JSON record, or a column of a table, holds. docs/logs.md describes each.
enum class MemberRole {
  kUnknown,
  kLine,
  kMessage,
  kText,
  kError,
  kErrorType,
  kTraceback,
  kResult,
  kMark,
  kKey,
  kValue,
  kIgnored,
  kNoLog,
  // These have the names of a prefix's captures.
  kTime,
  kLevel,
  kLogger,
  kHost,
  kContainer,
  kProcess,
  kPid,
  kRank,
  kDevice,
  kTag,
};
constexpr auto NamesOf(MemberRole /*unused*/) {
  return EnumNames("", "line", "message", "text", "error", "error_type", "traceback", "result", "mark", "key", "value",
                   "ignored", "no_log", "time", "level", "logger", "host", "container", "process", "pid", "rank",
                   "device", "tag");
}

// The roles of members' names, from `json_fields` in the knowledge. A name may be the end of a longer path, so
// "level.name" fits the member record.level.name.
class MemberNames {
 public:
  // If a name is added twice, it keeps its first role.
  void Add(std::string_view name, MemberRole role) { roles_.emplace(Lower(name), role); }
  void Add(const MemberNames& other) { roles_.insert(other.roles_.begin(), other.roles_.end()); }

  // `path` is in lower case, with dots between its keys. The longest name that fits decides.
  MemberRole RoleOf(std::string_view path) const {
    for (;;) {
      if (const auto found = roles_.find(path); found != roles_.end()) return found->second;
      const size_t dot = path.find('.');
      if (dot == std::string_view::npos) return MemberRole::kUnknown;
      path.remove_prefix(dot + 1);
    }
  }

  bool empty() const { return roles_.empty(); }

 private:
  NameMap<MemberRole> roles_;
};

}  // namespace inferdiag::core
