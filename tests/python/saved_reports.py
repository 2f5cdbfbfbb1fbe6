"""Reports as `--format json` saves them, with every field filled in."""

import copy

GIB = 1 << 30


def evidence(line, text, file="node-0.log"):
    return {"file": file, "line": line, "text": text}


def finding(title="the device ran out of memory", **fields):
    text = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
    return {
        "id": "device-out-of-memory",
        "category": "device_memory",
        "severity": "error",
        "confidence": "certain",
        "title": title,
        "explanation": "A request needed more than was left.",
        "count": 1,
        "origin": {"host": "node-0", "container": "engine", "process": "Worker_TP1", "pid": 41, "rank": 1},
        "phase": "serving",
        "fingerprint": "00000000000000aa",
        "evidence": [evidence(40, text) | {"match": {"begin": 0, "end": 4}}],
        "context": [{"line": 39, "text": "  return self.forward(batch)"}, {"line": 40, "text": text}],
        "codes": [{"table": "cuda", "code": "2", "name": "cudaErrorMemoryAllocation", "meaning": "out of memory"}],
        "known_issue": {"url": "https://example.com/issues/1", "package": "vllm", "fixed": "0.9.1"},
        "fixes": [{"text": "Lower `--max-num-seqs`.", "cost": "less throughput", "command": "true", "check": "df"}],
        "experiments": [{"text": "Add `--enforce-eager`."}],
        "ruled_out": [{"text": "More host memory."}],
        "sources": ["https://example.com/memory"],
    } | fields


def process(rank, part, kind, seconds):
    def moment(kind, seconds, line):
        return {"kind": kind, "seconds": seconds, "time": "10:00:00", "evidence": evidence(line, f"{kind} of {rank}")}

    moments = [moment("first_line", 0, 1 + rank), moment("ready", 90, 20 + rank), moment(kind, seconds, 39 + rank)]
    return {"origin": {"host": "node-0", "process": f"Worker_TP{rank}"}, "part": part, "moments": moments}


def saved(kind, **fields):
    return copy.deepcopy({"schema_version": 1, "knowledge_version": "test", "kind": kind, "language": "en"} | fields)


CANDIDATE = {
    "id": "acme-jam",
    "evidence": evidence(7, "RuntimeError: gadget 3 jammed"),
    "origin": {"process": "Worker_TP3", "rank": 3},
    "priority": "some-priority",
    "disposition": "some-disposition",
    "reason": "it came <first>",
    "other_rules": ["acme-stuck: it is less specific"],
}
DIFFERENCE = {
    "name": "env.NCCL_SOCKET_IFNAME",
    "sides": [{"value": "eth1", "nodes": ["node-1"]}, {"value": None, "nodes": ["node-0"]}],
    "why": "Ranks must reach each other on one network.",
}


def incident():
    return saved(
        "diagnosis",
        status="diagnosed",
        outcome="died",
        root_cause=finding(),
        consequences=[finding("a peer was lost")],
        other_failures=[finding("another failure")],
        notes=[finding("a note", severity="note")],
        hang={
            "phase": "serving",
            "last_progress": [{"origin": {"process": "Worker_TP0"}, "time": "10:00", "evidence": evidence(9, "step")}],
        },
        processes=[
            process(1, "failed_first", "root_cause", 86400),
            process(2, "lost_peer", "consequence", 86402),
            process(3, "lost_peer", "consequence", 87000),
        ],
        differences=[DIFFERENCE],
        facts={"engine": "vllm", "model": "acme/7b", "tensor_parallel": 4},
        fact_sources={"model": {"file": "node-0.log", "line": 2}},
        suggested_command="vllm serve acme/7b --max-num-seqs 8",
        bytes_scanned=4096,
    )


def preflight():
    def device(index, free):
        return {"index": index, "vendor": "nvidia", "name": "A100", "memory_mib": 81920, "free_mib": free}

    sizes = {"device": 80, "budget": 72, "weight": 40, "overhead": 4, "cache": 28, "context": 8}
    return saved(
        "preflight",
        verdict="fail",
        findings=[finding(), finding("a note", severity="note")],
        skipped=[{"id": "machine-checks-skipped", "reason": "free /dev/shm"}],
        memory={f"{name}_bytes": size * GIB for name, size in sizes.items()} | {"arithmetic": ["weights: 40 GiB"]},
        nodes=[
            {"name": "node-0", "devices": [device(0, 81920), device(1, 20480)]},
            {"name": "node-1", "problem": "it gave no answer", "devices": []},
        ],
        differences=[DIFFERENCE],
        facts={"engine": "vllm", "tensor_parallel": 4},
        suggested_command="vllm serve acme/7b",
    )


def triage():
    def group(cause, engine, files):
        return {
            "fingerprint": cause["fingerprint"],
            "count": len(files),
            "status": "diagnosed",
            "root_cause": cause,
            "engines": {engine: len(files)},
            "devices": {"A100": 1},
            "files": files,
        }

    return saved(
        "triage",
        groups=[
            group(finding(), "vllm", [f"pod-{number}.log" for number in range(4)]),
            group(finding("the port is taken", category="host_resources"), "sglang", ["a.log", "b.log"]),
            group(finding("the disk is full", category="host_resources"), "vllm", ["c.log"]),
        ],
        no_failure=["healthy.log"],
        unreadable=[{"file": "locked.log", "reason": "Permission denied"}],
        bytes_scanned=4096,
    )


def with_every_text(value, text, name=""):
    """The report with `text` for each string that is not an enumeration's, and in each name that a log can choose."""
    fixed = {"kind", "language", "status", "outcome", "verdict", "category", "severity", "confidence", "phase", "part"}
    if isinstance(value, list):
        return [with_every_text(item, text) for item in value]
    if isinstance(value, dict):
        changed = {key: with_every_text(item, text, key) for key, item in value.items()}
        return changed | {text: 1} if name in ("facts", "engines", "devices") else changed
    return text if isinstance(value, str) and name not in fixed else value
