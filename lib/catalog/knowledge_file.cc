#include "catalog/knowledge_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "catalog/entries/entry_readers.h"
#include "input/files/folder.h"

namespace inferdiag::core {
namespace {

template <typename Entry>
std::vector<Entry> ReadEntries(const Json& list, PatternReader& patterns, Entry (*read)(const Json&, PatternReader&)) {
  size_t count = 0;
  list.ForEachItem([&](const Json& /*entry*/) { ++count; });
  if (count > limits::kEntriesPerList) {
    list.Fail(Formatted("has more than the limit of %d entries", limits::kEntriesPerList));
  }
  std::set<std::string> ids;
  return list.List([&](const Json& json) {
    Entry entry = read(json, patterns);
    if (!ids.insert(entry.id).second) json.Fail("has the id of an earlier entry");
    return entry;
  });
}

}  // namespace

std::string ReadId(const Json& entry) {
  std::string id = entry["id"].String();
  const auto allowed = [](char byte) { return absl::ascii_islower(byte) || absl::ascii_isdigit(byte) || byte == '-'; };
  if (id.empty() || !std::ranges::all_of(id, allowed))
    entry["id"].Fail("must be lower-case letters, digits and hyphens");
  return id;
}

NameMap<std::string> ReadStringMap(const Json& json) {
  NameMap<std::string> map;
  json.ForEachMember([&](std::string_view name, const Json& value) { map.emplace(name, value.String()); });
  return map;
}

std::vector<std::string> ReadSources(const Json& entry) {
  std::vector<std::string> sources = entry["sources"].Strings();
  if (sources.empty()) entry["sources"].Fail("needs at least one source");
  return sources;
}

KnowledgeFile ReadKnowledgeFile(std::string_view name, std::string_view json, PatternReader& patterns) {
  KnowledgeFile document{.name = std::string(name)};
  ReadJson(name, json, Error::Kind::kBadRules, [&](const Json& root) {
    const int64_t schema = root["schema"].Integer();
    if (schema > kKnowledgeSchema) root["schema"].Fail("needs a later inferdiag");
    if (schema < 1) root["schema"].Fail("must be 1");
    root.ForEachMember([&](std::string_view key, const Json& member) {
      bool known = key == "schema";
      ForEachList([&](std::string_view name, auto /*list*/, auto /*read*/) { known |= name == key; });
      if (!known) member.Fail("is not a known key here");
    });
    ForEachList(
        [&](std::string_view key, auto list, auto read) { document.*list = ReadEntries(root[key], patterns, read); });
  });
  for (Rule& rule : document.rules) rule.file = name;
  for (Constraint& constraint : document.constraints) constraint.file = name;
  return document;
}

std::vector<std::string> KnowledgeFilesAt(const std::string& path) {
  if (!IsFolder(path)) return {path};
  auto [files, unread] = ContentsOf(path);
  for (const Unread& it : unread) {
    if (it.reason == Unread::Reason::kFault && (IsFolder(it.file) || it.file.ends_with(".json"))) {
      throw Error(Error::Kind::kIo, it.file + ": " + it.detail);
    }
  }
  std::erase_if(files, [](const std::string& file) { return !file.ends_with(".json"); });
  if (files.empty()) throw Error(Error::Kind::kBadRules, path + ": the folder holds no .json file");
  return files;
}

}  // namespace inferdiag::core
