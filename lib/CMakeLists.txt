# The day on which the rules were last brought up to date. A hash of the files completes the knowledge version.
set(knowledge_date 2026-12-25)

# What is needed to read knowledge, and so to pack it.
add_library(
  inferdiag_reader STATIC
  base/environment.cc
  base/files.cc
  base/json_reader.cc
  base/literal_gate.cc
  base/pattern.cc
  base/pattern_reader.cc
  base/text.cc
  base/version.cc
  log/clock.cc
  log/decoder.cc
  log/dialect.cc
  log/event_assembler.cc
  log/line_splitter.cc
  log/origin.cc
  log/parser.cc
  log/peeler.cc
  log/plain_text.cc
  log/process_stream.cc
  log/quote_filter.cc
  log/record_reader.cc
  log/unwrapper.cc
  facts/fact_collector.cc
  facts/fact_rules.cc
  facts/launch_excerpts.cc
  facts/launch_syntax.cc
  facts/observations.cc
  facts/setup.cc
  facts/timeline.cc
  report/answer_text.cc
  report/answer_writer.cc
  report/differences.cc
  report/page.cc
  report/report_reader.cc
  report/report_text.cc
  report/report_writer.cc
  report/result.cc
  report/terminal.cc
  signatures/advice.cc
  signatures/code_table.cc
  signatures/condition.cc
  signatures/rule_set.cc
  signatures/text_template.cc
  hardware/device_catalog.cc
  hardware/device_names.cc
  hardware/probe_output.cc
  hardware/probing.cc
  hardware/tool.cc
  model/checkpoint.cc
  model/hub_cache.cc
  model/model_config.cc
  launch/arguments.cc
  launch/command_reader.cc
  launch/launch.cc
  launch/launch_reader.cc
  launch/launch_writer.cc
  launch/manifests.cc
  launch/shell_lexer.cc
  launch/shell_script.cc
  launch/word.cc
  launch/yaml.cc
  compat/compat_rules.cc
  compat/deduction.cc
  compat/device_facts.cc
  compat/formula.cc
  compat/formula_functions.cc
  compat/formula_parser.cc
  compat/host_facts.cc
  compat/inspection.cc
  compat/judgement.cc
  compat/launch_facts.cc
  compat/model_facts.cc
  compat/preflight.cc
  compat/query.cc
  compat/request.cc
  compat/statements.cc
  compat/value.cc
  catalog/catalog.cc
  catalog/compat_entries.cc
  catalog/document.cc
  catalog/hardware_entries.cc
  catalog/log_entries.cc
  catalog/reference.cc
  catalog/rule_entries.cc)
target_include_directories(inferdiag_reader PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(inferdiag_reader SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_compile_definitions(inferdiag_reader PRIVATE ZLIB_CONST)
target_link_libraries(
  inferdiag_reader
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::inlined_vector absl::str_format absl::strings
         nlohmann_json::nlohmann_json simdjson::simdjson
  PRIVATE absl::civil_time absl::cleanup re2::re2 Threads::Threads yaml-cpp::yaml-cpp ZLIB::ZLIB)

add_executable(inferdiag_pack_knowledge catalog/pack_knowledge.cc)
target_link_libraries(inferdiag_pack_knowledge PRIVATE inferdiag_reader)
set_target_properties(inferdiag_pack_knowledge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE knowledge CONFIGURE_DEPENDS knowledge/*.json)
add_custom_command(
  OUTPUT packed_knowledge.cc
  COMMAND inferdiag_pack_knowledge ${CMAKE_CURRENT_SOURCE_DIR}/knowledge ${knowledge_date} packed_knowledge.cc
  DEPENDS inferdiag_pack_knowledge ${knowledge}
  COMMENT "Checking and packing the knowledge")
set_source_files_properties(packed_knowledge.cc PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

add_library(
  inferdiag_core STATIC
  catalog/catalog_builder.cc
  diagnosis/adviser.cc
  diagnosis/cross_check.cc
  diagnosis/fate.cc
  diagnosis/findings.cc
  diagnosis/incident.cc
  diagnosis/outside_evidence.cc
  diagnosis/ranking.cc
  diagnosis/reporter.cc
  diagnosis/rule_check.cc
  diagnosis/run.cc
  diagnosis/scanner.cc
  diagnosis/sightings.cc
  diagnosis/source_scanner.cc
  diagnosis/suspect.cc
  packed_knowledge.cc)
target_link_libraries(inferdiag_core PUBLIC inferdiag_reader)
