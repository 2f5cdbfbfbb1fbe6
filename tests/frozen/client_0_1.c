/* Written against release 0.1. Never edit it: it stands for programs that we cannot change. */
#include <inferdiag/inferdiag.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) Check((condition), #condition)
#define OK(call) Check((call) == 0, #call)

static const char kLog[] =
    "[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB\n"
    "RuntimeError: Engine core initialization failed. See root cause above.\n";

static void Check(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "no longer true: %s\n", what);
  exit(1);
}

static int Is(const char* text, const char* wanted) { return text != NULL && strcmp(text, wanted) == 0; }

static int TextHas(inferdiag_text* text, const char* part) {
  const int has = inferdiag_text_size(text) > 0 && strstr(inferdiag_text_data(text), part) != NULL;
  inferdiag_text_free(text);
  return has;
}

/* These numbers are compiled into callers. */
static void Constants(void) {
  const int values[] = {
      INFERDIAG_OK,        INFERDIAG_INVALID_ARGUMENT, INFERDIAG_IO_ERROR,      INFERDIAG_BAD_INPUT,
      INFERDIAG_BAD_RULES, INFERDIAG_NOT_FOUND,        INFERDIAG_OUT_OF_MEMORY, INFERDIAG_INTERNAL_ERROR};
  const int lists[] = {INFERDIAG_CONSEQUENCES, INFERDIAG_OTHER_FAILURES, INFERDIAG_NOTES, INFERDIAG_FINDINGS};
  for (int at = 0; at < 8; ++at) CHECK(values[at] == at);
  for (int at = 0; at < 4; ++at) CHECK(lists[at] == at + 1);
}

static void Diagnosis(void) {
  inferdiag_report* report = NULL;
  inferdiag_error* error = NULL;
  inferdiag_text* text = NULL;
  CHECK(inferdiag_diagnose(NULL, "", 0, NULL, &report, &error) == INFERDIAG_BAD_INPUT);
  CHECK(inferdiag_error_message(error) != NULL);
  inferdiag_error_free(error);

  OK(inferdiag_diagnose(NULL, kLog, strlen(kLog), "{\"lang\": \"zh\"}", &report, NULL));
  const inferdiag_finding* cause = inferdiag_report_root_cause(report);
  CHECK(Is(inferdiag_report_kind(report), "diagnosis") && Is(inferdiag_report_status(report), "diagnosed"));
  CHECK(Is(inferdiag_report_outcome(report), "died") && inferdiag_report_fatal(report) == 1);
  CHECK(Is(inferdiag_finding_category(cause), "device_memory") && Is(inferdiag_finding_severity(cause), "error"));
  CHECK(inferdiag_finding_rank(cause) == 1 && inferdiag_finding_evidence_line(cause, 0) == 1);
  CHECK(inferdiag_finding_fix_count(cause) > 0 && inferdiag_report_finding_count(report, INFERDIAG_CONSEQUENCES) == 1);
  OK(inferdiag_report_render(report, "{\"format\": \"html\", \"mask\": false}", &text, NULL));
  CHECK(TextHas(text, "<html"));
  OK(inferdiag_catalog_explain(NULL, inferdiag_finding_id(cause), "{\"format\": \"json\"}", &text, NULL));
  CHECK(TextHas(text, "\"fixes\""));
  inferdiag_report_free(report);
}

static void Streams(void) {
  inferdiag_scanner* remote = NULL;
  inferdiag_scanner* local = NULL;
  inferdiag_triager* triager = NULL;
  inferdiag_text* partial = NULL;
  inferdiag_report* report = NULL;
  OK(inferdiag_scanner_new(NULL, NULL, &remote, NULL));
  OK(inferdiag_scanner_feed(remote, "stderr", kLog, strlen(kLog), NULL));
  OK(inferdiag_scanner_add_evidence(remote, "stderr", "{\"exit_status\": 1, \"host\": \"east\"}", NULL));
  OK(inferdiag_scanner_export(remote, &partial, NULL));
  OK(inferdiag_scanner_new(NULL, NULL, &local, NULL));
  OK(inferdiag_scanner_merge(local, "east", inferdiag_text_data(partial), inferdiag_text_size(partial), NULL));
  OK(inferdiag_scanner_finish(local, NULL, &report, NULL));
  CHECK(Is(inferdiag_finding_evidence_file(inferdiag_report_root_cause(report), 0), "stderr"));

  OK(inferdiag_triager_new(NULL, NULL, &triager, NULL));
  OK(inferdiag_triager_add_report(triager, "a", report, NULL));
  OK(inferdiag_triager_add_log(triager, "b", kLog, strlen(kLog), NULL));
  inferdiag_report_free(report);
  OK(inferdiag_triager_snapshot(triager, &report, NULL));
  CHECK(inferdiag_report_group_count(report) == 1 && inferdiag_report_group_file_count(report, 0) == 2);
  inferdiag_report_free(report);
  inferdiag_triager_free(triager);
  inferdiag_text_free(partial);
  inferdiag_scanner_free(local);
  inferdiag_scanner_free(remote);
}

static void Questions(void) {
  inferdiag_report* report = NULL;
  OK(inferdiag_compat(NULL, "{\"device\": \"T4\", \"dtype\": \"bf16\", \"engine\": \"vllm@0.11.1\"}", &report, NULL));
  CHECK(Is(inferdiag_report_verdict(report), "unsupported") && inferdiag_report_native(report) == 0);
  inferdiag_report_free(report);
  OK(inferdiag_preflight(NULL, "{\"command\": \"vllm serve m -tp 4\", \"device\": \"A100\", \"count\": 2}", &report,
                         NULL));
  CHECK(Is(inferdiag_report_verdict(report), "fail") && Is(inferdiag_report_fact(report, "tensor_parallel"), "4"));
  CHECK(inferdiag_report_finding(report, INFERDIAG_FINDINGS, 0) != NULL);
  inferdiag_report_free(report);
}

int main(void) {
  Constants();
  Diagnosis();
  Streams();
  Questions();
  puts("ok");
  return 0;
}
