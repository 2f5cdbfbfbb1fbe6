import copy
import json
import re
import shlex

import pytest
from saved_reports import finding, incident, preflight, triage, with_every_text

FORMATS = ["text", "json", "markdown", "html"]
REPORTS = [incident, preflight, triage]
TOKEN = "hf_" + "a1B2" * 8
ACTS_ON_A_TERMINAL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
ESCAPES = "a\x1b]0;title\x07 \x1bc \x9b2J \x08\x7f \u202e z"


@pytest.fixture
def render(cli):
    def run(report, form, *flags):
        _, out, err = cli("render", "--format", form, *flags, "-", stdin=json.dumps(report).encode())
        assert err == ""
        return out

    return run


@pytest.fixture
def masked(render):
    return lambda report: json.loads(render(report, "json", "--mask"))


def test_markdown_is_a_short_bug_report(cli, crash):
    status, out, _ = cli("diagnose", "--format", "markdown", crash)
    assert status == 1
    assert out.startswith("## the KV cache cannot hold one request of full length (131072 tokens)\n")
    assert "\n> 12 | ValueError: To serve at least one request" in out
    assert "\n1. Set `--max-model-len 59392` or less." in out
    assert "\n- engine_version: `0.10.1`\n" in out
    assert len(out.splitlines()) < 80


def test_a_text_with_no_log_is_not_called_healthy(cli):
    _, out, _ = cli("diagnose", "--format", "markdown", "-", stdin=b"please see the screenshot\n")
    assert "no failure" not in out
    assert "### Next steps" in out


@pytest.mark.parametrize(
    ("report", "headings"),
    [
        (incident, ["原因", "解决方案", "各进程", "节点间的差异", "连带错误", "其他错误", "备注", "环境"]),
        (triage, ["故障原因", "未能读取的文件"]),
    ],
)
def test_markdown_is_in_the_reports_language(render, report, headings):
    assert re.findall("^### (.*)", render(report() | {"language": "zh"}, "markdown"), re.MULTILINE) == headings


def test_preflight_names_the_nodes_and_their_differences(render):
    out = render(preflight(), "markdown")
    assert "| `node-1` | not inspected: it gave no answer |" in out
    assert "| `env.NCCL_SOCKET_IFNAME` | `eth1` on node-1; not set on node-0 |" in out


@pytest.mark.parametrize("form", ["markdown", "html"])
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("compat --device V100 --dtype bfloat16", "has no bfloat16 arithmetic"),
        ("devices --from tests/golden/inputs/nvidia-smi.csv", "15260 MiB free"),
        ("model tests/golden/inputs/model", "13.5 GiB"),
    ],
)
def test_compat_devices_and_model_are_pages_and_not_terminal_text(cli, form, command, expected):
    _, out, _ = cli(*command.split(), "--format", form)
    assert expected in out
    assert not re.search("```|<pre>", out)


@pytest.mark.parametrize("kind", ["compat", "devices", "model"])
def test_hostile_text_in_compat_devices_and_model_stays_text(root, render, kind):
    report = json.loads((root / "tests" / "golden" / "expected" / kind / "en.json").read_bytes())
    hostile = with_every_text(report, "<evil>\x1b\n# x")
    assert "&lt;evil&gt;" in render(hostile, "html", "--no-mask")
    assert "<evil>" not in render(hostile, "html", "--no-mask")
    assert "\n# x" not in render(hostile, "markdown", "--no-mask")
    assert not ACTS_ON_A_TERMINAL.search(render(hostile, "text", "--no-mask"))


def test_the_terminal_has_no_empty_remark_for_a_process_without_a_name(render):
    report = incident()
    nameless = copy.deepcopy(report["processes"][-1]) | {"origin": {}, "part": "failed"}
    for moment in nameless["moments"]:
        moment["evidence"]["file"] = None
    report["processes"] = [it for it in report["processes"] if it["part"] != "failed"] + [nameless]
    out = render(report, "text")
    assert "= first:" in out
    assert "= failed:" not in out


@pytest.mark.parametrize("report", REPORTS)
def test_hostile_text_adds_no_line_or_cell_to_markdown(render, report):
    def outline(text):
        lines = render(with_every_text(report(), text), "markdown").splitlines()
        return [len(re.findall(r"(?<!\\)\|", line)) if line.startswith("|") else 0 for line in lines]

    assert outline("x\n```\n# a | b \\| c\r- d") == outline("harmless text")


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("report", REPORTS)
def test_masking_reaches_every_text(render, report, form):
    report = with_every_text(report(), f"{TOKEN} /home/alice 203.0.113.9")
    assert re.findall("a1B2|alice|203\\.0", render(report, form, "--mask")) == []
    assert ("alice" in render(report, form)) == (form not in ("markdown", "html"))
    assert "alice" in render(report, form, "--no-mask")


@pytest.mark.parametrize("report", REPORTS)
def test_masking_leaves_an_innocent_report_as_it_is(render, report):
    assert render(report(), "json", "--mask") == render(report(), "json")


@pytest.mark.parametrize(
    ("before", "matched", "after", "expected"),
    [
        (f"{TOKEN} 错 ", "denied", " for /home/al", "denied"),
        ("to ", "203.0.113.9 failed", "", "MASKED_IP1 failed"),
        ("at 203.0.", "113.9 or 203.0", ".113.10 today", "MASKED_IP1 or MASKED_IP2"),
        (TOKEN[:9], TOKEN[9:12], TOKEN[12:], "MASKED_SECRET"),
    ],
)
def test_a_match_moves_with_its_text(masked, before, matched, after, expected):
    match = {"begin": len(before.encode()), "end": len((before + matched).encode())}
    cause = finding(evidence=[{"text": before + matched + after, "match": match}])
    (evidence,) = masked(incident() | {"root_cause": cause})["root_cause"]["evidence"]
    assert evidence["text"].encode()[evidence["match"]["begin"] : evidence["match"]["end"]].decode() == expected


def test_a_value_is_judged_by_its_name(masked):
    report = incident() | {"facts": {"env.DB_PASSWORD": "two words", "driver_version": "32.0.101.6"}}
    report["differences"][0]["name"] = "env.HF_TOKEN"
    report["root_cause"]["origin"]["host"] = "3.1.4.1"
    report["root_cause"]["title"] = "3.1.4.1 is down"
    report = masked(report)
    assert report["facts"] == {"env.DB_PASSWORD": "MASKED_SECRET", "driver_version": "32.0.101.6"}
    assert [side["value"] for side in report["differences"][0]["sides"]] == ["MASKED_SECRET", None]
    assert report["root_cause"]["title"] == "MASKED_IP1 is down"


def test_a_secret_is_followed_over_lines(masked):
    lines = ["- --api-key", "- opensesame", "-----BEGIN PRIVATE KEY-----", "AAAA", "BBBB", "-----END PRIVATE KEY-----"]
    cause = finding(context=[{"line": number, "text": text} for number, text in enumerate(lines, 1)])
    context = masked(incident() | {"root_cause": cause})["root_cause"]["context"]
    hidden = "MASKED_SECRET"
    assert [line["text"] for line in context] == [lines[0], f"- {hidden}", lines[2], hidden, hidden, lines[5]]


def test_masking_keeps_a_commands_quoting_or_drops_the_command(masked):
    def command(*words):
        return masked(incident() | {"suggested_command": shlex.join(words)})["suggested_command"]

    assert (
        command("ls", "/home/al/a; b", "--api-key", "x y") == "ls '/home/MASKED_USER1/a; b' --api-key 'MASKED_SECRET'"
    )
    assert command("ls", 'prompt=["a', "]; b") is None


@pytest.mark.parametrize("form", FORMATS)
def test_nothing_acts_on_a_terminal(cli, render, form, tmp_path):
    log = tmp_path / "a\x1bc\x9b.log"
    log.write_text(f"ValueError: {ESCAPES}\n", encoding="utf-8")
    outputs = [cli(command, "--format", form, log)[1] for command in ("diagnose", "triage")]
    outputs += [render(with_every_text(report(), ESCAPES), form) for report in REPORTS]
    assert all("\\u009b" in out for out in outputs)
    assert ACTS_ON_A_TERMINAL.findall("".join(outputs)) == []


def test_json_still_holds_what_it_spells_out(render):
    assert json.loads(render(with_every_text(incident(), ESCAPES), "json"))["root_cause"]["title"] == ESCAPES


@pytest.mark.parametrize("form", FORMATS)
def test_a_path_from_a_log_is_one_word_of_a_command(cli, form):
    path = "/data/a; $(touch b) `c` | d"
    log = f"PermissionError: [Errno 13] Permission denied: '{path}'\n"
    _, out, _ = cli("diagnose", "--format", form, "-", stdin=log.encode())
    assert f"namei -l '{path}'" in out.replace("&#39;", "'")
