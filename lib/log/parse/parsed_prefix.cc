#include "log/parse/parsed_prefix.h"

#include <absl/strings/ascii.h>

#include "base/text.h"

namespace inferdiag::core {
namespace {

Level LevelNamed(std::string_view name) {
  switch (absl::ascii_toupper(name.front())) {
    case 'T':
    case 'D':
      return Level::kDebug;
    case 'I':
      return Level::kInfo;
    case 'W':
      return Level::kWarning;
    case 'E':
      return Lower(name) == "event" ? Level::kInfo : Level::kError;
    case 'C':
    case 'F':
      return Level::kFatal;
    default:
      return Level::kUnknown;
  }
}

}  // namespace

void ParsedPrefix::AddField(std::string_view name, std::string_view value, std::string_view text) {
  const Span span = Span::Of(value, text);
  if (name == "time") time = span;
  if (name == "logger") logger = span;
  if (name == "repeats") repeats = span;
  if (name == "level") level = LevelNamed(value);
  if (name == "record_level") record_level = LevelNamed(value);
  if (name == "partial") more_follows = true;
  if (const auto field = EnumNamed<Name::Field>(name)) names.push_back({*field, span});
}

}  // namespace inferdiag::core
