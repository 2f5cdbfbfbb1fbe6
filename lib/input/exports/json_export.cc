#include <algorithm>

#include "input/exports/exports.h"
#include "log/json/json_records.h"

namespace inferdiag::core {
namespace {

struct JsonValue {
  size_t begin;
  JsonRecords found;
};

size_t EndOfLine(std::string_view text, size_t from) { return std::min(text.find('\n', from), text.size()); }

// Finds the JSON values that contain records. A value starts a line, or follows another value.
std::vector<JsonValue> ValuesIn(std::string_view file, const LinePreviewer& preview) {
  std::vector<JsonValue> values;
  for (size_t at = 0; (at = file.find_first_not_of(" \t\r\n,", at)) != std::string_view::npos;) {
    constexpr size_t kOpeningBytes = 64;
    const std::string_view opening = file.substr(at, kOpeningBytes);
    const bool begins_line = at == 0 || file[at - 1] == '\n';
    if (!MayBeginJson(opening.substr(0, opening.find('\n'))) || (begins_line && preview(file.substr(at)).is_record)) {
      at = EndOfLine(file, at);
      continue;
    }
    JsonRecords found = ReadJsonRecords(file.substr(at), preview.json_fields());
    const size_t end = at + std::max<size_t>(found.size, 1);
    const size_t next = found.is_whole ? end : EndOfLine(file, end - 1);
    if (!found.records.empty() || end >= Trim(file).size()) values.push_back({at, std::move(found)});
    at = next;
  }
  return values;
}

}  // namespace

bool MayBeginJson(std::string_view line) {
  line = Trim(line);
  if (!line.starts_with('{') && !line.starts_with('[')) return false;
  const std::string_view rest = Trim(line.substr(1));
  return rest.empty() || rest.starts_with('"') ||
         (line.starts_with('[') && rest.find_first_of("{[") == 0 && MayBeginJson(rest.substr(0, 16)));
}

ExtractedLog LogInJson(std::string_view file, const LinePreviewer& preview) {
  std::vector<JsonValue> values = ValuesIn(file, preview);
  const bool trusts_guesses =
      std::ranges::any_of(values, [&](const JsonValue& value) { return GuessesHoldLog(value.found.records, preview); });
  ExtractedLog log(file);
  size_t done = 0;
  for (auto& [begin, found] : values) {
    const bool is_last = Trim(file.substr(begin + found.size)).empty();
    log.ends_in_export = is_last && !found.is_whole;
    // If some records have a known message field, the guessed ones are other data.
    const auto is_known = [](const StructuredRecord& it) { return !it.is_guessed && !it.is_reply; };
    if (!trusts_guesses || std::ranges::any_of(found.records, is_known)) {
      std::erase_if(found.records, [](const StructuredRecord& it) { return it.is_guessed; });
    }
    if (found.records.empty()) continue;
    if (!Trim(file.substr(done, begin - done), " \t\r\n,").empty()) log.AddPlain(done, begin);
    done = begin;
    for (StructuredRecord& record : found.records) {
      for (StructuredRecord::Passage& passage : record.passages)
        passage.offset = std::min(passage.offset + begin, file.size());
      log.AddRecord(record);
    }
    // People often paste only the start of an API's reply, so an incomplete reply does not count as damage.
    const bool is_reply = std::ranges::all_of(found.records, &StructuredRecord::is_reply);
    log.is_damaged = log.is_damaged || (!found.is_whole && (!is_reply || found.records.size() > 1));
    if (is_reply) continue;
    log.ends_in_export = is_last;
    // After a syntax error, continue as plain text from the last record. The string that has the error was not read,
    // and it may be most of the log.
    const size_t stop = begin + found.size;
    const size_t last_read = found.records.back().passages.back().offset + 1;
    done = found.is_whole || is_last ? stop : std::clamp(last_read, begin, stop);
  }
  if (!Trim(file.substr(done)).empty()) log.AddPlain(done, file.size());
  return log;
}

}  // namespace inferdiag::core
