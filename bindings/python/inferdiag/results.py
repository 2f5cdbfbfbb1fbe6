"""The results, as typed views of the JSON output. They are immutable, compare by value and pickle."""

from __future__ import annotations

import json
from typing import ClassVar, Literal, TypeVar

from . import _native
from ._view import Field, View, each
from .errors import InputError

Format = Literal["text", "json", "summary", "markdown", "html"]
# In the order of inferdiag::Format.
_FORMATS = ("text", "json", "summary", "markdown", "html")

R = TypeVar("R", bound="Result")


class Place(View):
    file: Field[str | None] = Field()
    line: Field[int | None] = Field()


class Evidence(Place):
    text: Field[str] = Field()


class ContextLine(View):
    line: Field[int] = Field()
    text: Field[str] = Field()


class Origin(View):
    host: Field[str | None] = Field()
    container: Field[str | None] = Field()
    process: Field[str | None] = Field()
    pid: Field[int | None] = Field()
    rank: Field[int | None] = Field()
    device: Field[int | None] = Field()


class Fix(View):
    text: Field[str] = Field()
    cost: Field[str | None] = Field()
    command: Field[str | None] = Field()
    check: Field[str | None] = Field()


class Code(View):
    table: Field[str] = Field()
    code: Field[str] = Field()
    name: Field[str | None] = Field()
    meaning: Field[str] = Field()


class KnownIssue(View):
    url: Field[str] = Field()
    package: Field[str] = Field()
    introduced: Field[str | None] = Field()
    fixed: Field[str | None] = Field()


class Finding(View):
    id: Field[str] = Field()
    category: Field[str] = Field()
    severity: Field[str] = Field()
    confidence: Field[str] = Field()
    title: Field[str] = Field()
    explanation: Field[str | None] = Field()
    count: Field[int] = Field()
    origin: Field[Origin] = Field(Origin)
    phase: Field[str] = Field()
    restart_helps: Field[bool | None] = Field()
    fingerprint: Field[str] = Field()
    evidence: Field[list[Evidence]] = Field(each(Evidence))
    context: Field[list[ContextLine]] = Field(each(ContextLine))
    codes: Field[list[Code]] = Field(each(Code))
    known_issue: Field[KnownIssue | None] = Field(KnownIssue)
    fixes: Field[list[Fix]] = Field(each(Fix))
    experiments: Field[list[Fix]] = Field(each(Fix))
    ruled_out: Field[list[Fix]] = Field(each(Fix))
    sources: Field[list[str]] = Field(list)
    rule_phrases: Field[list[str] | None] = Field(list)


class Progress(View):
    origin: Field[Origin] = Field(Origin)
    time: Field[str | None] = Field()
    evidence: Field[Evidence] = Field(Evidence)


class Hang(View):
    phase: Field[str] = Field()
    seconds: Field[int | None] = Field()
    last_progress: Field[list[Progress]] = Field(each(Progress))


class Moment(View):
    kind: Field[str] = Field()
    seconds: Field[float | None] = Field()
    time: Field[str | None] = Field()
    evidence: Field[Evidence] = Field(Evidence)


class Process(View):
    """A process of an incident, and what became of it."""

    origin: Field[Origin] = Field(Origin)
    part: Field[str] = Field()
    moments: Field[list[Moment]] = Field(each(Moment))


class Side(View):
    value: Field[str | None] = Field()
    nodes: Field[list[str]] = Field(list)


class Difference(View):
    """A fact that the nodes of one launch do not share."""

    name: Field[str] = Field()
    sides: Field[list[Side]] = Field(each(Side))
    why: Field[str] = Field()


class Result(View):
    """What a command gives. `str()` has it as the command line prints it."""

    _kind: ClassVar[str]

    schema_version: Field[int] = Field()
    knowledge_version: Field[str] = Field()
    kind: Field[str] = Field()
    language: Field[str] = Field()

    def __init_subclass__(cls, kind: str | None = None) -> None:
        cls._kind = kind or cls._kind

    @classmethod
    def from_json(cls: type[R], text: str | bytes) -> R:
        """Reads a saved report."""
        result = cls(json.loads(_native.render(text, _FORMATS.index("json"), False, 120, False)))
        if cls is not Result and result.kind != cls._kind:
            raise InputError(f"the report's kind is {result.kind}, not {cls._kind}")
        return result

    def to_json(self) -> str:
        return self.render("json")

    def render(
        self, format: Format = "text", *, mask: bool | None = None, color: bool = False, width: int = 120
    ) -> str:
        """`mask` hides free text, public addresses and users' names; by default, in Markdown and HTML."""
        if format not in _FORMATS:
            raise ValueError(f"format must be one of {', '.join(_FORMATS)}, not {format!r}")
        return _native.render(json.dumps(self._data), _FORMATS.index(format), color, width, mask)

    def __str__(self) -> str:
        return self.render()


class Report(Result, kind="diagnosis"):
    """A diagnosis."""

    status: Field[str] = Field()
    outcome: Field[str] = Field()
    fatal: Field[bool] = Field()
    root_cause: Field[Finding | None] = Field(Finding)
    consequences: Field[list[Finding]] = Field(each(Finding))
    other_failures: Field[list[Finding]] = Field(each(Finding))
    notes: Field[list[Finding]] = Field(each(Finding))
    hang: Field[Hang | None] = Field(Hang)
    processes: Field[list[Process]] = Field(each(Process))
    differences: Field[list[Difference]] = Field(each(Difference))
    facts: Field[dict[str, str | int]] = Field(dict)
    fact_sources: Field[dict[str, Place]] = Field(lambda places: {name: Place(at) for name, at in places.items()})
    suggested_command: Field[str | None] = Field()
    bytes_scanned: Field[int] = Field()


class Record(View):
    """One line of a log with its prefixes peeled."""

    schema_version: Field[int] = Field()
    knowledge_version: Field[str] = Field()
    file: Field[str | None] = Field()
    line: Field[int] = Field()
    host: Field[str | None] = Field()
    container: Field[str | None] = Field()
    process: Field[str | None] = Field()
    pid: Field[int | None] = Field()
    rank: Field[int | None] = Field()
    device: Field[int | None] = Field()
    level: Field[str | None] = Field()
    time: Field[str | None] = Field()
    repeats: Field[int] = Field()
    indent: Field[int] = Field()
    message: Field[str] = Field()


class Rule(View):
    id: Field[str] = Field()
    role: Field[str] = Field()
    category: Field[str] = Field()
    title: Field[str] = Field()
    aliases: Field[list[str]] = Field(list)
    file: Field[str] = Field()
    disabled_by: Field[str | None] = Field()


class RuleDetail(Rule):
    confidence: Field[str] = Field()
    explanation: Field[str | None] = Field()
    fixes: Field[list[Fix]] = Field(each(Fix))
    ruled_out: Field[list[Fix]] = Field(each(Fix))
    sources: Field[list[str]] = Field(list)
    examples: Field[list[str]] = Field(list)


class Explanation(View):
    """What an id or an error code stands for. One number may be a code of several vendors."""

    rule: Field[RuleDetail | None] = Field(RuleDetail)
    codes: Field[list[Code]] = Field(each(Code))
