import gzip
import json
import os
import pty

import pytest

CAUSE = "kv-cache-smaller-than-context"


def test_exit_status_says_whether_a_failure_was_found(cli, crash):
    status, out, err = cli("diagnose", crash)
    assert (status, err) == (1, "")
    assert out.startswith(f"error[{CAUSE}]")
    assert cli("diagnose", stdin=b"INFO:     Application startup complete.\n")[0] == 0


@pytest.mark.parametrize(
    "save", [bytes, gzip.compress, lambda log: log.decode().encode("utf-16")], ids=["plain", "gzip", "utf-16"]
)
def test_standard_input_and_files_give_the_same_cause(cli, crash, tmp_path, save):
    data = save(crash.read_bytes())
    path = tmp_path / "日志 1.log"
    path.write_bytes(data)
    for source, name in [(path, str(path)), ("-", "<stdin>")]:
        report = json.loads(cli("diagnose", "--format", "json", source, stdin=data)[1])
        assert report["root_cause"]["id"] == CAUSE
        assert report["root_cause"]["evidence"][0]["file"] == name
        assert report["root_cause"]["evidence"][0]["line"] == 12
        assert report["bytes_scanned"] == len(data)


def test_a_folder_is_one_incident(cli, crash, tmp_path):
    lines = crash.read_text().splitlines(keepends=True)
    (tmp_path / "worker").mkdir()
    (tmp_path / "api.log").write_text("".join(line for line in lines if "APIServer" in line))
    (tmp_path / "worker" / "core.log").write_text("".join(line for line in lines if "APIServer" not in line))
    (tmp_path / "empty.log").touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    report = json.loads(cli("diagnose", "--format", "json", tmp_path)[1])
    assert report["root_cause"]["evidence"][0]["file"] == f"{tmp_path}/worker/core.log"
    assert f"{tmp_path}/api.log" in [finding["evidence"][0]["file"] for finding in report["consequences"]]


def test_cut_gzip_is_diagnosed_as_far_as_it_goes(cli, crash):
    cut = gzip.compress(crash.read_bytes())[:-6]
    report = json.loads(cli("diagnose", "--format", "json", stdin=cut)[1])
    assert (report["root_cause"]["id"], report["notes"][0]["id"]) == (CAUSE, "damaged-gzip")
    status, _, err = cli("parse", "-", stdin=cut)
    assert (status, "<stdin>: a part of it could not be read" in err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["diagnose", "nowhere.log"], "nowhere.log: No such file or directory"),
        (["parse", "nowhere.log"], "nowhere.log: No such file or directory"),
        (["parse", "examples"], "examples: Is a directory"),
        (["diagnose", "-"], "<stdin>: the input is empty"),
        (["diagnose", "/dev/null"], "/dev/null: the input is empty"),
        (["parse", "-"], "<stdin>: the input is empty"),
        (["diagnose", "--rules", "dev", "examples/crash.log"], "dev: not valid JSON"),
        (["rules", "check", "examples"], "examples: the folder holds no .json file"),
        (["render", "examples/crash.log"], "examples/crash.log: not valid JSON"),
        (["explain", "zzzz"], "neither a rule's id nor a known error code"),
        (["diagnose", "--format", "xml"], "--format"),
        ([], "Subcommands:"),
        (["daignose", "a.log"], "there is no command `daignose`; did you mean `diagnose`?"),
        (["pre"], "did you mean `preflight`?"),
        (["rules", "lsit"], "did you mean `list`?"),
        (["diagnose", "--fromat=json", "a.log"], "there is no option `--fromat`; did you mean `--format`?"),
        (["compat", "--devise", "T4"], "did you mean `--device`?"),
        (["zzzzzz"], "there is no command `zzzzzz`\n"),
    ],
)
def test_a_wrong_call_gets_status_2_and_a_message(cli, arguments, message):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_text_follows_the_locale_and_json_does_not(cli, crash):
    assert "方案 1" in cli("diagnose", crash, LANG="zh_CN.UTF-8")[1]
    assert "fix 1" in cli("diagnose", crash, LANG="zh_CN.UTF-8", LC_ALL="C")[1]
    assert "fix 1" in cli("diagnose", "--lang", "en", crash, LANG="zh_CN.UTF-8")[1]
    assert json.loads(cli("diagnose", "--format", "json", crash, LANG="zh_CN.UTF-8")[1])["language"] == "en"
    assert json.loads(cli("diagnose", "--format", "json", "--lang", "zh", crash)[1])["language"] == "zh"


def test_colour_is_only_for_a_terminal_that_wants_it(cli, crash):
    def on_terminal(**variables):
        reader, writer = pty.openpty()
        cli("diagnose", stdin=b"KeyError: 1\n", stdout=writer, **variables)
        os.close(writer)
        with os.fdopen(reader, "rb", buffering=0) as screen:
            return screen.read(100)

    assert on_terminal().startswith(b"\x1b[1;31merror[")
    assert on_terminal(NO_COLOR="1").startswith(b"error[")
    assert "\x1b" not in cli("diagnose", crash)[1]


def test_render_shows_a_saved_report_again(cli, crash):
    saved = cli("diagnose", "--format", "json", crash)[1].encode()
    assert cli("render", "-", stdin=saved) == cli("diagnose", crash)


def test_parse_gives_a_record_for_each_line(cli, crash):
    records = [json.loads(line) for line in cli("parse", "--format", "json", crash)[1].splitlines()]
    assert [record["line"] for record in records] == list(range(1, 18))
    wanted = {"process": "VllmWorker TP1 pid=302", "rank": 1, "level": "info", "time": "03-14 09:20:15"}
    assert records[4].items() >= wanted.items()


def test_site_rules_are_checked_listed_explained_and_used(cli, site_rules, tmp_path):
    path = tmp_path / "site.json"
    path.write_text(json.dumps(site_rules))
    assert cli("rules", "check", path)[:2] == (0, "ok: rules: 1, examples: 2\n")
    assert "acme-jam" in cli("rules", "list", "--rules", tmp_path)[1]
    assert "gadget <number> is jammed" in cli("explain", "--rules", path, "acme-jam")[1]
    assert "gadget 7 is jammed" in cli("diagnose", "--rules", path, "-", stdin=b"gadget 7 jammed")[1]


@pytest.mark.parametrize(
    "arguments",
    [["explain", "507015"], ["rules", "list"], ["rules", "check", "lib/knowledge/notices"], ["diagnose", "dev"]],
)
def test_every_json_object_has_the_versions(cli, arguments):
    assert json.loads(cli(*arguments, "--format", "json")[1]).keys() >= {"schema_version", "knowledge_version"}
