#include "input/line_preview.h"

#include "base/limits.h"
#include "log/json/json_records.h"
#include "log/lines/normalize.h"

namespace inferdiag::core {
namespace {

std::string FirstLineOf(std::string_view text) {
  text = text.substr(0, limits::kLineBytes);
  return NormalizeText(text.substr(0, std::min(text.find('\n'), text.find('\r'))));
}

}  // namespace

LinePreview LinePreviewer::operator()(std::string_view text) const {
  parser_->ClearIfFull();
  LinePreview preview;
  std::string unpacked = FirstLineOf(text);
  std::string_view line = unpacked;
  ParsedLine* parsed = &parser_->Parse(line);
  bool after_header = false;
  for (size_t count = 0, next = 0; count < limits::kPrefixesPerLine && next < parsed->prefixes.size(); ++count) {
    const ParsedPrefix& found = *parsed->prefixes[next++];
    if (found.IsMessageOf(line)) break;
    const Prefix& prefix = *found.prefix;
    after_header = after_header || prefix.kind == Prefix::Kind::kHeader;
    std::string time(found.time.In(line));
    if (prefix.json_fields.empty()) {
      for (const ParsedPrefix::Name& name : found.names) preview.process.append(name.value.In(line)) += ' ';
      line = found.RestOf(line);
    } else {
      const JsonRecords json = ReadJsonRecords(ValidUtf8(line), prefix.json_fields);
      if (json.records.empty() || json.records.back().is_guessed || json.records.back().is_nested) break;
      time = json.records.back().Field(MemberRole::kTime);
      const bool is_log_record = json.is_whole && (!time.empty() || prefix.IsOnlyPrintedByPrograms());
      preview.is_record = preview.is_record || (count == 0 && is_log_record);
      line = unpacked = FirstLineOf(json.records.back().passages.front().text);
      parsed = &parser_->Parse(line, after_header);
      next = 0;
    }
    if (preview.time.empty() && !time.empty()) {
      preview.time = std::move(time);
      preview.has_transport_time = prefix.kind == Prefix::Kind::kTransport;
    }
    preview.is_tagged = preview.is_tagged || prefix.IsOnlyPrintedByPrograms();
  }
  line = Trim(line);
  if (const auto* rule =
          line.empty() ? nullptr : parser_->formats().kinds().FirstIn(parser_->MatchesOf(line, parsed))) {
    preview.has_shape = true;
    preview.kind = (*rule)->kind;
  }
  return preview;
}

bool LinePreviewer::HasQuoteIn(std::string_view line) const {
  const LogFormats& formats = parser_->formats();
  return formats.quotes().FirstIn(formats.patterns().Match(line.substr(0, limits::kLineBytes))) != nullptr;
}

}  // namespace inferdiag::core
