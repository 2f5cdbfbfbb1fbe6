"""The wording of the built-in knowledge: Chinese punctuation, and words that have a plainer equivalent."""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import pytest
from rule_examples import KNOWLEDGE

# Code, URLs, quoted log text and placeholders keep their own punctuation.
VERBATIM = re.compile(r"`[^`]*`|https?://[!-~]+|“[^”]*”|\{[a-z_][^} ]*\}")
# ASCII punctuation that is part of a term: `127.0.0.1:11434`, `{address}:{port}` and CANN's error codes, `E?nnnn`.
INSIDE_A_TERM = re.compile(r"(?<=[\dX]):(?=[\dX])|(?<=E)\?(?=n)")
FULL_WIDTH = "（），。：；、"
BAD_PUNCTUATION = re.compile(rf"""[(),:;?!"']|(?<![ -~])\.(?![\w/])|\.$| [{FULL_WIDTH}]|[{FULL_WIDTH}] """)
HARD_WORDS = {
    "en": re.compile(r"\b(mend(s|ed)?|whilst|outlives?|heeds?|lacks|at fault|set-up|start-up)\b", re.IGNORECASE),
    "zh": re.compile("它抛出于|作为试验|问题列表|不认识"),
}


def texts(value: Any) -> Iterator[dict[str, str]]:
    if isinstance(value, dict) and value.keys() == {"en", "zh"}:
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


FILES = {file: json.loads(file.read_text(encoding="utf-8")) for file in sorted(KNOWLEDGE.rglob("*.json"))}
TEXTS = list(texts(list(FILES.values())))


def renderings(template: str) -> Iterator[str]:
    """The template with each `[[ ]]` part kept or left out, in every combination."""
    parts = re.split(r"\[\[(.*?)\]\]", template)
    choices = [(part, "") if index % 2 else (part,) for index, part in enumerate(parts)]
    return map("".join, product(*choices))


def is_badly_punctuated(template: str) -> bool:
    prose = INSIDE_A_TERM.sub("", VERBATIM.sub("X", template))
    return any(map(BAD_PUNCTUATION.search, renderings(prose)))


@pytest.mark.parametrize(
    ("template", "bad"),
    [
        ("显存不足（需要 {need}）", False),
        ("运行 `f(a, b)`，或查看 config.json 和 .so 文件。", False),
        ("无法监听 {address}:{port}", False),
        ("提示“Error: bad address”。", False),
        ("显存不足(需要 {need})", True),
        ("显存不足, 请重试。", True),
        ("原因: {reason}", True),
        ("请重试.", True),
        ("rank 1（node-b） 不再有输出", True),
        ("端口[[（{port}）]] 已被占用", True),
        ("找不到 [[{name}]]，请检查。", True),
    ],
)
def test_the_punctuation_check_finds_mixed_punctuation(template: str, bad: bool) -> None:
    assert is_badly_punctuated(template) == bad


def test_chinese_texts_use_full_width_punctuation_without_spaces() -> None:
    assert len(TEXTS) > 1000
    assert [text["zh"] for text in TEXTS if is_badly_punctuated(text["zh"])] == []


def test_no_space_follows_the_name_of_a_peer_in_a_chinese_notice() -> None:
    # In Chinese, the value of `{peer}` can end with its host's name in full-width brackets.
    notices = [text["zh"] for text in texts(FILES[KNOWLEDGE / "notices" / "diagnosis.json"]) if "{peer}" in text["zh"]]
    assert notices
    assert [text for text in notices if "{peer} " in text] == []


@pytest.mark.parametrize("language", HARD_WORDS)
def test_texts_use_plain_words(language: str) -> None:
    contents = list(FILES.values())
    messages = [text[language] for text in texts(contents)]
    assert [message for message in messages if HARD_WORDS[language].search(VERBATIM.sub("X", message))] == []
