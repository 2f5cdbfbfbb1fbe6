#include "input/parser.h"

#include <algorithm>

#include "base/limits.h"
#include "input/files/archive_reader.h"

namespace inferdiag::core {

void Parser::Write(const File& file, const Record& record, std::string& lines) const {
  if (record.message.empty()) return;
  JsonOut json = envelope_;
  json["file"] = OrNull(file.name);
  json["line"] = file.reader.line_map().LineOf(record.line);
  json["host"] = OrNull(record.process_id().host);
  json["container"] = OrNull(record.process_id().container);
  json["process"] = OrNull(record.process_id().ProcessLabel());
  json["pid"] = OrNull(record.process_id().pid);
  json["rank"] = OrNull(record.process_id().rank);
  json["device"] = OrNull(record.process_id().device);
  json["level"] = OrNull(std::string(NameOf(record.level == Level::kUnknown ? record.record_level : record.level)));
  json["time"] = OrNull(record.time.str());
  json["repeats"] = record.repeats;
  json["indent"] = record.indent;
  json["message"] = record.message;
  lines += OnOneLine(json);
}

Parser::File Parser::Open(std::string name) const {
  return {std::move(name), InputReader(*parser_, ExportReader::Order::kAsInFile), RecordReader(*parser_)};
}

void Parser::Feed(File& file, std::string_view chunk, std::string& lines) const {
  const auto write = [&](const Record& record) { Write(file, record, lines); };
  file.reader.Feed(chunk, [&](std::string_view text) { file.records.Feed(text, write); });
}

void Parser::Finish(File& file, std::string& lines) {
  const auto write = [&](const Record& record) { Write(file, record, lines); };
  const std::vector<Unread> unread =
      file.reader.Finish("", [&](std::string_view text) { file.records.Feed(text, write); });
  file.records.Finish(write);
  damaged_ = damaged_ ||
             std::ranges::any_of(unread, [](const Unread& it) { return it.reason != Unread::Reason::kNoLineFeeds; });
}

std::string Parser::Feed(std::string_view chunk) {
  std::string lines;
  Feed(input_, chunk, lines);
  return lines;
}

std::string Parser::Finish() {
  std::string lines;
  Finish(input_, lines);
  const auto member = [&](const std::string& name, ArchiveSink::Pull pull) {
    File file = Open(name);
    for (std::string_view chunk; !(chunk = pull()).empty();) Feed(file, chunk, lines);
    Finish(file, lines);
  };
  const auto unread = [&](const Unread& /*part*/) { damaged_ = true; };
  if (!input_.reader.archive().empty())
    ReadArchive("", input_.reader.archive(), {member, unread}, limits::kParsedArchiveBytes);
  return lines;
}

}  // namespace inferdiag::core
