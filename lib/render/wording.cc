#include "render/wording.h"

namespace inferdiag::core::sharing {

std::string Wording::Join(std::vector<std::string> parts, const Phrase& separator) const {
  std::erase(parts, "");
  return core::Join(parts, separator.In(language_));
}

std::string Wording::Who(const ProcessId& process_id) const {
  const Wording& say = *this;
  const bool name_gives_rank = process_id.process.find("rank") != std::string::npos;
  return Join({process_id.ProcessLabel(),
               process_id.rank && !name_gives_rank ? say(phrases::kRank, *process_id.rank) : "",
               process_id.device ? say(phrases::kDevice, *process_id.device) : "",
               process_id.container.empty() ? "" : say(phrases::kContainer, process_id.container),
               process_id.host.empty() ? "" : say(phrases::kHost, process_id.host)});
}

std::string Wording::Where(const Place& place) const {
  if (!place.line) return place.file;
  return place.file.empty() ? (*this)(phrases::kLine, *place.line) : place.file + ":" + std::to_string(*place.line);
}

}  // namespace inferdiag::core::sharing
