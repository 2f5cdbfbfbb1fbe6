#include "launch/manifests/yaml.h"

#include <absl/strings/str_format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

// At a stray comma, yaml-cpp returns empty documents until memory runs out. A first pass with this handler catches
// that.
class LoopDetector : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) throw YAML::Exception(mark, "unexpected punctuation");
  }

  // NOLINTBEGIN(readability-named-parameter)
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}
  // NOLINTEND(readability-named-parameter)

 private:
  int last_start_ = -1;
};

// Copies yaml-cpp's tree into ours. Aliases can make a small file expand without limit, so the size is counted.
class TreeCopier {
 public:
  explicit TreeCopier(int64_t first_line) : first_line_(first_line) {}

  Yaml Copy(const YAML::Node& node, size_t depth) {
    Yaml yaml{.text = node.IsScalar() ? node.Scalar() : "",
              .is_mapping = node.IsMap(),
              .line = node.Mark().line + first_line_};
    bytes_ += yaml.text.size();
    for (const auto& [count, most, unit] :
         {std::tuple(++nodes_, limits::kYamlNodes, "values"), std::tuple(bytes_, limits::kExpandedLaunchBytes, "bytes"),
          std::tuple(depth, limits::kNesting, "levels")}) {
      if (count > most)
        throw YAML::Exception(node.Mark(), absl::StrFormat("has more than the limit of %d %s", most, unit));
    }
    std::vector<Yaml> merged;
    for (const auto& child : node) {
      Yaml copy = Copy(node.IsMap() ? child.second : child, depth + 1);
      if (node.IsMap()) copy.key = Copy(child.first, depth + 1).text;
      if (copy.key != "<<") {
        yaml.children.push_back(std::move(copy));
        continue;
      }
      for (const Yaml& source : copy.is_mapping ? std::vector{copy} : copy.children) {
        merged.insert(merged.end(), source.children.begin(), source.children.end());
      }
    }
    // Merged keys go first, so that the mapping's own keys override them.
    yaml.children.insert(yaml.children.begin(), merged.begin(), merged.end());
    return yaml;
  }

 private:
  int64_t first_line_;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
};

// A hint for two common mistakes that yaml-cpp's messages do not explain.
std::string_view LikelyCause(std::string_view text, int line) {
  const std::vector<std::string_view> lines = Split(text, '\n');
  const auto has_tab = [](std::string_view it) {
    return it.substr(0, it.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
  };
  const auto through_fault = lines.begin() + std::clamp<ptrdiff_t>(line + 1, 0, std::ssize(lines));
  if (text.find("{{") != std::string_view::npos) return "; if it is a template, render it first";
  return std::any_of(lines.begin(), through_fault, has_tab) ? "; indent it with spaces, not tabs" : "";
}

}  // namespace

const Yaml& Yaml::operator[](std::string_view name) const {
  static const auto& missing = *new Yaml;
  const auto found = std::find_if(children.rbegin(), children.rend(), [&](const Yaml& it) { return it.key == name; });
  return found == children.rend() ? missing : *found;
}

bool Yaml::IsTrue() const { return Lower(text) == "true" || Lower(text) == "yes"; }

std::vector<Yaml> ReadYaml(const std::string& name, const std::string& text, int64_t first_line) try {
  std::istringstream stream(text);
  LoopDetector detector;
  for (YAML::Parser parser(stream); parser.HandleNextDocument(detector);) continue;

  std::vector<Yaml> documents;
  TreeCopier copier(first_line);
  for (const YAML::Node& document : YAML::LoadAll(text)) documents.push_back(copier.Copy(document, 0));
  return documents;
} catch (const YAML::Exception& error) {
  // yaml-cpp reports its own depth limit as "bad file".
  const std::string cause = error.msg == YAML::ErrorMsg::BAD_FILE
                                ? absl::StrFormat("has more than the limit of %d levels", limits::kNesting)
                                : error.msg;
  throw Error(Error::Kind::kBadInput, absl::StrFormat("%s:%d: not valid YAML: %s%s", name, error.mark.line + first_line,
                                                      cause, LikelyCause(text, error.mark.line)));
}

}  // namespace inferdiag::core
