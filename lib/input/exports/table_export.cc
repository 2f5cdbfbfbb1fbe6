#include <algorithm>
#include <optional>

#include "input/exports/exports.h"

namespace inferdiag::core {
namespace {

using Cell = StructuredRecord::Passage;

struct TableHeader {
  bool Has(MemberRole role) const { return std::ranges::count(columns, role) > 0; }
  bool NamesMessage() const { return Has(MemberRole::kLine) || Has(MemberRole::kMessage); }

  char separator;
  std::vector<MemberRole> columns;
};

// Reads a quoted cell, starting just after its opening quote. Returns false if the text ends inside the cell.
bool ReadQuoted(std::string_view text, size_t& at, std::string& cell) {
  for (size_t quote = text.find('"', at); quote != std::string_view::npos; quote = text.find('"', at)) {
    cell += text.substr(at, quote - at);
    at = quote + 1;
    if (!text.substr(at).starts_with('"')) return true;
    cell += text[at++];
  }
  cell += text.substr(at);
  at = text.size();
  return false;
}

// Reads one row as RFC 4180 describes, and moves `at` past it.
std::vector<Cell> ReadRow(std::string_view text, char separator, size_t& at, bool& is_whole) {
  const std::string stops = {separator, '\n'};
  std::vector<Cell> cells;
  do {
    Cell& cell = cells.emplace_back(Cell{.offset = at});
    if (text.substr(at).starts_with('"')) is_whole = ReadQuoted(text, ++at, cell.text);
    const size_t end = std::min(text.find_first_of(stops, at), text.size());
    cell.text += text.substr(at, end - at);
    if (cell.text.ends_with('\r')) cell.text.pop_back();
    at = end;
  } while (at < text.size() && text[at++] == separator);
  return cells;
}

std::optional<TableHeader> HeaderIn(std::string_view line, const MemberNames& names) {
  constexpr size_t kLongestName = 120;
  std::optional<TableHeader> best;
  for (const char separator : {',', '\t', ';'}) {
    if (separator != ',' && line.find(separator) == std::string_view::npos) continue;
    size_t at = 0;
    bool is_whole = true;
    TableHeader header{separator};
    for (const Cell& cell : ReadRow(line, separator, at, is_whole)) {
      is_whole = is_whole && cell.text.size() <= kLongestName && cell.text.find_first_of("={") == std::string::npos;
      if (is_whole) header.columns.push_back(names.RoleOf(Lower(Trim(cell.text, " \\"))));
    }
    const bool is_table = header.columns.size() > 1 || line.starts_with('"');
    if (is_whole && is_table && (header.Has(MemberRole::kTime) || header.NamesMessage()) &&
        (!best || header.columns.size() > best->columns.size())) {
      best = std::move(header);
    }
  }
  return best;
}

}  // namespace

bool IsTableHeader(std::string_view line, const MemberNames& names) { return HeaderIn(line, names).has_value(); }

ExtractedLog LogInTable(std::string_view file, const LinePreviewer& preview) {
  size_t at = 0;
  size_t title_end = 0;
  std::optional<TableHeader> header;
  while (!header && at < file.size()) {
    title_end = at;
    at = std::min(file.find('\n', at), file.size() - 1) + 1;
    header = HeaderIn(Trim(file.substr(title_end, at - title_end)), preview.json_fields());
  }
  std::vector<StructuredRecord> records;
  bool is_whole = true;
  while (header && at < file.size()) {
    const size_t begin = at;
    std::vector<Cell> cells = ReadRow(file, header->separator, at, is_whole);
    RecordBuilder builder;
    if (cells.size() == header->columns.size()) {
      for (size_t column = 0; column < cells.size(); ++column) {
        // Every row has every column, so an empty cell means that the field is absent.
        if (!cells[column].text.empty()) builder.Add(header->columns[column], std::move(cells[column]));
      }
    } else {
      builder.Add(MemberRole::kLine, {std::string(file.substr(begin, at - begin)), begin});
    }
    if (std::optional<StructuredRecord> record = std::move(builder).Finish()) records.push_back(*std::move(record));
  }

  ExtractedLog log(file);
  if (header && (header->NamesMessage() || header->Has(MemberRole::kText))) {
    std::erase_if(records, [](const StructuredRecord& it) { return it.is_guessed; });
  } else if (!GuessesHoldLog(records, preview)) {
    records.clear();
  }
  log.AddPlain(0, records.empty() ? file.size() : title_end);
  for (const StructuredRecord& record : records) log.AddRecord(record, true);
  log.ends_in_export = !records.empty();
  log.is_damaged = log.ends_in_export && !is_whole;
  return log;
}

}  // namespace inferdiag::core
