/* inferdiag: names the root cause in an LLM engine's log, and judges a launch before it starts. This is the stable C
 * ABI; it only ever grows.
 *
 * Errors     A function that can fail returns a status and takes `out_error` last. On failure its other out-parameters
 *            become NULL. Unless `out_error` is NULL, it receives details to release with inferdiag_error_free(), or
 *            NULL on success and when even those could not be allocated.
 * Ownership  What comes back through an out-parameter is yours, to release with the matching _free(), which takes NULL.
 *            A `const` pointer that a function returns is borrowed from its first argument and lives as long as that.
 *            No argument is kept after a call, and objects may be released in any order.
 * Accessors  Given NULL or an index past the end, they return NULL, 0, or -1 where 0 is a value.
 * Text       Data is any bytes, as a pointer and a size; the pointer may be NULL if the size is 0. Other strings end
 *            with NUL. All text that comes back is UTF-8.
 * Options    A JSON object, or NULL for the defaults. An unknown key is an error. Each function names those it reads:
 *              "lang"    "en" (default) or "zh"
 *              "format"  "text" (default) or "json"; for a report also "markdown", "html" (one whole page), and
 *                        "summary": text of at most 4096 bytes
 *              "mask"    true hides secrets, free text, public addresses and users' names, and false hides nothing.
 *                        By default it is true for "markdown" and "html", and other formats hide only secrets.
 *              "color"   true for ANSI colours in text
 *              "width"   columns of text, 40 to 1000 (default 120)
 *              "explain_ranking"  true adds "ranking" to a diagnosis: every error that could have been the root cause,
 *                        and why it won or lost. Since 0.2.
 * Secrets    Keys, tokens and passwords are masked in what accessors return and in error messages. The exception is a
 *            preflight's suggested command, which the caller gave and will run.
 * Names      Statuses, categories and the like are the strings of the JSON report. Later releases add more. A kind,
 *            status, outcome, verdict, category, severity or confidence is a constant, and is valid for ever.
 * Threads    Catalogs, reports, findings, texts and errors are immutable, and any number of threads may share one. A
 *            builder, scanner, triager or parser takes one call at a time.
 *
 * The library never prints, exits, installs a handler, opens a socket or reads the locale. Only inferdiag_devices() and
 * inferdiag_preflight() run another program, a vendor's tool, and only the option "jobs" starts threads. */
#ifndef INFERDIAG_INFERDIAG_H_
#define INFERDIAG_INFERDIAG_H_

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#define INFERDIAG_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The release, such as "0.1.0". */
INFERDIAG_API const char* inferdiag_version(void);

/* ---- Errors ---- */

/* Values are only ever added; treat an unknown one as a failure. */
typedef int32_t inferdiag_status;
enum {
  INFERDIAG_OK = 0,
  INFERDIAG_INVALID_ARGUMENT = 1, /* A NULL, a bad option, or a call on a finished object. */
  INFERDIAG_IO_ERROR = 2,         /* A file could not be read. */
  INFERDIAG_BAD_INPUT = 3,        /* An empty log, or a file that is not what it was given as. */
  INFERDIAG_BAD_RULES = 4,
  INFERDIAG_NOT_FOUND = 5, /* No such rule or error code. */
  INFERDIAG_OUT_OF_MEMORY = 6,
  INFERDIAG_INTERNAL_ERROR = 7
};

typedef struct inferdiag_error inferdiag_error;

/* Names the place and the cause. Several faults are separated by line feeds. */
INFERDIAG_API const char* inferdiag_error_message(const inferdiag_error* error);
INFERDIAG_API void inferdiag_error_free(inferdiag_error* error);

/* ---- Text ---- */

typedef struct inferdiag_text inferdiag_text;

/* Ends with a NUL, which the size does not count. */
INFERDIAG_API const char* inferdiag_text_data(const inferdiag_text* text);
INFERDIAG_API size_t inferdiag_text_size(const inferdiag_text* text);
INFERDIAG_API void inferdiag_text_free(inferdiag_text* text);

/* `text` with MASKED_SECRET for each key, token and password in it, found as in a report. */
INFERDIAG_API inferdiag_status inferdiag_mask_secrets(const char* text, size_t text_size, inferdiag_text** out_text,
                                                      inferdiag_error** out_error);

/* ---- Catalogs: the knowledge that a scan uses. Wherever one is an argument, NULL means the built-in one. ---- */

typedef struct inferdiag_builder inferdiag_builder;
typedef struct inferdiag_catalog inferdiag_catalog;

/* Starts from the built-in knowledge. An added entry replaces one with the same id. A failed call adds nothing. */
INFERDIAG_API inferdiag_status inferdiag_builder_new(inferdiag_builder** out_builder, inferdiag_error** out_error);
/* `name` stands for the rule file in error messages. */
INFERDIAG_API inferdiag_status inferdiag_builder_add_json(inferdiag_builder* builder, const char* name,
                                                          const char* json, size_t json_size,
                                                          inferdiag_error** out_error);
/* A rule file, or each *.json below a folder. */
INFERDIAG_API inferdiag_status inferdiag_builder_add_path(inferdiag_builder* builder, const char* path,
                                                          inferdiag_error** out_error);
/* Runs the examples of the added rules; INFERDIAG_BAD_RULES lists those that fail. Options: format. */
INFERDIAG_API inferdiag_status inferdiag_builder_check(const inferdiag_builder* builder, const char* options,
                                                       inferdiag_text** out_summary, inferdiag_error** out_error);
/* The builder stays usable. */
INFERDIAG_API inferdiag_status inferdiag_builder_build(const inferdiag_builder* builder,
                                                       inferdiag_catalog** out_catalog, inferdiag_error** out_error);
INFERDIAG_API void inferdiag_builder_free(inferdiag_builder* builder);

/* The knowledge's date and a hash of it, such as "2026-12-25+1a2b3c4d". NULL if memory ran out. */
INFERDIAG_API const char* inferdiag_catalog_knowledge_version(const inferdiag_catalog* catalog);
/* Describes a rule, or a vendor's error code. Options: lang, format, color, width. */
INFERDIAG_API inferdiag_status inferdiag_catalog_explain(const inferdiag_catalog* catalog, const char* id_or_code,
                                                         const char* options, inferdiag_text** out_text,
                                                         inferdiag_error** out_error);
/* Options: lang, format, color. */
INFERDIAG_API inferdiag_status inferdiag_catalog_list_rules(const inferdiag_catalog* catalog, const char* options,
                                                            inferdiag_text** out_text, inferdiag_error** out_error);
INFERDIAG_API void inferdiag_catalog_free(inferdiag_catalog* catalog);

/* ---- Diagnosing ---- */

typedef struct inferdiag_report inferdiag_report;
typedef struct inferdiag_scanner inferdiag_scanner;

/* Diagnoses one whole log. Finding no failure is INFERDIAG_OK; an empty log is INFERDIAG_BAD_INPUT.
 * Options: lang, explain_ranking. */
INFERDIAG_API inferdiag_status inferdiag_diagnose(const inferdiag_catalog* catalog, const char* log, size_t log_size,
                                                  const char* options, inferdiag_report** out_report,
                                                  inferdiag_error** out_error);

/* A scanner diagnoses one incident as its logs arrive, in bounded memory. Once it has finished, or has run out of
 * memory, it can only be released. Options: none yet. */
INFERDIAG_API inferdiag_status inferdiag_scanner_new(const inferdiag_catalog* catalog, const char* options,
                                                     inferdiag_scanner** out_scanner, inferdiag_error** out_error);
/* `source` names the file or stream in evidence, and may be NULL. Chunks may end anywhere, and those of different
 * sources may alternate; the report does not depend on either. The one exception is chunks that are plainly lines
 * without their line feeds, which are read as lines. */
INFERDIAG_API inferdiag_status inferdiag_scanner_feed(inferdiag_scanner* scanner, const char* source, const char* chunk,
                                                      size_t chunk_size, inferdiag_error** out_error);
/* Adds what the log does not say, at the place that `source` has come to. `evidence` is a JSON object with any of:
 *   "exit_status", "exit_signal"  how the process ended
 *   "stop_signal"                 a signal that asked it to stop
 *   "oom_kills"                   by how much its cgroup's count of them has risen
 *   "silent_seconds"              how long it has printed nothing; this holds until the source's next chunk or evidence
 *   "rotated"                     true if the file has begun again, and its lines count from 1
 *   "host"                        the node that the source is from; given for a folder's path, that of its files
 *   "missing"                     why the source could not be read, such as that its node is dead
 *   "skipped_lines"               how many lines were dropped here and not fed */
INFERDIAG_API inferdiag_status inferdiag_scanner_add_evidence(inferdiag_scanner* scanner, const char* source,
                                                              const char* evidence, inferdiag_error** out_error);
/* Optional: lets go of a source's working memory. Feeding its name again begins another source. */
INFERDIAG_API inferdiag_status inferdiag_scanner_end_source(inferdiag_scanner* scanner, const char* source,
                                                            inferdiag_error** out_error);
/* Reads a file, or each file below a folder, as a source named by its path. */
INFERDIAG_API inferdiag_status inferdiag_scanner_feed_path(inferdiag_scanner* scanner, const char* path,
                                                           inferdiag_error** out_error);
/* All that has been scanned, as if the input were to end here, for another scanner to merge; the scanner goes on. The
 * text is opaque, does not grow with the logs, and is not masked. */
INFERDIAG_API inferdiag_status inferdiag_scanner_export(const inferdiag_scanner* scanner, inferdiag_text** out_partial,
                                                        inferdiag_error** out_error);
/* Adds the sources of an export as if they had been fed here. `name` stands for it in error messages.
 * INFERDIAG_BAD_INPUT, and nothing is added, if it is malformed or of another knowledge version. */
INFERDIAG_API inferdiag_status inferdiag_scanner_merge(inferdiag_scanner* scanner, const char* name,
                                                       const char* partial, size_t partial_size,
                                                       inferdiag_error** out_error);
/* The report if the input were to end here; the scanner goes on. Options: lang, explain_ranking. */
INFERDIAG_API inferdiag_status inferdiag_scanner_snapshot(const inferdiag_scanner* scanner, const char* options,
                                                          inferdiag_report** out_report, inferdiag_error** out_error);
/* INFERDIAG_BAD_INPUT if no source had any text. Options: lang, explain_ranking. */
INFERDIAG_API inferdiag_status inferdiag_scanner_finish(inferdiag_scanner* scanner, const char* options,
                                                        inferdiag_report** out_report, inferdiag_error** out_error);
INFERDIAG_API void inferdiag_scanner_free(inferdiag_scanner* scanner);

/* ---- Triage: many incidents, grouped by the fingerprints of their root causes. ---- */

typedef struct inferdiag_triager inferdiag_triager;

/* Told how many files are done: at the start, about ten times a second, and at the end. It runs on the calling thread
 * and must not use the triager. Returning other than 0 stops the work, and leaves out the files that are not done. */
typedef int32_t (*inferdiag_progress)(void* context, size_t done, size_t total);

/* The result does not depend on the order in which incidents are added, if their names differ. Memory grows with the
 * groups and the names. Once a triager has run out of memory, it can only be released. Options: lang. */
INFERDIAG_API inferdiag_status inferdiag_triager_new(const inferdiag_catalog* catalog, const char* options,
                                                     inferdiag_triager** out_triager, inferdiag_error** out_error);
/* Each file, and each below a folder, is an incident. One that cannot be read, is empty or holds no log is listed in
 * the report and is no error. `progress` may be NULL. Options: "jobs", how many threads work, the caller's included;
 * 1 by default, and 0 for one on each core that the caller may use. They take no signals, and end with the call. */
INFERDIAG_API inferdiag_status inferdiag_triager_add_paths(inferdiag_triager* triager, const char* const* paths,
                                                           size_t path_count, const char* options,
                                                           inferdiag_progress progress, void* context,
                                                           inferdiag_error** out_error);
/* Likewise for one whole log in memory, which `name` stands for. */
INFERDIAG_API inferdiag_status inferdiag_triager_add_log(inferdiag_triager* triager, const char* name, const char* log,
                                                         size_t log_size, inferdiag_error** out_error);
/* Adds a diagnosis as one incident. INFERDIAG_BAD_INPUT if its language is not the triager's, or its knowledge version
 * not that of what was added before. */
INFERDIAG_API inferdiag_status inferdiag_triager_add_report(inferdiag_triager* triager, const char* name,
                                                            const inferdiag_report* report,
                                                            inferdiag_error** out_error);
/* Likewise for all the incidents in another triage's report. */
INFERDIAG_API inferdiag_status inferdiag_triager_merge(inferdiag_triager* triager, const inferdiag_report* report,
                                                       inferdiag_error** out_error);
/* The groups so far, as a report of the kind "triage"; the triager goes on. */
INFERDIAG_API inferdiag_status inferdiag_triager_snapshot(const inferdiag_triager* triager,
                                                          inferdiag_report** out_report, inferdiag_error** out_error);
INFERDIAG_API void inferdiag_triager_free(inferdiag_triager* triager);

/* ---- Before a launch. A request is a JSON object whose keys are the command line's options; all take "lang". ----
 *
 *   "engine"    a name, or one with a version: "vllm@0.11.1"
 *   "versions"  of other software, by name: {"cuda": "12.1", "driver": "550.54", "cann": "8.2.RC1"} */

/* Whether a "device" supports a "dtype", "quantization", "kv_cache_dtype" or "attention_backend", with "engine" and
 * "versions" if given. An unknown device is INFERDIAG_OK with the verdict "unknown". */
INFERDIAG_API inferdiag_status inferdiag_compat(const inferdiag_catalog* catalog, const char* request,
                                                inferdiag_report** out_report, inferdiag_error** out_error);
/* The devices that this process could use, as the vendors' tools list them within "probe_timeout_ms" (default 5000);
 * none is initialised, and finding none is INFERDIAG_OK. Or those in "devices_from", a tool's saved output. */
INFERDIAG_API inferdiag_status inferdiag_devices(const inferdiag_catalog* catalog, const char* request,
                                                 inferdiag_report** out_report, inferdiag_error** out_error);
/* The model at "path": a folder, a config file, or an id in a hub's local cache. Its facts include "parameters",
 * "weight_bytes" and "kv_bytes_per_token". */
INFERDIAG_API inferdiag_status inferdiag_model(const inferdiag_catalog* catalog, const char* request,
                                               inferdiag_report** out_report, inferdiag_error** out_error);
/* Judges a "command" (a list of words, or one line of shell) or a "launch" file. It inspects this machine and reads the
 * environment, unless given "devices_from", or a "device" with its "count" and "memory_mib". "model_config" (a path, or
 * the config itself) stands in for the model that the launch names, and "facts" override those that it works out. With
 * "nodes", a list of objects that each describe one machine (docs/ray.md), it judges the launch against that cluster.
 * Also: "engine", "versions", "probe_timeout_ms", "all_facts". */
INFERDIAG_API inferdiag_status inferdiag_preflight(const inferdiag_catalog* catalog, const char* request,
                                                   inferdiag_report** out_report, inferdiag_error** out_error);

/* ---- Reports. The accessors cover the common fields, and the JSON has them all. An accessor for another kind of
 * report returns what it does for NULL. ---- */

typedef struct inferdiag_finding inferdiag_finding;

typedef int32_t inferdiag_list;
enum {
  INFERDIAG_CONSEQUENCES = 1,
  INFERDIAG_OTHER_FAILURES = 2,
  INFERDIAG_NOTES = 3,
  INFERDIAG_FINDINGS = 4 /* Of a preflight. */
};

/* Reads a report that was saved as JSON. `name` stands for it in error messages. A category, phase, outcome or verdict
 * that only a later release knows becomes "unknown". */
INFERDIAG_API inferdiag_status inferdiag_report_from_json(const char* name, const char* json, size_t json_size,
                                                          inferdiag_report** out_report, inferdiag_error** out_error);
/* In the language that the report was made in. Options: format, mask, color, width. */
INFERDIAG_API inferdiag_status inferdiag_report_render(const inferdiag_report* report, const char* options,
                                                       inferdiag_text** out_text, inferdiag_error** out_error);
/* "diagnosis", "preflight", "compat", "devices", "model" or "triage". */
INFERDIAG_API const char* inferdiag_report_kind(const inferdiag_report* report);
/* "diagnosed", "unrecognized", "symptoms_only", "no_failure" or "inconclusive". The last means that no failure was
 * seen, but the input holds no log or a part of it was not read; the first note says which. */
INFERDIAG_API const char* inferdiag_report_status(const inferdiag_report* report);
/* What became of the engine: "died", "hung", "running" and so on. */
INFERDIAG_API const char* inferdiag_report_outcome(const inferdiag_report* report);
/* 1 if the engine cannot work again without a restart, as far as the text shows; otherwise 0. */
INFERDIAG_API int32_t inferdiag_report_fatal(const inferdiag_report* report);
/* NULL if no failure was found. */
INFERDIAG_API const inferdiag_finding* inferdiag_report_root_cause(const inferdiag_report* report);
INFERDIAG_API size_t inferdiag_report_finding_count(const inferdiag_report* report, inferdiag_list list);
INFERDIAG_API const inferdiag_finding* inferdiag_report_finding(const inferdiag_report* report, inferdiag_list list,
                                                                size_t index);
/* Such as "engine" or "tensor_parallel"; a number is in decimal. NULL if it is not known. */
INFERDIAG_API const char* inferdiag_report_fact(const inferdiag_report* report, const char* name);
/* The corrected launch, as one line of shell. NULL if there is none. */
INFERDIAG_API const char* inferdiag_report_suggested_command(const inferdiag_report* report);
/* Of a preflight: "ok", "warn", "fail" or "unknown". Of compat: "supported", "fallback", "unsupported" or "unknown",
 * and NULL if only a device was named. */
INFERDIAG_API const char* inferdiag_report_verdict(const inferdiag_report* report);
/* Of compat: 1 if the chip computes in the type, 0 if not, -1 if it is not known; and the verdict in words. */
INFERDIAG_API int32_t inferdiag_report_native(const inferdiag_report* report);
INFERDIAG_API const char* inferdiag_report_reason(const inferdiag_report* report);
/* Of devices. The name is NULL and the size 0 where the tool printed none. */
INFERDIAG_API size_t inferdiag_report_device_count(const inferdiag_report* report);
INFERDIAG_API const char* inferdiag_report_device_vendor(const inferdiag_report* report, size_t index);
INFERDIAG_API const char* inferdiag_report_device_name(const inferdiag_report* report, size_t index);
INFERDIAG_API int64_t inferdiag_report_device_memory_mib(const inferdiag_report* report, size_t index);
/* Of a triage, largest first. A group's cause is that of its first file, and has the group's fingerprint. */
INFERDIAG_API size_t inferdiag_report_group_count(const inferdiag_report* report);
INFERDIAG_API const inferdiag_finding* inferdiag_report_group_cause(const inferdiag_report* report, size_t group);
INFERDIAG_API size_t inferdiag_report_group_file_count(const inferdiag_report* report, size_t group);
INFERDIAG_API const char* inferdiag_report_group_file(const inferdiag_report* report, size_t group, size_t index);
/* Of a triage: the files that are in no group. */
INFERDIAG_API size_t inferdiag_report_no_failure_count(const inferdiag_report* report);
INFERDIAG_API const char* inferdiag_report_no_failure_file(const inferdiag_report* report, size_t index);
INFERDIAG_API size_t inferdiag_report_unreadable_count(const inferdiag_report* report);
INFERDIAG_API const char* inferdiag_report_unreadable_file(const inferdiag_report* report, size_t index);
INFERDIAG_API const char* inferdiag_report_unreadable_reason(const inferdiag_report* report, size_t index);
INFERDIAG_API void inferdiag_report_free(inferdiag_report* report);

INFERDIAG_API const char* inferdiag_finding_id(const inferdiag_finding* finding);
INFERDIAG_API const char* inferdiag_finding_category(const inferdiag_finding* finding);
INFERDIAG_API const char* inferdiag_finding_severity(const inferdiag_finding* finding);
INFERDIAG_API const char* inferdiag_finding_confidence(const inferdiag_finding* finding);
INFERDIAG_API const char* inferdiag_finding_title(const inferdiag_finding* finding);
/* Opaque, and equal for one cause whatever the pids, times, addresses, ranks and sizes, within one knowledge version.
 */
INFERDIAG_API const char* inferdiag_finding_fingerprint(const inferdiag_finding* finding);
/* How often it occurred, over all ranks and restarts. */
INFERDIAG_API int64_t inferdiag_finding_count(const inferdiag_finding* finding);
/* Of the process that printed it first; -1 if it is not known. */
INFERDIAG_API int64_t inferdiag_finding_rank(const inferdiag_finding* finding);
/* 1 or 0; -1 if it is not known. */
INFERDIAG_API int32_t inferdiag_finding_restart_helps(const inferdiag_finding* finding);

/* The line that states the cause comes first. The file is NULL for a source with no name. Lines count from 1, and are
 * 0 for evidence from no file. */
INFERDIAG_API size_t inferdiag_finding_evidence_count(const inferdiag_finding* finding);
INFERDIAG_API const char* inferdiag_finding_evidence_file(const inferdiag_finding* finding, size_t index);
INFERDIAG_API int64_t inferdiag_finding_evidence_line(const inferdiag_finding* finding, size_t index);
INFERDIAG_API const char* inferdiag_finding_evidence_text(const inferdiag_finding* finding, size_t index);

/* Best first. */
INFERDIAG_API size_t inferdiag_finding_fix_count(const inferdiag_finding* finding);
INFERDIAG_API const char* inferdiag_finding_fix_text(const inferdiag_finding* finding, size_t index);

/* ---- Parsing: a log as JSON Lines, one record for each line with its prefixes peeled. ---- */

typedef struct inferdiag_parser inferdiag_parser;

/* Once a parser has finished, or has run out of memory, it can only be released. Options: none yet. */
INFERDIAG_API inferdiag_status inferdiag_parser_new(const inferdiag_catalog* catalog, const char* options,
                                                    inferdiag_parser** out_parser, inferdiag_error** out_error);
/* Gives the records that have become whole, which may be none. Chunks may end anywhere. */
INFERDIAG_API inferdiag_status inferdiag_parser_feed(inferdiag_parser* parser, const char* chunk, size_t chunk_size,
                                                     inferdiag_text** out_records, inferdiag_error** out_error);
/* Gives the remaining records. */
INFERDIAG_API inferdiag_status inferdiag_parser_finish(inferdiag_parser* parser, inferdiag_text** out_records,
                                                       inferdiag_error** out_error);
/* 1 if a part of the input was not read, as when it is corrupt or, once finished, cut short. The rest was given. */
INFERDIAG_API int32_t inferdiag_parser_input_damaged(const inferdiag_parser* parser);
INFERDIAG_API void inferdiag_parser_free(inferdiag_parser* parser);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
