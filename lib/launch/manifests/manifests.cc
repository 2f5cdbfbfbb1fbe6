#include "launch/manifests/manifests.h"

#include <absl/functional/function_ref.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "launch/shell/shell_lexer.h"

namespace inferdiag::core {
namespace {

using Replace = absl::FunctionRef<std::string(const Match&, std::string_view whole)>;

std::string ReplaceMatches(std::string_view text, const Pattern& pattern, Replace replace) {
  std::string result;
  for (std::optional<Match> match; (match = pattern.Find(text));) {
    if (result.size() > limits::kLaunchBytes) {
      throw Error(
          Error::Kind::kBadInput,
          absl::StrFormat("a manifest's variables expand to more than the limit of %d bytes", limits::kLaunchBytes));
    }
    result.append(text.substr(0, match->begin));
    result.append(replace(*match, text.substr(match->begin, match->end - match->begin)));
    text.remove_prefix(match->end);
  }
  return result.append(text);
}

void AddOption(std::string name, const std::string& value, int64_t line, Container& container) {
  if (!value.empty()) container.options.push_back({std::move(name), WordOf(value, line), value});
}

// Compose substitutes the host's variables, which we do not know. Only a default, as in ${TP:-2}, can be filled in.
std::string ExpandComposeDefaults(const std::string& text) {
  static const auto& syntax = *new Pattern(R"((?P<escaped>\$\$)|\$\{\w+:?-(?P<fallback>[^$}]*)\})");
  return ReplaceMatches(text, syntax, [](const Match& match, std::string_view /*whole*/) {
    return std::string(match["escaped"].empty() ? match["fallback"] : "$");
  });
}

std::vector<Word> ComposeWords(const Yaml& command, const std::string& file) {
  std::vector<Word> words = SplitWords(file, ExpandComposeDefaults(command.text), command.line);
  for (const Yaml& item : command.children) words.push_back(WordOf(ExpandComposeDefaults(item.text), item.line));
  return words;
}

// Translates a Compose device request into a value of `docker run --gpus`.
std::string GpusOf(const Yaml& request) {
  std::vector<std::string> ids;
  for (const Yaml& id : request["device_ids"].children) ids.push_back(id.text);
  if (!ids.empty()) return "device=" + Join(ids, ",");
  return request["count"].empty() || request["count"].text == "-1" ? "all" : request["count"].text;
}

Container ContainerOfService(const Yaml& service) {
  Container container{.image = WordOf(ExpandComposeDefaults(service["image"].text), service["image"].line)};
  const auto add = [&](std::string name, const Yaml& place, const std::string& value) {
    AddOption(std::move(name), ExpandComposeDefaults(value), place.line, container);
  };
  for (const auto& [key, option] :
       {std::pair("shm_size", "shm-size"), std::pair("ipc", "ipc"), std::pair("network_mode", "network"),
        std::pair("runtime", "runtime"), std::pair("working_dir", "workdir"), std::pair("gpus", "gpus")}) {
    add(option, service[key], service[key].text);
  }
  if (service["privileged"].IsTrue()) add("privileged", service["privileged"], "true");
  if (!service["env_file"].empty()) add("env-file", service["env_file"], "true");
  // The rest of the service is in a file that we do not read. An option without a name marks the launch as open-ended.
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

void AddMounts(const Yaml& spec, const Yaml& pod, Container& container) {
  for (const Yaml& mount : spec["volumeMounts"].children) {
    const std::vector<Yaml>& volumes = pod["volumes"].children;
    const auto volume = std::ranges::find(
        volumes, mount["name"].text, [](const Yaml& it) -> const auto& { return it["name"].text; });
    if (volume == volumes.end()) continue;
    const std::string& source = (*volume)["hostPath"]["path"].text;
    const std::string& target = mount["mountPath"].text;
    AddOption("volume", (source.empty() ? "volume" : source) + ":" + target, mount.line, container);
    if (source.starts_with("/dev/") && target != "/dev/shm") AddOption("device", source, mount.line, container);
    const Yaml& size = (*volume)["emptyDir"]["sizeLimit"];
    if (target == "/dev/shm") AddOption("shm-size", size.text, size.line, container);
  }
}

Container ContainerOfPod(const Yaml& spec, const Yaml& pod) {
  Container container{.image = WordOf(spec["image"].text, spec["image"].line)};
  if (pod["hostIPC"].IsTrue()) AddOption("ipc", "host", pod["hostIPC"].line, container);
  if (pod["hostNetwork"].IsTrue()) AddOption("network", "host", pod["hostNetwork"].line, container);
  if (spec["securityContext"]["privileged"].IsTrue()) AddOption("privileged", "true", spec.line, container);
  if (!spec["envFrom"].empty()) AddOption("env-file", "true", spec["envFrom"].line, container);
  AddOption("runtime", pod["runtimeClassName"].text, pod["runtimeClassName"].line, container);
  AddOption("workdir", spec["workingDir"].text, spec["workingDir"].line, container);
  for (const Yaml& it : spec["env"].children) {
    AddOption("env", it["name"].text + (it["valueFrom"].empty() ? "=" + it["value"].text : ""), it.line, container);
  }
  const Yaml& resources = spec["resources"];
  for (const Yaml& it : resources[resources["limits"].empty() ? "requests" : "limits"].children) {
    AddOption("limit", it.key + "=" + it.text, it.line, container);
  }
  AddMounts(spec, pod, container);
  return container;
}

// Kubernetes replaces $(NAME) in a command with the container's variable.
std::vector<Word> KubernetesWords(const Yaml& list, const std::vector<Option>& variables) {
  static const auto& reference = *new Pattern(R"(\$\((?P<name>\w+)\))");
  const auto value_of = [&](const Match& match, std::string_view whole) {
    const auto found = std::ranges::find(variables, match["name"], &Option::name);
    return found == variables.end() ? std::string(whole) : found->value.text;
  };
  std::vector<Word> words;
  words.reserve(list.children.size());
  for (const Yaml& item : list.children)
    words.push_back(WordOf(ReplaceMatches(item.text, reference, value_of), item.line));
  return words;
}

}  // namespace

void ReadCompose(const Yaml& document, const std::string& file, CommandReader& reader) {
  for (const Yaml& service : document["services"].children) {
    reader.ReadContainer(ComposeWords(service["entrypoint"], file), ComposeWords(service["command"], file),
                         {.form = Launch::Form::kCompose, .file = file, .container = ContainerOfService(service)});
  }
}

// A pod spec can be at any depth, such as inside a Deployment, a LeaderWorkerSet, a RayCluster or a List.
void ReadKubernetes(const Yaml& document, const std::string& file, CommandReader& reader) {
  for (const Yaml& spec : document["containers"].children) {
    const Container container = ContainerOfPod(spec, document);
    const std::vector<Option> variables = container.Variables();
    reader.ReadContainer(KubernetesWords(spec["command"], variables), KubernetesWords(spec["args"], variables),
                         {.form = Launch::Form::kKubernetes, .file = file, .container = container, .is_remote = true});
  }
  for (const Yaml& child : document.children) ReadKubernetes(child, file, reader);
}

}  // namespace inferdiag::core
