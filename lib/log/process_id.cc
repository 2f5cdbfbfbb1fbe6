#include "log/process_id.h"

#include "base/hash.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

// Some libraries print -1 for "none".
void SetIndex(std::optional<int64_t>& field, std::string_view text) {
  if (const std::optional<int64_t> value = ParseInteger(text); value && *value >= 0) field = value;
}

}  // namespace

void ProcessId::Set(std::string_view name, std::string_view value) {
  if (name == "host") host = value;
  if (name == "container") container = value;
  if (name == "process") process = value;
  if (name == "pid") SetIndex(pid, value);
  if (name == "rank") SetIndex(rank, value);
  if (name == "device") SetIndex(device, value);
}

void ProcessId::CompleteFrom(const ProcessId& other) {
  if (host.empty()) host = other.host;
  if (container.empty()) container = other.container;
  if (process.empty()) process = other.process;
  if (!pid) pid = other.pid;
  if (!rank) rank = other.rank;
  if (!device) device = other.device;
}

std::string ProcessId::ProcessLabel() const {
  if (!pid) return process;
  return process + (process.empty() ? "pid=" : " pid=") + std::to_string(*pid);
}

std::string ProcessId::Identity() const {
  std::string own = ProcessLabel();
  if (!pid && rank) own += '#' + std::to_string(*rank);
  if (host.empty() && container.empty()) return own;
  return host + '/' + container + '/' + own;
}

uint64_t ProcessId::HashOfIdentity() const {
  const int64_t number = pid ? *pid + 1 : -1 - rank.value_or(-1);
  return StableHash(host, StableHash(container, StableHash(process, (number + 1) * kHashSeed)));
}

}  // namespace inferdiag::core
