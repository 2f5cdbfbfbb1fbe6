#include "log/parser.h"

namespace inferdiag::core {

void Parser::Write(const Record& record, std::string& lines) const {
  if (record.message.empty()) return;
  JsonOut json = envelope_;
  json["line"] = record.line;
  json["host"] = OrNull(record.origin().host);
  json["container"] = OrNull(record.origin().container);
  json["process"] = OrNull(record.origin().ProcessLabel());
  json["pid"] = OrNull(record.origin().pid);
  json["rank"] = OrNull(record.origin().rank);
  json["device"] = OrNull(record.origin().device);
  json["level"] = OrNull(std::string(NameOf(record.level)));
  json["time"] = OrNull(record.time.str());
  json["repeats"] = record.repeats;
  json["indent"] = record.indent;
  json["message"] = record.message;
  lines += OnOneLine(json);
}

std::string Parser::Feed(std::string_view chunk) {
  std::string lines;
  const auto write = [&](const Record& record) { Write(record, lines); };
  decoder_.Feed(chunk, [&](std::string_view text) { reader_.Feed(text, write); });
  return lines;
}

std::string Parser::Finish() {
  std::string lines;
  const auto write = [&](const Record& record) { Write(record, lines); };
  decoder_.Finish([&](std::string_view text) { reader_.Feed(text, write); });
  reader_.Finish(write);
  return lines;
}

}  // namespace inferdiag::core
