"""The code and the links in the READMEs and the docs."""

import re
import shlex
import subprocess

import pytest
from running import CAUSE, fake_t4


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(("page", "language"), [("README.md", "en"), ("README.zh.md", "zh")])
def test_the_readme_shows_what_the_program_prints(root, cli, page, language):
    assert blocks(root / page, "text") == [cli("diagnose", "--lang", language, "examples/crash.log")[1]]


@pytest.mark.parametrize("language", ["sh", "python", "cpp"])
def test_both_readmes_have_the_same_code(root, language):
    english, chinese = ("".join(blocks(root / page, language)) for page in ("README.md", "README.zh.md"))
    assert re.sub(r" # .*", "", chinese) == re.sub(r" # .*", "", english) != ""


def test_the_readmes_commands_run(root, cli, tmp_path):
    variables = fake_t4(tmp_path)
    lines = "".join(blocks(root / "README.md", "sh")).splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("inferdiag ")]
    statuses = {words[0]: cli(*words, **variables)[0] for words in commands}
    assert statuses == {"diagnose": 1, "triage": 1, "compat": 1, "preflight": 1, "run": 0}


def test_the_readmes_python_runs(root, monkeypatch, capsys):
    monkeypatch.chdir(root)
    for block in blocks(root / "README.md", "python"):
        exec(block, {})
    assert re.fullmatch(rf"{CAUSE} Set .*\nb'diagnosed'\n", capsys.readouterr().out)


def test_the_readmes_cpp_runs(root, tmp_path):
    [source] = blocks(root / "README.md", "cpp")
    flags = ["-std=c++17", "-Iinclude", "-Lbuild/lib", "-linferdiag", f"-Wl,-rpath,{root}/build/lib"]
    subprocess.run(["c++", "-xc++", "-", *flags, "-o", tmp_path / "main"], input=source.encode(), cwd=root, check=True)
    assert subprocess.check_output([tmp_path / "main"], cwd=root, text=True).startswith(f"{CAUSE}: Set ")


def test_every_link_leads_somewhere_and_every_page_is_listed(root):
    pages = sorted((root / "docs").glob("*.md"))
    for page in [*root.glob("*.md"), *pages]:
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)(#[\w-]+)?\)", page.read_text()):
            target = page.parent / (path or page.name)
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor[1:] in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings], (page, anchor)
    for readme in root.glob("README*.md"):
        assert [page.name for page in pages if f"(docs/{page.name}) |" not in readme.read_text()] == []


def test_python_in_the_docs_runs(root, monkeypatch, capsys):
    monkeypatch.chdir(root)
    exec("\n".join(blocks(root / "docs" / "python.md", "python")), {})
    assert "kv-cache-smaller-than-context" in capsys.readouterr().out


def test_the_rule_file_in_the_docs_passes_its_check(root, cli, tmp_path):
    path = tmp_path / "site.json"
    path.write_text(blocks(root / "docs" / "rules.md", "json")[0])
    assert cli("rules", "check", path)[0] == 0


def test_the_entries_in_the_constraints_page_pass_their_check(root, cli, tmp_path):
    for number, block in enumerate(blocks(root / "docs" / "constraints.md", "json")):
        (tmp_path / f"{number}.json").write_text(block)
    status, out, err = cli("rules", "check", tmp_path)
    assert (status, out, err) == (0, "ok: rules: 1, examples: 3\n", "")
