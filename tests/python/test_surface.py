"""Merging, the fields of a cluster and masking, as Python and the command line offer them."""

import inferdiag
import pytest

SECRET = "hf_" + "aB3" * 12
ADDRESS = "203.0.113.9"
LEAKY = f"RuntimeError: the hub at {ADDRESS} refused the token {SECRET}\n"


def test_a_merged_export_gives_the_report_of_the_scanner_that_made_it(crash):
    remote = inferdiag.Scanner()
    remote.add_evidence(crash, host="west")
    remote.feed_path(crash)
    local = inferdiag.Scanner()
    with pytest.raises(inferdiag.InputError, match=r"^west: "):
        local.merge(remote.export()[:-9], "west")
    local.merge(remote.export())
    report = local.finish()
    assert report == remote.finish()
    assert report.root_cause.origin.host == "west"


def test_a_missing_source_is_reported(crash):
    scanner = inferdiag.Scanner()
    scanner.feed_path(crash)
    scanner.add_evidence("east", host="east", missing="the node is dead")
    assert "the node is dead" in scanner.finish().to_json()


def test_processes_differences_and_context_are_typed(crash):
    saved = inferdiag.diagnose_file(crash).to_dict()
    moment = {"kind": "root_cause", "seconds": 1.5, "time": None, "evidence": saved["root_cause"]["evidence"][0]}
    saved["processes"] = [{"origin": {"rank": 3}, "part": "failed_first", "moments": [moment]}]
    saved["differences"] = [{"name": "env.A", "sides": [{"value": None, "nodes": ["east"]}], "why": "It must match."}]
    saved["root_cause"]["context"] = [{"line": 4, "text": "before"}]
    report = inferdiag.Report.from_json(inferdiag.Report(saved).to_json())
    assert (report.processes[0].origin.rank, report.processes[0].moments[0].seconds) == (3, 1.5)
    assert (report.differences[0].sides[0].value, report.differences[0].sides[0].nodes) == (None, ["east"])
    assert report.root_cause.context[0].text == "before"


@pytest.mark.parametrize(
    ("format", "mask", "shown"),
    [("text", None, True), ("text", True, False), ("markdown", None, False), ("html", False, True)],
)
def test_mask_overrides_the_default_of_a_format(cli, format, mask, shown):
    flags = {None: [], True: ["--mask"], False: ["--no-mask"]}[mask]
    printed = cli("diagnose", "--format", format, *flags, stdin=LEAKY.encode())[1]
    assert (ADDRESS in printed, SECRET in printed) == (shown, mask is False)
    rendered = inferdiag.diagnose(LEAKY).render(format, mask=mask)
    assert (ADDRESS in rendered, SECRET in rendered) == (shown, False)


def test_follow_refuses_html(cli, crash):
    status, _, err = cli("diagnose", "--follow", crash, "--format", "html")
    assert status == 2
    assert "an HTML page holds only one" in err
