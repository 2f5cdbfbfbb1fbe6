#include "result/report_writer.h"

namespace inferdiag::core {
namespace {

JsonOut WritePlace(const Place& place) { return {{"file", OrNull(place.file)}, {"line", OrNull(place.line)}}; }

JsonOut WriteEvidence(const Evidence& evidence) {
  JsonOut json = WritePlace(evidence.place);
  json["text"] = evidence.text;
  if (evidence.match_end > 0) json["match"] = {{"begin", evidence.match_begin}, {"end", evidence.match_end}};
  return json;
}

JsonOut WriteProcessId(const ProcessId& process_id) {
  return {{"host", OrNull(process_id.host)},       {"container", OrNull(process_id.container)},
          {"process", OrNull(process_id.process)}, {"pid", OrNull(process_id.pid)},
          {"rank", OrNull(process_id.rank)},       {"device", OrNull(process_id.device)}};
}

JsonOut WriteCode(const DecodedCode& code) {
  return {{"table", code.table}, {"code", code.code}, {"name", OrNull(code.name)}, {"meaning", code.meaning}};
}

JsonOut WriteIssue(const KnownIssue& issue) {
  return {{"url", issue.url},
          {"package", issue.package},
          {"introduced", OrNull(issue.introduced)},
          {"fixed", OrNull(issue.fixed)}};
}

JsonOut WriteProgress(const Hang::Progress& progress) {
  return {{"origin", WriteProcessId(progress.process_id)},
          {"time", OrNull(progress.time)},
          {"evidence", WriteEvidence(progress.evidence)}};
}

JsonOut WriteContextLine(const ContextLine& line) { return {{"line", line.line}, {"text", line.text}}; }

JsonOut WriteMoment(const Process::Moment& moment) {
  return {{"kind", NameOf(moment.kind)},
          {"seconds", OrNull(moment.seconds)},
          {"time", OrNull(moment.time)},
          {"evidence", WriteEvidence(moment.evidence)}};
}

JsonOut WriteProcess(const Process& process) {
  return {{"origin", WriteProcessId(process.process_id)},
          {"part", NameOf(process.part)},
          {"moments", List(process.moments, WriteMoment)}};
}

JsonOut WriteSide(const Difference::Side& side) { return {{"value", OrNull(side.value)}, {"nodes", side.nodes}}; }

JsonOut WriteHang(const Hang& hang) {
  return {{"phase", NameOf(hang.phase)},
          {"seconds", OrNull(hang.seconds)},
          {"last_progress", List(hang.last_progress, WriteProgress)}};
}

}  // namespace

JsonOut WriteFix(const Fix& fix) {
  JsonOut json = {{"text", fix.text}};
  if (!fix.cost.empty()) json["cost"] = fix.cost;
  if (!fix.command.empty()) json["command"] = fix.command;
  if (!fix.check.empty()) json["check"] = fix.check;
  return json;
}

JsonOut WriteFinding(const Finding& finding) {
  JsonOut json = {{"id", finding.id},
                  {"category", NameOf(finding.category)},
                  {"severity", NameOf(finding.severity)},
                  {"confidence", NameOf(finding.confidence)},
                  {"title", finding.title},
                  {"explanation", OrNull(finding.explanation)},
                  {"count", finding.count},
                  {"origin", WriteProcessId(finding.process_id)},
                  {"phase", NameOf(finding.phase)},
                  {"restart_helps", OrNull(finding.restart_helps)},
                  {"fingerprint", finding.fingerprint},
                  {"evidence", List(finding.evidence, WriteEvidence)},
                  {"context", List(finding.context, WriteContextLine)},
                  {"codes", List(finding.codes, WriteCode)},
                  {"known_issue", finding.known_issue ? WriteIssue(*finding.known_issue) : JsonOut()},
                  {"fixes", List(finding.fixes, WriteFix)},
                  {"experiments", List(finding.experiments, WriteFix)},
                  {"ruled_out", List(finding.ruled_out,
                                     [](const std::string& text) {
                                       return JsonOut{{"text", text}};
                                     })},
                  {"sources", finding.sources}};
  if (!finding.rule_phrases.empty()) json["rule_phrases"] = finding.rule_phrases;
  return json;
}

JsonOut WriteDifference(const Difference& difference) {
  return {{"name", difference.name}, {"sides", List(difference.sides, WriteSide)}, {"why", difference.why}};
}

JsonOut WriteFacts(const NameMap<Fact>& facts) {
  JsonOut json = JsonOut::object();
  for (const auto& [name, fact] : facts)
    json[name] = std::visit([](const auto& value) { return JsonOut(value); }, fact.value);
  return json;
}

JsonOut Envelope(const std::string& knowledge_version, const JsonOut& members) {
  JsonOut json = {{"schema_version", kReportSchema}, {"knowledge_version", knowledge_version}};
  json.update(members);
  return json;
}

JsonOut MembersOf(const Report& report) {
  JsonOut fact_sources = JsonOut::object();
  for (const auto& [name, fact] : report.facts) fact_sources[name] = WritePlace(fact.source);
  return {{"status", NameOf(report.status)},
          {"outcome", NameOf(report.outcome)},
          {"fatal", report.fatal},
          {"root_cause", report.root_cause ? WriteFinding(*report.root_cause) : JsonOut()},
          {"consequences", List(report.consequences, WriteFinding)},
          {"other_failures", List(report.other_failures, WriteFinding)},
          {"notes", List(report.notes, WriteFinding)},
          {"hang", report.hang ? WriteHang(*report.hang) : JsonOut()},
          {"processes", List(report.processes, WriteProcess)},
          {"differences", List(report.differences, WriteDifference)},
          {"facts", WriteFacts(report.facts)},
          {"fact_sources", fact_sources},
          {"suggested_command", OrNull(report.suggested_command)},
          {"bytes_scanned", report.bytes_scanned}};
}

}  // namespace inferdiag::core
