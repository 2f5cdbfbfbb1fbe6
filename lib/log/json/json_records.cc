#include "log/json/json_records.h"

#include <absl/strings/ascii.h>

#include <array>
#include <charconv>
#include <iterator>

#include "base/json/json_writer.h"
#include "base/limits.h"

// Two parsers feed one RecordFinder. simdjson is the faster, and reads whole lines. nlohmann's event parser reads the
// rest, because simdjson gives no offsets, and gives nothing at all for a value that is cut short.
namespace inferdiag::core {
namespace {

using Passage = StructuredRecord::Passage;

// An iterator over a text and then one extra quote, which closes a string that was cut short. All copies share one
// position, which tells how far the parser has read.
struct Cursor {
  // NOLINTBEGIN(readability-identifier-naming)
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = char;
  // NOLINTEND(readability-identifier-naming)

  char operator*() const { return *at < text.size() ? text[*at] : '"'; }
  Cursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator!=(const Cursor& /*end*/) const { return *at <= text.size(); }

  std::string_view text;
  size_t* at;
};

std::string Decimal(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

class RecordFinder {
 public:
  RecordFinder(const MemberNames& names, JsonRecords& found) : names_(names), found_(found) {}

  // Gives a value from simdjson as the events that nlohmann's parser would have given.
  void Replay(simdjson::dom::element value) {
    if (value.is_string()) {
      Scalar(std::string(value.get_string().value_unsafe()), false);
    } else if (value.is_uint64()) {
      number_unsigned(value.get_uint64().value_unsafe());
    } else if (value.is_number()) {
      Number(Decimal(value.get_double().value_unsafe()));
    } else if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) {
      Open(false);
      for (const auto [name, member] : object) {
        key(name);
        Replay(member);
      }
      Close();
    } else if (simdjson::dom::array list; value.get(list) == simdjson::SUCCESS) {
      Open(true);
      for (const simdjson::dom::element item : list) Replay(item);
      Close();
    }
  }

  // The parser's events.
  bool null() { return true; }
  bool boolean(bool /*value*/) { return true; }
  bool binary(JsonOut::binary_t& /*value*/) { return true; }
  bool number_integer(int64_t value) { return Number(std::to_string(value)); }
  bool number_unsigned(uint64_t value) {
    // journald writes a message that has colours as a list of bytes.
    if (!open_.empty() && open_.back().is_list && IsText(open_.back().role) && value <= UINT8_MAX) {
      open_.back().bytes += static_cast<char>(value);
      return true;
    }
    return Number(std::to_string(value));
  }
  bool number_float(double /*value*/, const std::string& text) { return Number(text); }
  bool string(std::string& text) { return Scalar(std::move(text), false); }
  bool start_object(size_t /*size*/) { return Open(false); }
  bool start_array(size_t /*size*/) { return Open(true); }
  bool end_object() { return Close(); }
  bool end_array() { return Close(); }
  bool key(std::string_view name) {
    Container& object = open_.back();
    path_.resize(object.path_size);
    path_ += '.';
    for (const char byte : Head(name, limits::kValueBytes)) path_ += absl::ascii_tolower(byte);
    object.role = object.is_ignored ? MemberRole::kIgnored : names_.RoleOf(path_);
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const JsonOut::exception& /*error*/) {
    return false;
  }

  void CloseAll() {
    while (!open_.empty()) Close();
  }

 private:
  struct Container {
    bool is_list;
    bool is_record;
    bool is_ignored;
    size_t path_size;
    MemberRole role;  // Of an object's current member, or of a list's items.
    std::string bytes;
    std::vector<Passage> strings;  // The items of a list whose role is not known.
  };

  static bool IsText(MemberRole role) { return role == MemberRole::kLine || role == MemberRole::kMessage; }

  bool Open(bool is_list) {
    const bool is_item = open_.empty() || open_.back().is_list;
    const MemberRole role = open_.empty() ? MemberRole::kUnknown : open_.back().role;
    if (!open_.empty() && is_item) path_.resize(open_.back().path_size);
    if (is_item) builders_.emplace_back();
    const bool is_ignored = role == MemberRole::kIgnored;
    open_.push_back({is_list, is_item, is_ignored, path_.size(), is_item && !is_ignored ? MemberRole::kUnknown : role});
    return open_.size() <= limits::kNesting;
  }

  bool Number(std::string text) { return Scalar(std::move(text), true); }

  bool Scalar(std::string text, bool is_number) {
    Passage value{std::move(text), found_.size - 1};
    if (open_.empty()) {
      if (!is_number) found_.records.push_back({.passages = {std::move(value)}, .is_guessed = true});
      return true;
    }
    Container& container = open_.back();
    RecordBuilder& builder = builders_.back();
    // The items in a row of a table, such as Loki's [time, line], have no names.
    const bool is_row = container.is_list && container.is_record && open_.size() > 1 && !container.is_ignored;
    if (is_row && !builder.has_time()) {
      builder.Add(MemberRole::kTime, value);
      if (builder.has_time()) return true;
    }
    if (is_number && container.role < MemberRole::kTime) return true;
    if (container.is_list && !is_row && container.role == MemberRole::kUnknown) {
      container.strings.push_back(std::move(value));
    } else {
      builder.Add(container.role, std::move(value));
    }
    return true;
  }

  bool Close() {
    Container closed = std::move(open_.back());
    open_.pop_back();
    if (!closed.bytes.empty()) builders_.back().Add(closed.role, {std::move(closed.bytes), found_.size - 1});
    if (closed.strings.size() > 1 && !builders_.front().is_no_log()) {
      found_.records.push_back({.passages = std::move(closed.strings), .is_guessed = true, .is_nested = true});
    }
    if (!closed.is_record) return true;
    RecordBuilder builder = std::move(builders_.back());
    builders_.pop_back();
    if (auto pair = builders_.empty() ? std::nullopt : builder.TakePair()) {
      builders_.back().Add(names_.RoleOf(pair->first), std::move(pair->second));
      return true;
    }
    for (auto outer = builders_.rbegin(); outer != builders_.rend(); ++outer) builder.Inherit(*outer);
    if (builders_.empty() && builder.is_no_log()) found_.records.clear();
    if (std::optional<StructuredRecord> record = std::move(builder).Finish()) {
      record->is_nested = !builders_.empty();
      found_.records.push_back(*std::move(record));
    }
    return true;
  }

  const MemberNames& names_;
  JsonRecords& found_;
  std::string path_;
  std::vector<Container> open_;
  std::vector<RecordBuilder> builders_;
};

}  // namespace

JsonRecords ReadJsonRecords(std::string_view text, const MemberNames& names) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n\\") + 1);
  JsonRecords found;
  RecordFinder finder(names, found);
  const Cursor cursor{text, &found.size};
  const bool parsed = JsonOut::sax_parse(cursor, cursor, &finder, JsonOut::input_format_t::json, false);
  found.is_whole = parsed && found.size <= text.size();
  found.size = std::min(found.size, text.size());
  finder.CloseAll();
  return found;
}

std::optional<JsonRecords> JsonLineReader::Read(std::string_view line, const MemberNames& names) {
  if (parser_.capacity() < line.size() && parser_.allocate(2 * line.size(), limits::kNesting) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
  padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
  simdjson::dom::element root;
  if (parser_.parse(padded_.data(), line.size(), false).get(root) != simdjson::SUCCESS) return std::nullopt;
  JsonRecords found{.size = line.size(), .is_whole = true};
  RecordFinder(names, found).Replay(root);
  return found;
}

}  // namespace inferdiag::core
