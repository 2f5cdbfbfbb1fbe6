#include "preflight/facts/host_facts.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/json_reader.h"
#include "base/limits.h"
#include "facts/setup.h"
#include "log/lines/normalize.h"

namespace inferdiag::core {
namespace {

std::string ContentOf(const std::string& path) try {
  return SizeOfFile(path) ? ReadWhole(path, limits::kConfigBytes) : "";
} catch (const Error&) {
  return "";
}

std::vector<std::string> AllCaptured(std::string_view text, const Pattern& pattern) {
  std::vector<std::string> found;
  for (auto match = pattern.Find(text); match; match = pattern.Find(text, match->end))
    found.emplace_back((*match)["it"]);
  return found;
}

// From /proc, since getifaddrs() opens a socket.
void GiveNetwork(GivenFacts& givens) {
  static const auto& interface = *new Pattern(R"((?m)^ *(?P<it>[^\s:|]+):)");
  static const auto& own_address = *new Pattern(R"(\|-- (?P<it>[\d.]+)\s+/32 host LOCAL)");
  for (const auto& [fact, items] :
       {std::pair("interfaces", AllCaptured(ContentOf("/proc/net/dev"), interface)),
        std::pair("addresses", AllCaptured(ContentOf("/proc/net/fib_trie"), own_address))}) {
    const std::set<std::string> each_once(items.begin(), items.end());
    if (!items.empty()) givens.SetList(fact, {each_once.begin(), each_once.end()});
  }
}

// Those of the Python that the launch's program belongs to, told by its place and without running it.
std::vector<std::string> PackageFolders(const Launch& launch, const Environment& host) {
  const auto program = std::ranges::find_if(launch.program, [&](const Word& word) {
    return NameOfFile(word.text).starts_with("python") || NameOfFile(word.text) == launch.engine->id;
  });
  if (program == launch.program.end() || launch.program.front().text == "uv") return {};
  const std::string prefix = FolderOf(FolderOf(FindProgram(program->text, host)));
  if (prefix.empty()) return {};
  std::vector<std::string> folders;
  for (const std::string& libraries : {prefix + "/lib/", prefix + "/local/lib/"}) {
    for (const std::string& python : NamesIn(libraries)) {
      if (!python.starts_with("python3")) continue;
      for (const std::string_view kind : {"/site-packages", "/dist-packages"}) {
        folders.push_back((libraries + python).append(kind));
      }
    }
  }
  return folders;
}

void GivePackages(const Launch& launch, const Environment& host, GivenFacts& givens) {
  constexpr std::string_view kEnding = ".dist-info";
  NameMap<std::set<std::string>> versions;
  for (const std::string& folder : PackageFolders(launch, host)) {
    for (const std::string& name : NamesIn(folder)) {
      const size_t dash = name.find('-');
      if (!name.ends_with(kEnding) || dash + kEnding.size() >= name.size()) continue;
      versions[VersionFact(name.substr(0, dash))].insert(
          name.substr(dash + 1, name.size() - kEnding.size() - dash - 1));
    }
  }
  for (const std::string& package : launch.engine->packages) {
    const std::set<std::string>& found = versions[VersionFact(package)];
    // With two of them there is no telling which is imported.
    if (found.size() == 1) givens.Set(VersionFact(package), *found.begin());
  }
}

void GiveToolkits(const DeviceCatalog& hardware, GivenFacts& givens) {
  for (const Vendor& vendor : hardware.vendors()) {
    for (const Vendor::VersionFile& file : vendor.version_files) {
      const std::string content = ContentOf(file.path);
      const std::optional<Match> match = file.pattern.Find(content);
      if (!match) continue;
      for (const auto& [fact, text] : match->groups)
        givens.facts.emplace(fact, GivenFacts::Given{Value(std::string(text))});
    }
  }
}

}  // namespace

void GiveThisMachine(const Launch& launch, const Environment& host, const LaunchRules& rules, GivenFacts& givens) {
  givens.SetTruth("here", true);
  for (const auto& [name, value] : host) {
    const bool reaches_it = launch.inherits && std::ranges::count(launch.touched, name) == 0;
    givens.facts.emplace("env." + name, GivenFacts::Given{reaches_it ? Value(value) : Value::Hidden()});
  }
  if (struct statvfs shm{}; statvfs("/dev/shm", &shm) == 0 && shm.f_blocks > 0) {
    givens.SetNumber("shm_bytes", static_cast<int64_t>(shm.f_bavail * shm.f_frsize));
  }
  GiveNetwork(givens);
  if (launch.engine == nullptr || launch.other_python) return;
  GivePackages(launch, host, givens);
  GiveToolkits(rules.hardware(), givens);
}

void GiveRankTable(const Launch& launch, const Environment& host, bool must_be_here, const LaunchRules& rules,
                   GivenFacts& givens) {
  const std::string named = Evaluator(rules, givens).TextOf("rank_table_path");
  const std::string path = named.empty() ? "" : HostPathOf(named, launch, ValueIn(host, "HOME"));
  if (path.empty() || (!must_be_here && !SizeOfFile(path))) return;
  if (!SizeOfFile(path)) return givens.Set("rank_table_error", path + ": no such file");
  try {
    ReadJson(path, ReadNormalizedDocument(path, limits::kConfigBytes), Error::Kind::kBadInput, [&](const Json& table) {
      for (auto& [key, text] : Flatten(table)) givens.facts["rank_table." + key] = {Value(std::move(text))};
    });
  } catch (const Error& error) {
    givens.Set("rank_table_error", error.what());
  }
}

}  // namespace inferdiag::core
