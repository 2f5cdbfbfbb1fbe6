#include "result/report_reader.h"

#include "base/json_reader.h"

namespace inferdiag::core {
namespace {

// A later release may have saved a value that this one has no name for.
template <NamedEnum Enum>
Enum KnownOr(const Json& json, Enum neutral) {
  return EnumNamed<Enum>(json.String()).value_or(neutral);
}

Language LanguageOf(const Json& report) { return KnownOr(report["language"], Language::kEnglish); }

Place ReadPlace(const Json& json) { return {json["file"].String(""), json["line"].OptionalInteger()}; }

Evidence ReadEvidence(const Json& json) {
  Evidence evidence{ReadPlace(json), json["text"].String()};
  const Json match = json["match"];
  const int64_t begin = match["begin"].Integer(0);
  const int64_t end = match["end"].Integer(0);
  if (begin < 0 || end < begin || end > std::ssize(evidence.text)) match.Fail("is not a range within the text");
  evidence.match_begin = static_cast<size_t>(begin);
  evidence.match_end = static_cast<size_t>(end);
  return evidence;
}

ProcessId ReadProcessId(const Json& json) {
  return {.host = json["host"].String(""),
          .container = json["container"].String(""),
          .process = json["process"].String(""),
          .pid = json["pid"].OptionalInteger(),
          .rank = json["rank"].OptionalInteger(),
          .device = json["device"].OptionalInteger()};
}

Fix ReadFix(const Json& json) {
  return {json["text"].String(), json["cost"].String(""), json["command"].String(""), json["check"].String("")};
}

DecodedCode ReadCode(const Json& json) {
  return {json["table"].String(), json["code"].String(), json["name"].String(""), json["meaning"].String()};
}

std::optional<KnownIssue> ReadIssue(const Json& json) {
  if (!json) return std::nullopt;
  return {{json["url"].String(), json["package"].String(), json["introduced"].String(""), json["fixed"].String("")}};
}

ContextLine ReadContextLine(const Json& json) { return {json["line"].Integer(), json["text"].String()}; }

Finding ReadFinding(const Json& json) {
  return {.id = json["id"].String(),
          .category = KnownOr(json["category"], Category::kUnknown),
          .severity = json["severity"].OneOf<Severity>(),
          .confidence = KnownOr(json["confidence"], Confidence::kPossible),
          .title = json["title"].String(),
          .explanation = json["explanation"].String(""),
          .count = json["count"].Integer(),
          .process_id = ReadProcessId(json["origin"]),
          .phase = KnownOr(json["phase"], Phase::kUnknown),
          .restart_helps = json["restart_helps"].OptionalFlag(),
          .fingerprint = json["fingerprint"].String(),
          .evidence = json["evidence"].List(ReadEvidence),
          .context = json["context"].List(ReadContextLine),
          .codes = json["codes"].List(ReadCode),
          .known_issue = ReadIssue(json["known_issue"]),
          .fixes = json["fixes"].List(ReadFix),
          .experiments = json["experiments"].List(ReadFix),
          .ruled_out = json["ruled_out"].List([](const Json& item) { return item["text"].String(); }),
          .sources = json["sources"].Strings(),
          .rule_phrases = json["rule_phrases"].Strings()};
}

Hang::Progress ReadProgress(const Json& json) {
  return {ReadProcessId(json["origin"]), json["time"].String(""), ReadEvidence(json["evidence"])};
}

Process::Moment ReadMoment(const Json& json) {
  const Json seconds = json["seconds"];
  return {json["kind"].OneOf<Process::Moment::Kind>(), seconds ? ParseNumber(seconds.ScalarText()) : std::nullopt,
          json["time"].String(""), ReadEvidence(json["evidence"])};
}

Process ReadProcess(const Json& json) {
  Process process{ReadProcessId(json["origin"]), json["part"].OneOf<Process::Part>(), json["moments"].List(ReadMoment)};
  if (process.moments.empty()) json["moments"].Fail("needs at least one");
  return process;
}

Difference ReadDifference(const Json& json) {
  const auto read_side = [](const Json& side) {
    return Difference::Side{side["value"] ? std::optional(side["value"].String()) : std::nullopt,
                            side["nodes"].Strings()};
  };
  return {json["name"].String(), json["sides"].List(read_side), json["why"].String()};
}

NameMap<Fact> ReadFacts(const Json& json) {
  NameMap<Fact> facts;
  const Json sources = json["fact_sources"];
  json["facts"].ForEachMember([&](std::string_view name, const Json& value) {
    Fact& fact = facts[std::string(name)];
    fact.source = ReadPlace(sources[name]);
    if (value.IsInteger()) {
      fact.value = value.Integer();
    } else {
      fact.value = value.String();
    }
  });
  return facts;
}

Report ReadReport(const Json& json) {
  Report report;
  report.knowledge_version = json["knowledge_version"].String();
  report.language = LanguageOf(json);
  report.status = json["status"].OneOf<Status>();
  report.outcome = KnownOr(json["outcome"], Outcome::kUnknown);
  report.fatal = json["fatal"].Flag();
  if (const Json root = json["root_cause"]) report.root_cause = ReadFinding(root);
  report.consequences = json["consequences"].List(ReadFinding);
  report.other_failures = json["other_failures"].List(ReadFinding);
  report.notes = json["notes"].List(ReadFinding);
  if (const Json hang = json["hang"]) {
    report.hang = {KnownOr(hang["phase"], Phase::kUnknown), hang["seconds"].OptionalInteger(),
                   hang["last_progress"].List(ReadProgress)};
  }
  report.processes = json["processes"].List(ReadProcess);
  report.differences = json["differences"].List(ReadDifference);
  report.facts = ReadFacts(json);
  report.suggested_command = json["suggested_command"].String("");
  report.bytes_scanned = json["bytes_scanned"].Integer();
  return report;
}

Memory ReadMemory(const Json& json) {
  Memory memory{.arithmetic = json["arithmetic"].Strings()};
  for (const auto& [name, fact] : Memory::kFigures) {
    if (json[name]) memory.figures.emplace(name, json[name].Integer());
  }
  return memory;
}

FoundDevice ReadDevice(const Json& json) {
  const auto read_size = [](const Json& size) {
    if (size.Integer(0) < 0 || size.Integer(0) > INT32_MAX) size.Fail("is not a size in MiB");
    return size.OptionalInteger();
  };
  return {.index = json["index"].Integer(),
          .vendor = json["vendor"].String(),
          .name = json["name"].String(""),
          .architecture = json["architecture"].String(""),
          .uuid = json["uuid"].String(""),
          .memory_mib = read_size(json["memory_mib"]),
          .free_mib = read_size(json["free_mib"]),
          .mig = json["mig"].Flag()};
}

Preflight::Node ReadNode(const Json& json) {
  return {json["name"].String(), json["problem"].String(""), json["devices"].List(ReadDevice)};
}

Preflight ReadPreflight(const Json& json) {
  const auto read_skipped = [](const Json& check) {
    return Preflight::Skipped{check["id"].String(), check["reason"].String()};
  };
  return {.knowledge_version = json["knowledge_version"].String(),
          .language = LanguageOf(json),
          .verdict = KnownOr(json["verdict"], Verdict::kUnknown),
          .findings = json["findings"].List(ReadFinding),
          .skipped = json["skipped"].List(read_skipped),
          .memory = json["memory"] ? std::optional(ReadMemory(json["memory"])) : std::nullopt,
          .nodes = json["nodes"].List(ReadNode),
          .differences = json["differences"].List(ReadDifference),
          .facts = ReadFacts(json),
          .suggested_command = json["suggested_command"].String("")};
}

std::optional<Support> ReadSupport(const Json& json) {
  return json ? std::optional(KnownOr(json, Support::kUnknown)) : std::nullopt;
}

Compatibility::Layer ReadLayer(const Json& json) {
  return {ReadSupport(json["verdict"]), json["reason"].String(""), json["findings"].List(ReadFinding)};
}

Compatibility::Reading ReadReading(const Json& json) {
  const Json layers = json["layers"];
  Compatibility::Reading reading{.name = json["name"].String(),
                                 .vendor = json["vendor"].String(),
                                 .architecture = json["architecture"].String(),
                                 .family = json["family"].String(""),
                                 .devices = json["devices"].Strings(),
                                 .memory_mib = json["memory_mib"].List([](const Json& size) { return size.Integer(); }),
                                 .evidence = json["evidence"].String(""),
                                 .verdict = ReadSupport(json["verdict"]),
                                 .native = json["native"].OptionalFlag(),
                                 .reason = json["reason"].String(""),
                                 .silicon = ReadLayer(layers["silicon"]),
                                 .toolkit = ReadLayer(layers["toolkit"]),
                                 .engine = ReadLayer(layers["engine"]),
                                 .sources = json["sources"].Strings()};
  json["types"].ForEachMember([&](std::string_view name, const Json& type) {
    reading.types.push_back(
        {std::string(name), type["native"].OptionalFlag(), type["evidence"].String(""), type["sources"].Strings()});
  });
  return reading;
}

Compatibility ReadCompatibility(const Json& json) {
  return {.knowledge_version = json["knowledge_version"].String(),
          .language = LanguageOf(json),
          .device = json["device"].String(),
          .verdict = ReadSupport(json["verdict"]),
          .native = json["native"].OptionalFlag(),
          .reason = json["reason"].String(""),
          .readings = json["readings"].List(ReadReading),
          .near_matches = json["near_matches"].Strings(),
          .facts = ReadFacts(json)};
}

Inventory ReadInventory(const Json& json) {
  return {.knowledge_version = json["knowledge_version"].String(),
          .language = LanguageOf(json),
          .devices = json["devices"].List(ReadDevice),
          .hidden = json["hidden"].Integer(),
          .problems = json["problems"].Strings(),
          .facts = ReadFacts(json)};
}

ModelSummary ReadModel(const Json& json) {
  return {.knowledge_version = json["knowledge_version"].String(),
          .language = LanguageOf(json),
          .path = json["path"].String(),
          .parameters = json["parameters"].OptionalInteger(),
          .weight_bytes = json["weight_bytes"].OptionalInteger(),
          .kv_bytes_per_token = json["kv_bytes_per_token"].OptionalInteger(),
          .missing_shards = json["missing_shards"].Strings(),
          .truncated_shards = json["truncated_shards"].Strings(),
          .pointer_shards = json["pointer_shards"].Strings(),
          .facts = ReadFacts(json)};
}

NameMap<int64_t> ReadCounts(const Json& json) {
  NameMap<int64_t> counts;
  json.ForEachMember([&](std::string_view name, const Json& count) {
    if (count.Integer() < 1 || count.Integer() > INT32_MAX) count.Fail("is not a count of files");
    counts.emplace(name, count.Integer());
  });
  return counts;
}

Triage::Group ReadGroup(const Json& json) {
  Triage::Group group{json["status"].OneOf<Status>(), ReadFinding(json["root_cause"]), json["files"].Strings(),
                      ReadCounts(json["engines"]), ReadCounts(json["devices"])};
  if (group.files.empty()) json["files"].Fail("needs at least one");
  return group;
}

Triage ReadTriage(const Json& json) {
  const auto read_unreadable = [](const Json& it) {
    return Triage::Unreadable{it["file"].String(), it["reason"].String()};
  };
  return {.knowledge_version = json["knowledge_version"].String(),
          .language = LanguageOf(json),
          .groups = json["groups"].List(ReadGroup),
          .no_failure = json["no_failure"].Strings(),
          .unreadable = json["unreadable"].List(read_unreadable),
          .bytes_scanned = json["bytes_scanned"].Integer()};
}

Result ReadResult(const Json& json) {
  const std::string kind = json["schema_version"] ? json["kind"].String("") : "";
  if (json["schema_version"].Integer(0) > kReportSchema) json["schema_version"].Fail("needs a later inferdiag");
  if (kind == "diagnosis") return ReadReport(json);
  if (kind == "preflight") return ReadPreflight(json);
  if (kind == "compat") return ReadCompatibility(json);
  if (kind == "devices") return ReadInventory(json);
  if (kind == "model") return ReadModel(json);
  if (kind == "triage") return ReadTriage(json);
  json.Fail("is not a report that inferdiag saved with `--format json`");
}

}  // namespace

Result ResultFromJson(std::string_view name, std::string_view json) {
  Result result;
  ReadJson(name, json, Error::Kind::kBadInput, [&](const Json& root) { result = ReadResult(root); });
  return result;
}

}  // namespace inferdiag::core
