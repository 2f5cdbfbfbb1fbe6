#include "catalog/knowledge_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/limits.h"
#include "catalog/entries/entry_readers.h"
#include "input/files/folder.h"

namespace inferdiag::core {
namespace {

template <typename Read>
auto ReadEntries(const Json& list, const Read& read) {
  list.LimitItems(limits::kEntriesPerList, "entries");
  std::set<std::string> ids;
  return list.List([&](const Json& json) {
    auto entry = read(json);
    if (!ids.insert(entry.id).second) json.Fail("has the id of an earlier entry");
    return entry;
  });
}

}  // namespace

std::string ReadIdText(const Json& json) {
  std::string id = json.String();
  const auto allowed = [](char byte) { return absl::ascii_islower(byte) || absl::ascii_isdigit(byte) || byte == '-'; };
  if (id.empty() || !std::ranges::all_of(id, allowed)) json.Fail("must be lower-case letters, digits and hyphens");
  return id;
}

std::string ReadId(const Json& entry) { return ReadIdText(entry["id"]); }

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
  KnowledgeFile file{.name = std::string(name)};
  ReadJson(name, json, Error::Kind::kBadRules, [&](const Json& root) {
    const int64_t schema = root["schema"].Integer();
    if (schema > kKnowledgeSchema) root["schema"].Fail("needs a later inferdiag");
    if (schema < 1) root["schema"].Fail("must be 1");
    root.ForEachMember([&](std::string_view key, const Json& member) {
      bool known = key == "schema" || key == "$schema" || key == "disable";
      ForEachList([&](std::string_view name, auto /*list*/, auto /*read*/) { known |= name == key; });
      if (!known) member.Fail("is not a known key here");
    });
    file.disable = root["disable"].Strings();
    ForEachList([&](std::string_view key, auto list, auto read) {
      file.*list = ReadEntries(root[key], [&](const Json& entry) {
        if constexpr (std::is_same_v<decltype(read), decltype(&ReadRule)>) {
          return read(entry, patterns, file.pattern_lists);
        } else {
          return read(entry, patterns);
        }
      });
    });
  });
  for (Rule& rule : file.rules) rule.file = name;
  for (Constraint& constraint : file.constraints) constraint.file = name;
  return file;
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
