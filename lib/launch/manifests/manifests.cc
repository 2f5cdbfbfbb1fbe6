#include "launch/manifests/manifests.h"

#include <absl/functional/function_ref.h>

#include <algorithm>

#include "base/error.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "launch/shell/shell_lexer.h"

namespace inferdiag::core {
namespace {

using Replace = absl::FunctionRef<std::string(const Match&, std::string_view whole)>;

std::string Substituted(std::string_view text, const Pattern& pattern, Replace replace) {
  std::string result;
  for (std::optional<Match> match; (match = pattern.Find(text));) {
    if (result.size() > limits::kLaunchBytes) {
      throw Error(Error::Kind::kBadInput,
                  Formatted("a manifest's variables expand to more than the limit of %d bytes", limits::kLaunchBytes));
    }
    result.append(text.substr(0, match->begin));
    result.append(replace(*match, text.substr(match->begin, match->end - match->begin)));
    text.remove_prefix(match->end);
  }
  return result.append(text);
}

void Add(std::string name, const std::string& value, int64_t line, Container& container) {
  if (!value.empty()) container.options.push_back({std::move(name), WordOf(value, line), value});
}

// Compose fills in the host's variables, which are not known here, so only their defaults can be.
std::string Interpolated(const std::string& text) {
  static const auto& syntax = *new Pattern(R"((?P<escaped>\$\$)|\$\{\w+:?-(?P<fallback>[^$}]*)\})");
  return Substituted(text, syntax, [](const Match& match, std::string_view /*whole*/) {
    return std::string(match["escaped"].empty() ? match["fallback"] : "$");
  });
}

std::vector<Word> ComposeWords(const Yaml& command, const std::string& file) {
  std::vector<Word> words = SplitWords(file, Interpolated(command.text), command.line);
  for (const Yaml& item : command.children) words.push_back(WordOf(Interpolated(item.text), item.line));
  return words;
}

// In the terms of --gpus.
std::string GpusOf(const Yaml& request) {
  std::vector<std::string> ids;
  for (const Yaml& id : request["device_ids"].children) ids.push_back(id.text);
  if (!ids.empty()) return "device=" + Join(ids, ",");
  return request["count"].empty() || request["count"].text == "-1" ? "all" : request["count"].text;
}

Container ContainerOfService(const Yaml& service) {
  Container container{.image = WordOf(Interpolated(service["image"].text), service["image"].line)};
  const auto add = [&](std::string name, const Yaml& place, const std::string& value) {
    Add(std::move(name), Interpolated(value), place.line, container);
  };
  for (const auto& [key, option] :
       {std::pair("shm_size", "shm-size"), std::pair("ipc", "ipc"), std::pair("network_mode", "network"),
        std::pair("runtime", "runtime"), std::pair("working_dir", "workdir"), std::pair("gpus", "gpus")}) {
    add(option, service[key], service[key].text);
  }
  if (service["privileged"].IsTrue()) add("privileged", service["privileged"], "true");
  if (!service["env_file"].empty()) add("env-file", service["env_file"], "true");
  // The rest of the service is in a file that is not read.
  if (!service["extends"].empty()) add("", service["extends"], "$extends");
  for (const Yaml& it : service["environment"].children) {
    add("env", it, it.key.empty() || it.text.empty() ? it.key + it.text : it.key + "=" + it.text);
  }
  for (const auto& [key, option] : {std::pair("devices", "device"), std::pair("volumes", "volume")}) {
    for (const Yaml& it : service[key].children) {
      add(option, it, it.is_mapping ? it["source"].text + ":" + it["target"].text : it.text);
    }
  }
  for (const Yaml* requests : {&service["gpus"], &service["deploy"]["resources"]["reservations"]["devices"]}) {
    for (const Yaml& request : requests->children) add("gpus", request, GpusOf(request));
  }
  return container;
}

void AddMounts(const Yaml& described, const Yaml& pod, Container& container) {
  for (const Yaml& mount : described["volumeMounts"].children) {
    const std::vector<Yaml>& volumes = pod["volumes"].children;
    const auto volume = std::ranges::find(
        volumes, mount["name"].text, [](const Yaml& it) -> const auto& { return it["name"].text; });
    if (volume == volumes.end()) continue;
    const std::string& source = (*volume)["hostPath"]["path"].text;
    const std::string& target = mount["mountPath"].text;
    Add("volume", (source.empty() ? "volume" : source) + ":" + target, mount.line, container);
    if (source.starts_with("/dev/") && target != "/dev/shm") Add("device", source, mount.line, container);
    const Yaml& size = (*volume)["emptyDir"]["sizeLimit"];
    if (target == "/dev/shm") Add("shm-size", size.text, size.line, container);
  }
}

Container ContainerOfPod(const Yaml& described, const Yaml& pod) {
  Container container{.image = WordOf(described["image"].text, described["image"].line)};
  if (pod["hostIPC"].IsTrue()) Add("ipc", "host", pod["hostIPC"].line, container);
  if (pod["hostNetwork"].IsTrue()) Add("network", "host", pod["hostNetwork"].line, container);
  if (described["securityContext"]["privileged"].IsTrue()) Add("privileged", "true", described.line, container);
  if (!described["envFrom"].empty()) Add("env-file", "true", described["envFrom"].line, container);
  Add("runtime", pod["runtimeClassName"].text, pod["runtimeClassName"].line, container);
  Add("workdir", described["workingDir"].text, described["workingDir"].line, container);
  for (const Yaml& it : described["env"].children) {
    Add("env", it["name"].text + (it["valueFrom"].empty() ? "=" + it["value"].text : ""), it.line, container);
  }
  const Yaml& resources = described["resources"];
  for (const Yaml& it : resources[resources["limits"].empty() ? "requests" : "limits"].children) {
    Add("limit", it.key + "=" + it.text, it.line, container);
  }
  AddMounts(described, pod, container);
  return container;
}

std::vector<Word> KubernetesWords(const Yaml& list, const std::vector<Option>& variables) {
  static const auto& reference = *new Pattern(R"(\$\((?P<name>\w+)\))");
  const auto value_of = [&](const Match& match, std::string_view whole) {
    const auto found = std::ranges::find(variables, match["name"], &Option::name);
    return found == variables.end() ? std::string(whole) : found->value.text;
  };
  std::vector<Word> words;
  words.reserve(list.children.size());
  for (const Yaml& item : list.children)
    words.push_back(WordOf(Substituted(item.text, reference, value_of), item.line));
  return words;
}

}  // namespace

void ReadCompose(const Yaml& document, const std::string& file, CommandReader& reader) {
  for (const Yaml& service : document["services"].children) {
    reader.ReadContainer(ComposeWords(service["entrypoint"], file), ComposeWords(service["command"], file),
                         {.form = Launch::Form::kCompose, .file = file, .container = ContainerOfService(service)});
  }
}

// A pod's description may lie at any depth: in a Deployment, a LeaderWorkerSet, a RayCluster or a List.
void ReadKubernetes(const Yaml& document, const std::string& file, CommandReader& reader) {
  for (const Yaml& described : document["containers"].children) {
    const Container container = ContainerOfPod(described, document);
    const std::vector<Option> variables = container.Variables();
    reader.ReadContainer(KubernetesWords(described["command"], variables),
                         KubernetesWords(described["args"], variables),
                         {.form = Launch::Form::kKubernetes, .file = file, .container = container, .elsewhere = true});
  }
  for (const Yaml& child : document.children) ReadKubernetes(child, file, reader);
}

}  // namespace inferdiag::core
