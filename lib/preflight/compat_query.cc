#include "preflight/compat_query.h"

#include <algorithm>

#include "base/error.h"
#include "base/lists.h"
#include "preflight/checks/check_results.h"
#include "preflight/facts/device_facts.h"
#include "preflight/facts/launch_facts.h"
#include "render/answer_phrases.h"

namespace inferdiag::core {
namespace {

using About = Constraint::About;
using Answer = Compatibility::Reading;
using Layer = Compatibility::Layer;
using Says = Constraint::Says;

Support SupportOf(Says says) {
  if (says == Says::kUnsupported) return Support::kUnsupported;
  if (says == Says::kDoubtful) return Support::kUnknown;
  return says == Says::kFallback ? Support::kFallback : Support::kSupported;
}

class Query {
 public:
  Query(const Request& request, const LaunchRules& rules)
      : request_(request), rules_(rules), type_(rules.hardware().TypeNamed(request.dtype)) {
    if (type_ == nullptr && !request.dtype.empty()) FailOnType();
    givens_.Set("occasion", "compat");
    const bool of_weights = type_ != nullptr && !type_->weight_format.empty();
    if (type_ != nullptr) Ask(of_weights ? About::kQuantization : About::kDtype);
    if (of_weights) givens_.Set("weight_format", type_->weight_format);
    AskFlag("dtype", type_ == nullptr || of_weights ? "" : type_->id, About::kDtype);
    AskFlag("quantization", request.quantization, About::kQuantization);
    AskFlag("kv_cache_dtype", request.kv_cache_dtype, About::kKvCache);
    AskFlag("attention_backend", request.attention_backend, About::kAttention);
    if (!request.engine.empty()) Ask(About::kPlatform);
    GiveSoftware(request, rules, givens_);
    SettleEngineVersion(rules, givens_);
  }

  Compatibility Run() const {
    Evaluator asked(rules_, givens_);
    Compatibility result{.knowledge_version = rules_.version(),
                         .language = request_.language,
                         .device = ValidUtf8(request_.device),
                         .facts = ReportedFacts(asked, {"engine"}, false)};
    if (type_ != nullptr) result.facts["dtype"] = {type_->id};
    std::vector<Reading> readings = rules_.hardware().Resolve(request_.device);
    while (!readings.empty()) {
      const Architecture* architecture = readings.front().architecture;
      const auto others = std::stable_partition(readings.begin(), readings.end(),
                                                [&](const Reading& it) { return it.architecture == architecture; });
      result.readings.push_back(AnswerFor({readings.begin(), others}));
      readings.erase(readings.begin(), others);
    }
    Conclude(result);
    if (asked["version_assumed"].Truth() == true && !result.readings.empty()) {
      result.reason += Say(phrases::kVersionAssumed, {asked.TextOf("engine"), asked.TextOf("engine_version")});
    }
    return result;
  }

 private:
  [[noreturn]] void FailOnType() const {
    std::vector<std::string> names;
    for (const DataType& type : rules_.hardware().types()) names.push_back(type.id);
    throw Error(Error::Kind::kInvalidArgument, "\"" + request_.dtype + "\" is not one of " + Join(names, ", "));
  }

  void Ask(About about) { AddOnce(about, asked_); }

  void AskFlag(const std::string& name, const std::string& value, About about) {
    if (value.empty()) return;
    givens_.Set("flag." + name, value);
    Ask(about);
  }

  std::string Say(const Phrase& phrase, std::initializer_list<std::string_view> values = {}) const {
    return phrases::Filled(phrase.In(request_.language), values);
  }

  Answer Describe(std::span<const Reading> readings) const {
    const Architecture& architecture = *readings.front().architecture;
    Answer answer{.vendor = architecture.vendor, .architecture = architecture.name, .family = architecture.family};
    for (const Reading& reading : readings) {
      if (reading.memory_mib) AddOnce(*reading.memory_mib, answer.memory_mib);
      if (reading.device == nullptr) continue;
      AddOnce(reading.device->name, answer.devices);
      answer.evidence = NameOf(reading.device->basis);
      for (const std::string& source : *reading.device->sources) AddOnce(source, answer.sources);
    }
    answer.name = answer.devices.empty() ? architecture.name : Join(answer.devices, " / ");
    answer.types.reserve(rules_.hardware().types().size());
    for (const DataType& type : rules_.hardware().types()) {
      Compatibility::Type& row = answer.types.emplace_back(Compatibility::Type{type.id});
      const std::optional<Nativeness> stated = NativenessOf(type, architecture);
      if (!stated) continue;
      row.native = stated->native;
      row.evidence = NameOf(stated->statement->basis);
      row.sources = stated->statement->sources;
      if (&type != type_) continue;
      answer.native = stated->native;
      for (const std::string& source : row.sources) AddOnce(source, answer.sources);
    }
    return answer;
  }

  Layer SiliconOf(const Answer& answer) const {
    if (type_ == nullptr) return {};
    std::string chip = answer.devices.size() == 1 ? answer.name : answer.architecture;
    if (chip.find(answer.architecture) == std::string::npos) chip += " (" + answer.architecture + ")";
    if (!answer.native) return {Support::kUnknown, Say(phrases::kNativeUnknown, {chip, type_->id})};
    if (*answer.native) return {Support::kSupported, Say(phrases::kNative, {chip, type_->id})};
    return {Support::kUnsupported, Say(phrases::kNotNative, {chip, type_->id})};
  }

  Layer LayerOf(const std::vector<CheckResult>& statements, Constraint::Layer which, Evaluator& evaluator) const {
    Layer layer;
    for (const CheckResult& statement : statements) {
      if (statement.constraint->layer != which) continue;
      const Finding& finding = layer.findings.emplace_back(FindingOf(statement, evaluator, request_.language));
      if (layer.verdict) continue;
      layer.verdict = SupportOf(statement.says);
      layer.reason = finding.title;
    }
    return layer;
  }

  bool BearsOnQuestion(const Constraint& constraint) const {
    if (constraint.about == About::kLaunch ||
        (constraint.says > Says::kFallback && constraint.says != Says::kSupported))
      return false;
    return constraint.about == About::kPlatform || constraint.about == About::kVersions ||
           std::ranges::count(asked_, constraint.about) > 0;
  }

  std::vector<CheckResult> StatementsFrom(Evaluator& evaluator, std::optional<Constraint::Layer> only) const {
    return CheckResultsOf(evaluator, [&](const CheckResult& it) {
      return (!only || it.constraint->layer == only) && BearsOnQuestion(*it.constraint);
    });
  }

  Layer NamedEngine(const std::vector<CheckResult>& statements, Evaluator& evaluator) const {
    Layer layer = LayerOf(statements, Constraint::Layer::kEngine, evaluator);
    const auto is_answered = [&](About about) {
      return std::ranges::any_of(statements, [&](const CheckResult& it) {
        const About said = it.constraint->about;
        return it.constraint->layer == Constraint::Layer::kEngine &&
               (said == about || about == About::kPlatform || (about == About::kDtype && said == About::kPlatform));
      });
    };
    if (layer.verdict >= Support::kUnknown || (layer.verdict && std::ranges::all_of(asked_, is_answered))) return layer;
    return {Support::kUnknown, Say(phrases::kEngineUnknown, {ValidUtf8(request_.engine)}), std::move(layer.findings)};
  }

  // With no engine named, what the engines do instead of the missing instructions is still worth knowing.
  Layer AnyEngine(const GivenFacts& of_reading, const Answer& answer) const {
    const bool only_type = asked_.size() == 1 && type_ != nullptr && request_.quantization.empty();
    if (asked_.empty() || (only_type && (answer.native != false || type_->weight_format.empty()))) return {};
    Layer best{only_type ? std::nullopt : std::optional(Support::kUnknown),
               only_type ? "" : Say(phrases::kNameAnEngine)};
    for (const Engine& engine : rules_.engines()) {
      if (!engine.is_default) continue;
      GivenFacts givens = of_reading;
      givens.Set("engine", engine.id);
      SettleEngineVersion(rules_, givens);
      Evaluator evaluator(rules_, givens);
      Layer layer = NamedEngine(StatementsFrom(evaluator, Constraint::Layer::kEngine), evaluator);
      if (layer.verdict == Support::kUnknown) continue;
      layer.reason += Say(phrases::kVersionAssumed, {engine.id, engine.newest});
      best = std::move(layer);
    }
    return best;
  }

  Answer AnswerFor(std::span<const Reading> readings) const {
    Answer answer = Describe(readings);
    if (asked_.empty() && request_.versions.empty()) return answer;
    GivenFacts givens = givens_;
    GiveReading(readings.front(), rules_.hardware(), givens);
    Evaluator evaluator(rules_, givens);
    const std::vector<CheckResult> statements =
        StatementsFrom(evaluator, request_.engine.empty() ? std::optional(Constraint::Layer::kToolkit) : std::nullopt);
    answer.silicon = SiliconOf(answer);
    answer.toolkit = LayerOf(statements, Constraint::Layer::kToolkit, evaluator);
    answer.engine = request_.engine.empty() ? AnyEngine(givens, answer) : NamedEngine(statements, evaluator);
    Weigh(answer, *readings.front().architecture);
    for (const Layer* layer : {&answer.toolkit, &answer.engine}) {
      for (const Finding& finding : layer->findings) {
        for (const std::string& source : finding.sources) AddOnce(source, answer.sources);
      }
    }
    return answer;
  }

  void Weigh(Answer& answer, const Architecture& architecture) const {
    const Layer& software = answer.toolkit.verdict > answer.engine.verdict ? answer.toolkit : answer.engine;
    answer.verdict = std::max(answer.silicon.verdict, software.verdict).value_or(Support::kUnknown);
    // An engine can run weights of a type that the chip lacks, but says so itself if it can do the same for a dtype.
    const bool of_weights = type_ != nullptr && !type_->weight_format.empty();
    if (answer.native == false && software.verdict <= Support::kFallback && answer.engine.verdict &&
        (of_weights || answer.engine.verdict == Support::kFallback)) {
      answer.verdict = Support::kFallback;
    }
    const bool software_decides =
        answer.silicon.reason.empty() || software.verdict > Support::kSupported || answer.verdict == Support::kFallback;
    answer.reason = answer.silicon.reason;
    if (software_decides && !software.reason.empty()) {
      answer.reason.append(answer.reason.empty() ? "" : Say(phrases::kSemicolon)).append(software.reason);
    }
    if (answer.reason.empty()) answer.reason = Say(phrases::kNothingKnown);
    const DataType* substitute = type_ == nullptr ? nullptr : rules_.hardware().TypeNamed(type_->substitute);
    const std::optional<Nativeness> other =
        substitute == nullptr ? std::nullopt : NativenessOf(*substitute, architecture);
    if (answer.native == false && other && other->native) answer.reason += Say(phrases::kUseInstead, {substitute->id});
  }

  void Conclude(Compatibility& result) const {
    if (result.readings.empty()) {
      result.verdict = Support::kUnknown;
      result.reason = Say(phrases::kDeviceUnknown, {result.device});
      result.near_matches = rules_.hardware().NearMatches(request_.device);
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
    result.reason = (agree(&Answer::verdict) ? "" : Say(phrases::kReadingsDiffer, {result.device})) +
                    Join(reasons, Say(phrases::kSemicolon));
  }

  const Request& request_;
  const LaunchRules& rules_;
  const DataType* type_;
  GivenFacts givens_;
  std::vector<About> asked_;
};

}  // namespace

Compatibility AnswerCompat(const Request& request, const LaunchRules& rules) { return Query(request, rules).Run(); }

}  // namespace inferdiag::core
