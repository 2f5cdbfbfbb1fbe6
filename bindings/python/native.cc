// inferdiag._native: the C++ wrapper for Python. Results cross as JSON, and the package gives them types.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "gil.h"
#include "inferdiag/inferdiag.hpp"
#include "locked.h"

namespace py = pybind11;

namespace inferdiag::python {
namespace {

Language LanguageOf(bool chinese) { return chinese ? Language::kChinese : Language::kEnglish; }

// The package writes the request itself, since it may hold a whole config.
std::string Ask(std::string_view question, const Catalog& catalog, const std::string& request) {
  const std::map<std::string_view, decltype(&inferdiag_compat)> entries = {{"compat", inferdiag_compat},
                                                                           {"devices", inferdiag_devices},
                                                                           {"model", inferdiag_model},
                                                                           {"preflight", inferdiag_preflight}};
  return Report(detail::Make<inferdiag_report>(entries.at(question), catalog.get(), request.c_str())).ToJson();
}

void BindErrors(py::module_& module) {
  // Local, so that another module's exception of the same C++ name is left alone.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      const py::object raised =
          py::module_::import("inferdiag.errors").attr("from_status")(error.status(), error.what());
      PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
    }
  });
  module.attr("INVALID_ARGUMENT") = int{INFERDIAG_INVALID_ARGUMENT};
  module.attr("IO_ERROR") = int{INFERDIAG_IO_ERROR};
  module.attr("BAD_INPUT") = int{INFERDIAG_BAD_INPUT};
  module.attr("BAD_RULES") = int{INFERDIAG_BAD_RULES};
  module.attr("NOT_FOUND") = int{INFERDIAG_NOT_FOUND};
  module.attr("OUT_OF_MEMORY") = int{INFERDIAG_OUT_OF_MEMORY};
}

void BindCatalog(py::module_& module) {
  py::class_<Catalog>(module, "Catalog", py::module_local())
      .def(py::init())
      .def("knowledge_version", &Catalog::knowledge_version)
      .def("explain", [](const Catalog& catalog, const std::string& id,
                         bool chinese) { return catalog.Explain(id, {Format::kJson}, LanguageOf(chinese)); })
      .def("list_rules", [](const Catalog& catalog, bool chinese) {
        return catalog.ListRules({Format::kJson}, LanguageOf(chinese));
      });

  py::class_<Builder>(module, "Builder", py::module_local())
      .def(py::init())
      .def("add_json",
           [](Builder& builder, std::string_view json, const std::string& name) { builder.AddJson(json, name); })
      .def("add_path", [](Builder& builder, const std::string& path) { builder.AddPath(path); })
      .def(
          "check", [](const Builder& builder) { builder.Check(); }, py::call_guard<WithoutGil>())
      .def("build", &Builder::Build, py::call_guard<WithoutGil>());
}

void BindScanner(py::module_& module) {
  using Held = Locked<Scanner>;
  using Count = std::optional<std::int64_t>;
  py::class_<Held>(module, "Scanner", py::module_local())
      .def(py::init<const Catalog&>())
      .def("feed", [](Held& held, std::string_view chunk,
                      const std::string& source) { held.Use([&](Scanner& scanner) { scanner.Feed(chunk, source); }); })
      .def(
          "end_source",
          [](Held& held, const std::string& source) { held.Use([&](Scanner& scanner) { scanner.EndSource(source); }); })
      .def("add_evidence",
           [](Held& held, const std::string& source, Count exit_status, Count exit_signal, Count stop_signal,
              Count oom_kills, Count silent_seconds, bool rotated, const std::string& host, const std::string& missing,
              Count skipped_lines) {
             held.Use([&](Scanner& scanner) {
               scanner.AddEvidence({exit_status, exit_signal, stop_signal, oom_kills, silent_seconds, rotated, host,
                                    missing, skipped_lines},
                                   source);
             });
           })
      .def("feed_path",
           [](Held& held, const std::string& path) { held.Use([&](Scanner& scanner) { scanner.FeedPath(path); }); })
      .def("is_abandoned", &Held::IsAbandoned)
      .def("export", [](Held& held) { return py::bytes(held.Use([](Scanner& scanner) { return scanner.Export(); })); })
      .def("merge", [](Held& held, std::string_view partial,
                       const std::string& name) { held.Use([&](Scanner& scanner) { scanner.Merge(partial, name); }); })
      .def("snapshot",
           [](Held& held, bool chinese, bool explain_ranking) {
             const DiagnoseOptions options{LanguageOf(chinese), explain_ranking};
             return held.Use([&](Scanner& scanner) { return scanner.Snapshot(options).ToJson(); });
           })
      .def("finish", [](Held& held, bool chinese, bool explain_ranking) {
        const DiagnoseOptions options{LanguageOf(chinese), explain_ranking};
        return held.Use([&](Scanner& scanner) { return scanner.Finish(options).ToJson(); });
      });
}

void BindTriager(py::module_& module) {
  using Held = Locked<Triager>;
  py::class_<Held>(module, "Triager", py::module_local())
      .def(py::init(
          [](bool chinese, const Catalog& catalog) { return std::make_unique<Held>(LanguageOf(chinese), catalog); }))
      .def("add_paths",
           [](Held& held, const std::vector<std::string>& paths, int jobs, const py::function& progress) {
             held.Use([&](Triager& triager, const WithoutGil& gil) {
               const auto tell = [&](size_t done, size_t total) { gil.Reenter([&] { progress(done, total); }); };
               triager.AddPaths(paths, {jobs, tell});
             });
           })
      .def("add_log", [](Held& held, const std::string& name,
                         std::string_view log) { held.Use([&](Triager& triager) { triager.AddLog(name, log); }); })
      .def("add_report",
           [](Held& held, const std::string& name, std::string_view json) {
             held.Use([&](Triager& triager) { triager.AddReport(name, Report::FromJson(json)); });
           })
      .def("merge",
           [](Held& held, std::string_view json) {
             held.Use([&](Triager& triager) { triager.Merge(Report::FromJson(json)); });
           })
      .def("snapshot",
           [](Held& held) { return held.Use([](Triager& triager) { return triager.Snapshot().ToJson(); }); });
}

void BindParser(py::module_& module) {
  using Held = Locked<Parser>;
  py::class_<Held>(module, "Parser", py::module_local())
      .def(py::init<const Catalog&>())
      .def("feed", [](Held& held,
                      std::string_view chunk) { return held.Use([&](Parser& parser) { return parser.Feed(chunk); }); })
      .def("finish", [](Held& held) { return held.Use([](Parser& parser) { return parser.Finish(); }); })
      .def("input_damaged", [](Held& held) { return held.Use([](Parser& parser) { return parser.input_damaged(); }); });
}

}  // namespace
}  // namespace inferdiag::python

PYBIND11_MODULE(_native, module) {
  using namespace inferdiag;
  using python::WithoutGil;
  python::BindErrors(module);
  python::BindCatalog(module);
  python::BindScanner(module);
  python::BindTriager(module);
  python::BindParser(module);
  module.def("ask", &python::Ask, py::call_guard<WithoutGil>());
  module.def("mask_secrets", &MaskSecrets, py::call_guard<WithoutGil>());
  module.def("version", &Version);
  module.def(
      "render",
      [](std::string_view json, int format, bool color, int width, std::optional<bool> mask) {
        return Report::FromJson(json).Render({static_cast<Format>(format), color, width, mask});
      },
      py::call_guard<WithoutGil>());
}
