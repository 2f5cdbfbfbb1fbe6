"""Written against release 0.1. Never edit it: it stands for programs that we cannot change."""

import ctypes
import logging
import os
import pickle
import tempfile

import inferdiag

LOG = """[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB
RuntimeError: Engine core initialization failed. See root cause above.
"""

catalog = inferdiag.Catalog(os.path.join(os.path.dirname(__file__), "rules_0_1.json"), check=True)
assert inferdiag.diagnose("gadget 7 jammed", catalog=catalog).root_cause.id == "acme-jam"
assert "acme-jam" in [rule.id for rule in inferdiag.list_rules(catalog=catalog)]
assert inferdiag.Catalog.installed().knowledge_version

report = inferdiag.diagnose(LOG, lang="zh")
cause = report.root_cause
assert (report.status, report.outcome, cause.category, cause.origin.rank) == ("diagnosed", "died", "device_memory", 1)
assert (cause.evidence[0].line, len(report.consequences), report.bytes_scanned) == (1, 1, len(LOG))
assert cause.fixes[0].text in inferdiag.Report.from_json(report.to_json()).to_dict()["root_cause"]["fixes"][0]["text"]
assert pickle.loads(pickle.dumps(report)) == report
assert "<html" in report.render("html", mask=False)
assert inferdiag.explain(cause.id).rule.sources
assert [record.rank for record in inferdiag.parse(LOG)] == [1, None]

remote, local = inferdiag.Scanner(), inferdiag.Scanner()
remote.feed(LOG, source="stderr")
remote.add_evidence("stderr", exit_status=1, host="east")
local.merge(remote.export())
assert local.snapshot() == local.finish()

with tempfile.NamedTemporaryFile("w") as file:
    print(LOG, file=file, flush=True)
    assert inferdiag.diagnose_file(file.name).root_cause.fingerprint == cause.fingerprint
    assert inferdiag.triage([file.name]).groups[0].files == [file.name]

answer = inferdiag.compat("T4", "bf16", engine="vllm@0.11.1", cuda="12.8")
assert (answer.verdict, answer.native) == ("unsupported", False)
check = inferdiag.preflight("vllm serve m -tp 4", device="A100", count=2, engine="vllm@0.11.1")
assert (check.verdict, check.findings[0].severity) == ("fail", "error")

logging.disable()
try:
    inferdiag.check_launch("vllm serve m -tp 4", mode="strict", device="A100", count=2)
    raise AssertionError("the launch was not stopped")
except inferdiag.PreflightError as error:
    refused = error.preflight
assert refused.verdict == "fail"
assert inferdiag.diagnose_exception(KeyError("k")).status == "unrecognized"

assert ctypes.CDLL(inferdiag.library_path()).inferdiag_version
assert os.path.isfile(os.path.join(inferdiag.get_include(), "inferdiag", "inferdiag.hpp"))
print("ok")
