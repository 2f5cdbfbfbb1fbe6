"""The explanation of the ranking: how each interface asks for it, and how it is masked."""

import json

import inferdiag
import pytest
from running import starter

FORMATS = ["text", "json", "markdown", "html"]
TOKEN = "hf_" + "a1B2" * 8
ADDRESS = "203.0.113.9"
START = "INFO 01-02 03:00:00 [api_server.py:1] vLLM API server version 0.10.1\n"
FRAMES = 'Traceback (most recent call last):\n  File "/srv/vllm/engine.py", line 7, in run\n    step()\n'
CRASH = (
    f"{FRAMES}torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n"
    f"{FRAMES}RuntimeError: Engine core initialization failed. See root cause above.\n"
)
LEAKY = f"{START}{FRAMES}ValueError: Failed to parse the request from {ADDRESS} with {TOKEN}: ask Marta Okafor\n"


def only_ranking(report):
    """The report without its findings, so that whatever is shown or masked comes from the ranking."""
    return report | {
        "status": "no_failure",
        "root_cause": None,
        "notes": [],
        "processes": [],
        "facts": {},
        "fact_sources": {},
    }


def without_ranking(report):
    return {key: value for key, value in report.items() if key != "ranking"}


def test_the_option_adds_the_ranking_and_changes_nothing_else(cli):
    log = (START + CRASH).encode()
    plain = json.loads(cli("diagnose", "--format", "json", stdin=log)[1])
    status, out, _ = cli("diagnose", "--format", "json", "--explain-ranking", stdin=log)
    explained = json.loads(out)
    assert (status, "ranking" in plain, without_ranking(explained)) == (1, False, plain)
    assert [it["id"] for it in explained["ranking"]] == [plain["root_cause"]["id"], plain["consequences"][0]["id"]]


def test_every_python_call_gives_the_ranking_of_the_command_line(cli, crash):
    printed = json.loads(cli("diagnose", "--format", "json", "--lang", "zh", "--explain-ranking", crash)[1])
    scanner = inferdiag.Scanner()
    scanner.feed_path(crash)
    assert scanner.snapshot().ranking is None
    assert scanner.snapshot(lang="zh", explain_ranking=True).to_dict() == printed
    assert scanner.finish(lang="zh", explain_ranking=True).to_dict() == printed
    assert inferdiag.diagnose_file(crash, lang="zh", explain_ranking=True).to_dict() == printed
    from_text = inferdiag.diagnose(crash.read_text(), lang="zh", explain_ranking=True)
    assert [it.reason for it in from_text.ranking] == [it["reason"] for it in printed["ranking"]]


def test_a_saved_report_keeps_its_ranking(cli, crash):
    saved = cli("diagnose", "--format", "json", "--explain-ranking", crash)[1]
    assert "ranking" in json.loads(saved)
    assert cli("render", "--format", "json", "-", stdin=saved.encode())[1] == saved


def test_follow_explains_the_ranking(root, environment, crash):
    with starter(root, environment, "diagnose") as diagnose:
        diagnose("--follow", "--explain-ranking", "--format", "json", crash).expect(b'"ranking"')


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_shows_the_ranking_without_its_secrets(cli, form):
    unmasked = cli("diagnose", "--format", "json", "--no-mask", "--explain-ranking", stdin=LEAKY.encode())[1]
    saved = json.dumps(only_ranking(json.loads(unmasked)))
    assert (saved.count("Failed to parse"), saved.count(TOKEN)) == (1, 1)
    shown = cli("render", "--format", form, "-", stdin=saved.encode())[1]
    assert ("Failed to parse" in shown, TOKEN in shown) == (True, False)


@pytest.mark.parametrize("form", FORMATS)
def test_a_masked_ranking_has_no_free_text_address_or_user_name(form):
    scanner = inferdiag.Scanner()
    scanner.add_evidence("/home/tomasz/old.log", host=ADDRESS)
    scanner.feed(LEAKY, "/home/tomasz/old.log")
    report = inferdiag.Report(only_ranking(scanner.finish(explain_ranking=True).to_dict()))
    private = ["Okafor", ADDRESS, "tomasz"]
    assert all(it in json.dumps(report.to_dict()["ranking"]) for it in private)
    shared = report.render(form, mask=True)
    assert "Failed to parse the request" in shared
    assert [it for it in [*private, TOKEN] if it in shared] == []


def test_a_candidate_is_masked_like_the_finding_for_the_same_error():
    # The stricter masking of context lines would hide more of this line.
    log = f"{START}{FRAMES}ValueError: Failed to load Okafor\n"
    masked = json.loads(inferdiag.diagnose(log, explain_ranking=True).render("json", mask=True))
    assert masked["root_cause"]["evidence"][0]["text"] == "ValueError: Failed to load MASKED_TEXT"
    assert masked["ranking"][0]["evidence"] == masked["root_cause"]["evidence"][0]
