#include "preflight/compat_query.h"

#include <algorithm>

#include "base/error.h"
#include "base/lists.h"
#include "preflight/checks/check_results.h"
#include "preflight/facts/device_facts.h"
#include "preflight/facts/launch_facts.h"
#include "render/messages.h"

namespace inferdiag::core {
namespace {

using About = Constraint::About;
using Answer = Compatibility::DeviceAnswer;
using Layer = Compatibility::Layer;
using Says = Constraint::Says;

Support SupportOf(Says says) {
  if (says == Says::kUnsupported) return Support::kUnsupported;
  if (says == Says::kDoubtful) return Support::kUnknown;
  return says == Says::kFallback ? Support::kFallback : Support::kSupported;
}

class CompatQuery {
 public:
  CompatQuery(const Request& request, const LaunchRules& rules)
      : request_(request), rules_(rules), type_(rules.hardware().FindType(request.dtype)) {
    if (type_ == nullptr && !request.dtype.empty()) FailOnUnknownType();
    given_.Set("occasion", "compat");
    const bool is_weight_format = type_ != nullptr && !type_->weight_format.empty();
    if (type_ != nullptr) Ask(is_weight_format ? About::kQuantization : About::kDtype);
    if (is_weight_format) given_.Set("weight_format", type_->weight_format);
    AskFlag("dtype", type_ == nullptr || is_weight_format ? "" : type_->id, About::kDtype);
    AskFlag("quantization", request.quantization, About::kQuantization);
    AskFlag("kv_cache_dtype", request.kv_cache_dtype, About::kKvCache);
    AskFlag("attention_backend", request.attention_backend, About::kAttention);
    if (!request.engine.empty()) Ask(About::kPlatform);
    AddSoftwareFacts(request, rules, given_);
    SetEngineVersion(rules, given_);
  }

  Compatibility Run() const {
    Evaluator asked(rules_, given_);
    Compatibility result{.knowledge_version = rules_.version(),
                         .language = request_.language,
                         .device = ValidUtf8(request_.device),
                         .facts = ReportedFacts(asked, {"engine"}, false)};
    if (type_ != nullptr) result.facts["dtype"] = {type_->id};
    std::vector<DeviceMatch> matches = rules_.hardware().Resolve(request_.device);
    while (!matches.empty()) {
      const Architecture* architecture = matches.front().architecture;
      const auto others = std::stable_partition(matches.begin(), matches.end(),
                                                [&](const DeviceMatch& it) { return it.architecture == architecture; });
      result.readings.push_back(AnswerFor({matches.begin(), others}));
      matches.erase(matches.begin(), others);
    }
    CombineAnswers(result);
    if (asked["version_assumed"].Truth() == true && !result.readings.empty()) {
      result.reason += Translate(messages::kVersionAssumed, {asked.TextOf("engine"), asked.TextOf("engine_version")});
    }
    return result;
  }

 private:
  [[noreturn]] void FailOnUnknownType() const {
    std::vector<std::string> names;
    for (const DataType& type : rules_.hardware().types()) names.push_back(type.id);
    throw Error(Error::Kind::kInvalidArgument, "\"" + request_.dtype + "\" is not one of " + Join(names, ", "));
  }

  void Ask(About about) { AddOnce(about, asked_); }

  void AskFlag(const std::string& name, const std::string& value, About about) {
    if (value.empty()) return;
    given_.Set("flag." + name, value);
    Ask(about);
  }

  std::string Translate(const Message& phrase, std::initializer_list<std::string_view> values = {}) const {
    return messages::Filled(phrase.In(request_.language), values);
  }

  Answer DescribeHardware(std::span<const DeviceMatch> matches) const {
    const Architecture& architecture = *matches.front().architecture;
    Answer answer{.vendor = architecture.vendor, .architecture = architecture.name, .family = architecture.family};
    for (const DeviceMatch& match : matches) {
      if (match.memory_mib) AddOnce(*match.memory_mib, answer.memory_mib);
      if (match.device == nullptr) continue;
      AddOnce(match.device->name, answer.devices);
      answer.evidence = NameOf(match.device->basis);
      for (const std::string& source : match.device->sources) AddOnce(source, answer.sources);
    }
    answer.name = answer.devices.empty() ? architecture.name : Join(answer.devices, " / ");
    answer.types.reserve(rules_.hardware().types().size());
    for (const DataType& type : rules_.hardware().types()) {
      Compatibility::Type& row = answer.types.emplace_back(Compatibility::Type{type.id});
      const std::optional<NativeSupport> stated = NativeSupportOf(type, architecture);
      if (!stated) continue;
      row.native = stated->native;
      row.evidence = NameOf(stated->source->basis);
      row.sources = stated->source->sources;
      if (&type != type_) continue;
      answer.native = stated->native;
      for (const std::string& source : row.sources) AddOnce(source, answer.sources);
    }
    return answer;
  }

  Layer SiliconLayer(const Answer& answer) const {
    if (type_ == nullptr) return {};
    std::string chip = answer.devices.size() == 1 ? answer.name : answer.architecture;
    if (chip.find(answer.architecture) == std::string::npos) chip += " (" + answer.architecture + ")";
    if (!answer.native) return {Support::kUnknown, Translate(messages::kNativeUnknown, {chip, type_->id})};
    if (*answer.native) return {Support::kSupported, Translate(messages::kNative, {chip, type_->id})};
    return {Support::kUnsupported, Translate(messages::kNotNative, {chip, type_->id})};
  }

  Layer LayerOf(const std::vector<CheckResult>& checks, Constraint::Layer which, Evaluator& evaluator) const {
    Layer layer;
    for (const CheckResult& check : checks) {
      if (check.constraint->layer != which) continue;
      const Finding& finding = layer.findings.emplace_back(FindingOf(check, evaluator, request_.language));
      if (layer.verdict) continue;
      layer.verdict = SupportOf(check.says);
      layer.reason = finding.title;
    }
    return layer;
  }

  bool IsRelevant(const Constraint& constraint) const {
    if (constraint.about == About::kLaunch ||
        (constraint.says > Says::kFallback && constraint.says != Says::kSupported))
      return false;
    return constraint.about == About::kPlatform || constraint.about == About::kVersions ||
           std::ranges::count(asked_, constraint.about) > 0;
  }

  std::vector<CheckResult> RunRelevantChecks(Evaluator& evaluator, std::optional<Constraint::Layer> only) const {
    return RunChecks(evaluator, [&](const CheckResult& it) {
      return (!only || it.constraint->layer == only) && IsRelevant(*it.constraint);
    });
  }

  // The engine counts as supporting the request only if a constraint covers each thing that was asked.
  Layer NamedEngineLayer(const std::vector<CheckResult>& checks, Evaluator& evaluator) const {
    Layer layer = LayerOf(checks, Constraint::Layer::kEngine, evaluator);
    const auto is_answered = [&](About about) {
      return std::ranges::any_of(checks, [&](const CheckResult& it) {
        const About said = it.constraint->about;
        return it.constraint->layer == Constraint::Layer::kEngine &&
               (said == about || about == About::kPlatform || (about == About::kDtype && said == About::kPlatform));
      });
    };
    if (layer.verdict >= Support::kUnknown || (layer.verdict && std::ranges::all_of(asked_, is_answered))) return layer;
    return {Support::kUnknown, Translate(messages::kEngineUnknown, {ValidUtf8(request_.engine)}),
            std::move(layer.findings)};
  }

  // For a request that names no engine. It is still useful to say what the default engine does if the chip lacks the
  // type.
  Layer DefaultEngineLayer(const GivenFacts& device_facts, const Answer& answer) const {
    const bool only_type = asked_.size() == 1 && type_ != nullptr && request_.quantization.empty();
    if (asked_.empty() || (only_type && (answer.native != false || type_->weight_format.empty()))) return {};
    Layer best{only_type ? std::nullopt : std::optional(Support::kUnknown),
               only_type ? "" : Translate(messages::kNameAnEngine)};
    for (const Engine& engine : rules_.engines()) {
      if (!engine.is_default) continue;
      GivenFacts given = device_facts;
      given.Set("engine", engine.id);
      SetEngineVersion(rules_, given);
      Evaluator evaluator(rules_, given);
      Layer layer = NamedEngineLayer(RunRelevantChecks(evaluator, Constraint::Layer::kEngine), evaluator);
      if (layer.verdict == Support::kUnknown) continue;
      layer.reason += Translate(messages::kVersionAssumed, {engine.id, engine.newest});
      best = std::move(layer);
    }
    return best;
  }

  // The matches all have the same architecture.
  Answer AnswerFor(std::span<const DeviceMatch> matches) const {
    Answer answer = DescribeHardware(matches);
    if (asked_.empty() && request_.versions.empty()) return answer;
    GivenFacts given = given_;
    AddDeviceFacts(matches.front(), rules_.hardware(), given);
    Evaluator evaluator(rules_, given);
    const std::vector<CheckResult> checks = RunRelevantChecks(
        evaluator, request_.engine.empty() ? std::optional(Constraint::Layer::kToolkit) : std::nullopt);
    answer.silicon = SiliconLayer(answer);
    answer.toolkit = LayerOf(checks, Constraint::Layer::kToolkit, evaluator);
    answer.engine = request_.engine.empty() ? DefaultEngineLayer(given, answer) : NamedEngineLayer(checks, evaluator);
    CombineLayers(answer, *matches.front().architecture);
    for (const Layer* layer : {&answer.toolkit, &answer.engine}) {
      for (const Finding& finding : layer->findings) {
        for (const std::string& source : finding.sources) AddOnce(source, answer.sources);
      }
    }
    return answer;
  }

  void CombineLayers(Answer& answer, const Architecture& architecture) const {
    const Layer& software = answer.toolkit.verdict > answer.engine.verdict ? answer.toolkit : answer.engine;
    answer.verdict = std::max(answer.silicon.verdict, software.verdict).value_or(Support::kUnknown);
    // An engine can convert weights of a type that the chip lacks. For a compute type, a constraint must say that the
    // engine has a fallback.
    const bool is_weight_format = type_ != nullptr && !type_->weight_format.empty();
    if (answer.native == false && software.verdict <= Support::kFallback && answer.engine.verdict &&
        (is_weight_format || answer.engine.verdict == Support::kFallback)) {
      answer.verdict = Support::kFallback;
    }
    const bool software_decides =
        answer.silicon.reason.empty() || software.verdict > Support::kSupported || answer.verdict == Support::kFallback;
    answer.reason = answer.silicon.reason;
    if (software_decides && !software.reason.empty()) {
      answer.reason.append(answer.reason.empty() ? "" : Translate(messages::kSemicolon)).append(software.reason);
    }
    if (answer.reason.empty()) answer.reason = Translate(messages::kNothingKnown);
    const DataType* substitute = type_ == nullptr ? nullptr : rules_.hardware().FindType(type_->substitute);
    const std::optional<NativeSupport> other =
        substitute == nullptr ? std::nullopt : NativeSupportOf(*substitute, architecture);
    if (answer.native == false && other && other->native)
      answer.reason += Translate(messages::kUseInstead, {substitute->id});
  }

  // A name may match devices of several architectures. If their verdicts differ, the overall verdict is unknown.
  void CombineAnswers(Compatibility& result) const {
    if (result.readings.empty()) {
      result.verdict = Support::kUnknown;
      result.reason = Translate(messages::kDeviceUnknown, {result.device});
      result.near_matches = rules_.hardware().SimilarNames(request_.device);
      return;
    }
    const Answer& first = result.readings.front();
    const auto agree = [&](auto field) {
      return std::ranges::all_of(result.readings, [&](const Answer& it) { return it.*field == first.*field; });
    };
    result.verdict = agree(&Answer::verdict) ? first.verdict : Support::kUnknown;
    result.native = agree(&Answer::native) ? first.native : std::nullopt;
    std::vector<std::string> reasons;
    for (const Answer& answer : result.readings) {
      if (!answer.reason.empty()) AddOnce(answer.reason, reasons);
    }
    result.reason = (agree(&Answer::verdict) ? "" : Translate(messages::kReadingsDiffer, {result.device})) +
                    Join(reasons, Translate(messages::kSemicolon));
  }

  const Request& request_;
  const LaunchRules& rules_;
  const DataType* type_;
  GivenFacts given_;
  std::vector<About> asked_;
};

}  // namespace

Compatibility AnswerCompat(const Request& request, const LaunchRules& rules) {
  return CompatQuery(request, rules).Run();
}

}  // namespace inferdiag::core
