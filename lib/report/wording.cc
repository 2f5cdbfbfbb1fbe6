#include "report/wording.h"

namespace inferdiag::core::sharing {

std::string Wording::Join(std::vector<std::string> parts, const Phrase& separator) const {
  std::erase(parts, "");
  return core::Join(parts, separator.In(language_));
}

std::string Wording::Who(const Origin& origin) const {
  const Wording& say = *this;
  const bool name_gives_rank = origin.process.find("rank") != std::string::npos;
  return Join({origin.ProcessLabel(), origin.rank && !name_gives_rank ? say(phrases::kRank, *origin.rank) : "",
               origin.device ? say(phrases::kDevice, *origin.device) : "",
               origin.container.empty() ? "" : say(phrases::kContainer, origin.container),
               origin.host.empty() ? "" : say(phrases::kHost, origin.host)});
}

std::string Wording::Where(const Place& place) const {
  if (!place.line) return place.file;
  return place.file.empty() ? (*this)(phrases::kLine, *place.line) : place.file + ":" + std::to_string(*place.line);
}

}  // namespace inferdiag::core::sharing
