"""What a site's rule file can do: tags, remedies, pattern lists, clauses, `disable`, and the checks on it."""

import json

import inferdiag
import pytest
from launch_support import CONFIG, HEADS

TOO_MANY_RANKS = "vllm serve m --tensor-parallel-size 3"
OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n"


def rule(id, **fields):
    """A rule whose pattern is its id."""
    return {
        "id": id,
        "role": "cause",
        "category": "configuration",
        "patterns": [id],
        "title": {"en": id},
        "explanation": {"en": "It broke."},
        "fixes": [{"text": {"en": "Mend it."}}],
        "sources": ["https://example.com"],
        "examples": {"match": [{"log": id}], "no_match": [{"log": "all is well"}]},
    } | fields


def constraint(condition="heads == 7", **fields):
    return {
        "id": "acme-seven-heads",
        "says": "unsupported",
        "category": "configuration",
        "if": condition,
        "title": {"en": "seven heads"},
        "explanation": {"en": "That is too odd."},
        "sources": ["https://example.com"],
        "examples": {"match": [{"facts": {"heads": 7}}], "no_match": [{"facts": {"heads": 8}}]},
    } | fields


def catalog(**lists):
    return inferdiag.Catalog({"schema": 1} | lists)


def findings(site, command="vllm serve m", **facts):
    request = {"device": "A100", "count": 4, "engine": "vllm@0.11.0", "model_config": CONFIG, "facts": facts}
    return {it.id: it for it in inferdiag.preflight(command, catalog=site, **request).findings}


def root_cause(site, *lines):
    return inferdiag.diagnose("".join(f"RuntimeError: {line}\n" for line in lines), catalog=site).root_cause


@pytest.fixture
def check(cli, tmp_path):
    def run(*options, **lists):
        (tmp_path / "site.json").write_text(json.dumps({"schema": 1} | lists))
        return cli("rules", "check", *options, tmp_path / "site.json")

    return run


def test_a_file_may_name_its_schema_and_leave_out_the_chinese():
    site = inferdiag.Catalog({"$schema": "rule-file.schema.json", "schema": 1, "rules": [rule("acme-jam")]})
    cause = inferdiag.diagnose("RuntimeError: acme-jam\n", catalog=site, lang="zh").root_cause
    assert (cause.title, cause.fixes[0].text) == ("acme-jam", "Mend it.")


def test_a_tag_stands_for_every_rule_that_has_it():
    effect = rule("acme-effect", tags=["acme"])
    assert root_cause(catalog(rules=[effect, rule("acme-deep")]), "acme-effect", "acme-deep").id == "acme-effect"
    for key, lines in [("explains", ["acme-effect", "acme-deep"]), ("refines", ["acme-effect acme-deep"])]:
        deep = rule("acme-deep", tags=["acme"], **{key: ["@acme"]})
        assert root_cause(catalog(rules=[effect, deep]), *lines).id == "acme-deep"


def test_a_rule_that_replaces_a_tagged_rule_keeps_the_tags():
    replacement = rule("cublas-execution-failed", patterns=["acme-blas"])
    illegal_access = "CUDA error: an illegal memory access was encountered"
    assert root_cause(catalog(rules=[replacement]), "acme-blas", illegal_access).id == "cuda-illegal-memory-access"


def test_a_constraint_can_explain_a_tag():
    log = "INFO 01-02 03:00:00 [api.py:1] vLLM API server version 0.9.1\nRuntimeError: acme-jam\n"
    site = catalog(
        rules=[rule("acme-jam", tags=["acme"])], constraints=[constraint("engine == 'vllm'", explains=["@acme"])]
    )
    assert "seven heads" in inferdiag.diagnose(log, catalog=site).root_cause.explanation


REMEDY = {
    "id": "acme-remedy",
    "fixes": [
        {"text": {"en": "always"}},
        {"text": {"en": "with a log"}, "when": {"event": ["acme"]}},
        {"text": {"en": "{heads} is odd"}, "if": "heads % 2 == 1"},
        {"text": {"en": "{heads} is even"}, "if": "heads % 2 == 0"},
        {"text": {"en": "for SGLang"}, "engine": "sglang"},
    ],
}


def test_a_constraint_takes_the_fixes_of_a_remedy_that_need_no_log():
    def fixes(use):
        site = catalog(remedies=[REMEDY], constraints=[constraint(fixes=[use])])
        return [fix.text for fix in findings(site, heads=7)["acme-seven-heads"].fixes]

    assert fixes({"use": "acme-remedy"}) == ["always", "7 is odd"]
    assert fixes({"use": "acme-remedy", "if": "heads > 7"}) == []


def test_a_rule_takes_the_fixes_of_a_remedy_that_have_no_formula():
    def fixes(**conditions):
        written = [{"text": {"en": "own"}}, {"use": "acme-remedy"} | conditions]
        site = catalog(remedies=[REMEDY], rules=[rule("acme-jam", fixes=written)])
        return [fix.text for fix in root_cause(site, "acme-jam").fixes]

    assert fixes() == ["own", "always", "with a log", "(sglang) for SGLang"]
    assert fixes(engine="vllm") == ["own", "(vllm) always", "(vllm) with a log"]
    assert fixes(unless={"event": ["jam"]}) == ["own"]


def test_rules_can_share_a_list_of_patterns():
    shared = {"id": "jams", "patterns": ["gadget jammed", "widget stuck"]}
    site = catalog(pattern_lists=[shared], rules=[rule("acme-jam", patterns=[{"use": "jams"}, "lever bent"])])
    assert {root_cause(site, line).id for line in ["gadget jammed", "widget stuck", "lever bent"]} == {"acme-jam"}


def test_a_formula_can_be_a_list_of_clauses():
    site = catalog(constraints=[constraint(["heads == 1 or heads > 6", {"any": ["heads == 3", "heads == 7"]}])])
    assert [heads for heads in range(1, 10) if "acme-seven-heads" in findings(site, heads=heads)] == [7]


def test_order_decides_which_finding_comes_first():
    site = catalog(constraints=[constraint(id="acme-second"), constraint(id="acme-first", order=-1)])
    assert list(findings(site, heads=7))[:2] == ["acme-first", "acme-second"]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"rules": [rule("acme-jam", explains=["@none"])]}, 'explains: no rule has the tag "none"'),
        ({"rules": [rule("acme-jam", patterns=[{"use": "none"}])]}, "is not the id of a pattern list"),
        ({"constraints": [constraint(explains=["@none"])]}, 'explains: no rule has the tag "none"'),
        ({"constraints": [constraint(fixes=[{"use": "none"}])]}, 'fixes: nothing has the id "none"'),
        ({"constraints": [constraint(fixes=[{"use": "free-the-gpu"}])]}, "needs a log"),
        ({"constraints": [constraint(["heads > 1", "heads) or (1"])]}, "if[1]: expected an operator"),
        ({"constraints": [constraint([])]}, "needs at least one clause"),
        ({"disable": ["no-such-id"]}, 'disable: no rule or constraint has the id "no-such-id"'),
        ({"disable": ["unrecognized-error"]}, "notices cannot be disabled"),
    ],
)
def test_a_bad_reference_is_refused(lists, message):
    with pytest.raises(inferdiag.RulesError) as raised:
        catalog(**lists)
    assert message in str(raised.value)


def test_a_disabled_rule_never_matches_but_can_still_be_referred_to():
    assert inferdiag.diagnose(OUT_OF_MEMORY).root_cause.id == "gpu-out-of-memory"
    site = catalog(disable=["gpu-out-of-memory"], rules=[rule("acme-jam", refines=["gpu-out-of-memory"])])
    assert inferdiag.diagnose(OUT_OF_MEMORY, catalog=site).root_cause.id != "gpu-out-of-memory"
    assert root_cause(site, "acme-jam").id == "acme-jam"


@pytest.mark.parametrize("id", [HEADS, "vllm-launch-heads"], ids=["the finding's id", "the constraint's id"])
def test_a_disabled_constraint_never_holds(id):
    assert HEADS in findings(None, TOO_MANY_RANKS)
    assert HEADS not in findings(catalog(disable=[id]), TOO_MANY_RANKS)


@pytest.mark.parametrize("id", ["port-in-use", "too-few-devices"], ids=["a rule", "a constraint"])
def test_explain_and_list_say_what_is_disabled(cli, tmp_path, id):
    site = tmp_path / "site.json"
    site.write_text(json.dumps({"schema": 1, "disable": [id]}))
    assert "disabled by" in cli("explain", id, "--rules", site)[1]
    lines = cli("rules", "list", "--rules", site)[1].splitlines()
    assert [line.split()[0] for line in lines if "(disabled)" in line] == [id]
    listed = json.loads(cli("rules", "list", "--format", "json", "--rules", site)[1])["rules"]
    assert {it["id"]: it["disabled_by"] for it in listed if it["disabled_by"]} == {id: str(site)}


def test_check_skips_the_examples_of_what_is_disabled(check):
    lists = {"rules": [rule("acme-jam")], "constraints": [constraint()], "disable": ["acme-jam", "acme-seven-heads"]}
    assert check(**lists) == (0, "ok: rules: 0, examples: 0\n", "")


@pytest.mark.parametrize(
    "lists",
    [
        {"constraints": [constraint("heads == 7 or tensor_paralel > 1")]},
        {"constraints": [constraint(title={"en": "seven heads[[ on {tensor_paralel} ranks]]"})]},
        {"constraints": [constraint(fixes=[{"if": "tensor_paralel > 1", "text": {"en": "Mend it."}}])]},
        {"derivations": [{"id": "acme", "facts": {"acme_ranks": "tensor_paralel * 2"}}]},
        {"remedies": [{"id": "acme", "fixes": [{"text": {"en": "Mend it."}, "sets": ["--tp {tensor_paralel}"]}]}]},
        {"rules": [rule("acme-jam", unless={"facts": {"tensor_paralel": ">1"}})]},
        {"rules": [rule("acme-jam", title={"en": "jammed[[ on {tensor_paralel} ranks]]"})]},
    ],
)
def test_check_names_a_misspelt_fact_but_the_file_still_loads(check, lists):
    status, _, err = check(**lists)
    assert status == 2
    assert 'unknown fact "tensor_paralel"; did you mean "tensor_parallel"?' in err
    catalog(**lists)


def test_check_suggests_a_family_of_facts(check):
    assert 'did you mean "flag.dtype"?' in check(constraints=[constraint("heads == 7 or flags.dtype == 'x'")])[2]


def test_check_refuses_a_launch_fact_in_a_log_rule(check):
    assert "only a constraint can use it" in check(rules=[rule("acme-jam", unless={"facts": {"heads": "7"}})])[2]


@pytest.mark.parametrize(
    "definition",
    [
        {"fact_declarations": [{"id": "oil_*", "type": "number", "description": "From our monitoring."}]},
        {"derivations": [{"id": "acme", "facts": {"oil_level": "0"}}]},
        {
            "facts": [
                {"id": "acme", "authority": "logged", "patterns": ["oil: (?P<oil_level>.)"], "examples": ["oil: 1"]}
            ]
        },
    ],
)
def test_a_fact_that_the_site_defines_is_known(check, definition):
    uses = [constraint("heads == 7 or (oil_level ?? 0) > 1")]
    assert 'unknown fact "oil_level"' in check(constraints=uses)[2]
    assert check(constraints=uses, **definition)[::2] == (0, "")


def test_check_warns_of_each_pattern_that_no_example_exercises(check):
    rules = [rule("acme-jam", patterns=["acme-jam", "acme-ja.", "widget stuck"])]
    status, out, err = check(rules=rules)
    assert (status, err) == (0, "")
    (warning,) = json.loads(check("--format", "json", rules=rules)[1])["warnings"]
    assert warning.endswith("site.json: rules[acme-jam]: no example exercises the pattern widget stuck")
    assert out == f"warning: {warning}\nok: rules: 1, examples: 2\n"
