#include "log/parser.h"

#include "base/json_writer.h"

namespace inferdiag::core {
namespace {

void Write(const Record& record, std::string& lines) {
  if (record.message.empty()) return;
  lines += OnOneLine({{"line", record.line},
                      {"host", OrNull(record.origin().host)},
                      {"container", OrNull(record.origin().container)},
                      {"process", OrNull(record.origin().ProcessLabel())},
                      {"pid", OrNull(record.origin().pid)},
                      {"rank", OrNull(record.origin().rank)},
                      {"level", OrNull(std::string(NameOf(record.level)))},
                      {"time", OrNull(record.time.str())},
                      {"repeats", record.repeats},
                      {"indent", record.indent},
                      {"message", record.message}});
}

}  // namespace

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
