#include "base/json/json_reader.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "base/json/json_writer.h"
#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

// simdjson says what is wrong but not where, so the slower parser is asked once a text is known to be bad.
std::string DescribeSyntaxError(std::string_view text, simdjson::error_code code) {
  if (code == simdjson::DEPTH_ERROR)
    return absl::StrFormat("nested deeper than the limit of %d levels", limits::kNesting);
  if (code == simdjson::EMPTY) return simdjson::error_message(code);
  try {
    std::ignore = JsonOut::parse(text, [](auto&&... /*unused*/) { return false; });  // Keeps nothing.
  } catch (const JsonOut::exception& error) {
    const std::string_view message = error.what();
    return std::string(Head(message.substr(message.find("] ") + 2), 300));
  }
  return simdjson::error_message(code);
}

void VisitLeaves(const Json& json, const std::string& path, bool numbered,
                 absl::FunctionRef<void(const std::string&, std::string)> take) {
  if (path.size() > limits::kValueBytes) return;
  const auto descend = [&](std::string_view key, const Json& below) {
    VisitLeaves(below, std::string(path).append(path.empty() || key.empty() ? "" : ".").append(key), numbered, take);
  };
  if (json.IsObject()) {
    json.ForEachMember(descend);
  } else if (json.IsList()) {
    size_t index = 0;
    json.ForEachItem([&](const Json& item) { descend(numbered ? std::to_string(index++) : "", item); });
  } else if (json) {
    take(path, json.ScalarText());
  }
}

}  // namespace

template <typename T>
T Json::As(std::string_view description) const {
  T result{};
  if (!value_) Fail(absl::StrFormat("is missing; it must be %s", description));
  if (value_->get(result) != simdjson::SUCCESS) Fail(absl::StrFormat("must be %s", description));
  return result;
}

Json::operator bool() const { return value_ && !value_->is_null(); }
bool Json::IsString() const { return value_ && value_->is_string(); }
bool Json::IsInteger() const { return value_ && value_->is_int64(); }
bool Json::IsList() const { return value_ && value_->is_array(); }
bool Json::IsObject() const { return value_ && value_->is_object(); }

Json Json::operator[](std::string_view key) const {
  simdjson::dom::element member;
  const bool found = *this && As<simdjson::dom::object>("an object").at_key(key).get(member) == simdjson::SUCCESS;
  return {*this, found ? std::optional(member) : std::nullopt, key, 0};
}

void Json::Allow(std::initializer_list<std::string_view> keys, std::initializer_list<std::string_view> more) const {
  if (document_->checked) return;
  ForEachMember([&](std::string_view key, const Json& member) {
    if (std::ranges::count(keys, key) + std::ranges::count(more, key) == 0) member.Fail("is not a known key here");
  });
}

void Json::LimitItems(size_t most, std::string_view noun) const {
  if (*this && As<simdjson::dom::array>("a list").size() > most)
    Fail(absl::StrFormat("has more than the limit of %d %s", most, noun));
}

void Json::ForEachItem(absl::FunctionRef<void(const Json&)> take) const {
  if (!*this) return;
  size_t index = 0;
  for (const simdjson::dom::element item : As<simdjson::dom::array>("a list")) take(Json(*this, item, {}, index++));
}

void Json::ForEachMember(absl::FunctionRef<void(std::string_view, const Json&)> take) const {
  if (!*this) return;
  for (const auto [key, value] : As<simdjson::dom::object>("an object")) take(key, Json(*this, value, key, 0));
}

std::string Json::String(std::optional<std::string_view> fallback) const {
  return std::string(!*this && fallback ? *fallback : View());
}

std::string_view Json::View() const { return As<std::string_view>("a string"); }

int64_t Json::Integer(std::optional<int64_t> fallback) const {
  return !*this && fallback ? *fallback : As<int64_t>("an integer");
}

std::string Json::ScalarText() const {
  if (!*this || IsList() || IsObject()) Fail("must be a string, a number, true or false");
  if (IsString()) return String();
  const std::string text = simdjson::minify(*value_);
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

bool Json::Flag() const { return *this && As<bool>("true or false"); }

Text Json::BilingualText() const {
  As<simdjson::dom::object>(R"(an object with "en", and optionally "zh")");
  Allow({"en", "zh"});
  const std::string english = (*this)["en"].String();
  return {english, (*this)["zh"].String(english)};
}

std::vector<std::string> Json::Strings() const {
  return List([](const Json& item) { return item.String(); });
}

std::string Json::Place() const {
  if (parent_ == nullptr) return "";
  const std::string above = parent_->Place();
  if (!key_.empty()) return absl::StrFormat("%s%s%s", above, above.empty() ? "" : ".", key_);
  std::string_view id;
  if (value_->at_key("id").get(id) == simdjson::SUCCESS) return absl::StrFormat("%s[%s]", above, id);
  return absl::StrFormat("%s[%d]", above, index_);
}

void Json::Fail(std::string_view cause) const {
  const std::string place = parent_ == nullptr ? "the top level" : Place();
  throw Error(document_->error_kind, absl::StrFormat("%s: %s: %s", document_->name, place, cause));
}

void ReadJson(std::string_view name, std::string_view text, Error::Kind kind,
              absl::FunctionRef<void(const Json&)> read) {
  const auto fail = [&](std::string_view cause) { return Error(kind, absl::StrFormat("%s: %s", name, cause)); };
  if (text.size() > limits::kJsonBytes)
    throw fail(absl::StrFormat("larger than the limit of %d bytes", limits::kJsonBytes));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) throw fail("saved as UTF-16; save it as UTF-8");
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());

  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const simdjson::padded_string padded(text);
  if (padded.data() == nullptr || parser.allocate(text.size(), limits::kNesting) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
  const simdjson::error_code code = parser.parse(padded).get(root);
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  if (code == simdjson::UTF8_ERROR) throw fail("not UTF-8; save it as UTF-8");
  if (code != simdjson::SUCCESS) throw fail("not valid JSON: " + DescribeSyntaxError(text, code));
  const Json::Document document{name, kind};
  read(Json(document, root));
}

void ReadPackedJson(std::string_view text, absl::FunctionRef<void(const Json&)> read) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (parser.allocate(text.size(), limits::kNesting) != simdjson::SUCCESS ||
      parser.parse(text.data(), text.size(), false).get(root) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
  const Json::Document document{"built-in knowledge", Error::Kind::kBadRules, true};
  read(Json(document, root));
}

void ForEachLeaf(const Json& json, bool numbered, absl::FunctionRef<void(const std::string&, std::string)> take) {
  VisitLeaves(json, "", numbered, take);
}

NameMap<std::string> Flatten(const Json& json) {
  NameMap<std::string> values;
  ForEachLeaf(json, false, [&](const std::string& path, const std::string& value) {
    const auto [held, added] = values.try_emplace(path, value);
    if (!added) held->second.append(",").append(value);
  });
  return values;
}

}  // namespace inferdiag::core
