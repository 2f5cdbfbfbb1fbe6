"""The formats in which people pack and export logs. Each function turns a log's lines into a file's bytes."""

import bz2
import csv
import datetime
import gzip
import html
import io
import json
import lzma
import quopri
import subprocess
import tarfile
import zipfile

START_MILLIS = 1_767_322_800_000


def timed(lines):
    return [(START_MILLIS + 37 * number, line) for number, line in enumerate(lines)]


def newest_first(lines):
    return timed(lines)[::-1]


def moment(millis):
    return datetime.datetime.fromtimestamp(millis / 1000, datetime.timezone.utc)


def iso(millis):
    return moment(millis).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def plain(lines):
    return "".join(line + "\n" for line in lines).encode()


def document(value, indent=2):
    return json.dumps(value, indent=indent).encode() + b"\n"


def json_lines(values):
    return b"".join(document(value, None) for value in values)


def table(header, rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue().encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members, mode="w"):
    """A member whose content is a str becomes a link to that path."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def zstd(data):
    return subprocess.run(["zstd", "-q"], input=data, stdout=subprocess.PIPE, check=True).stdout


def loki(lines):
    """Two streams, each with its newest line first."""
    streams = [[[str(at * 10**6), line] for at, line in newest_first(lines) if at % 2 == odd] for odd in (0, 1)]
    result = [{"stream": {"pod": "llm-0"}, "values": values} for values in streams]
    return document({"status": "success", "data": {"resultType": "streams", "result": result}}, None)


def opentelemetry(lines):
    records = [
        {"timeUnixNano": str(at * 10**6), "severityText": "INFO", "body": {"stringValue": line}, "attributes": []}
        for at, line in timed(lines)
    ]
    resource = {"attributes": [{"key": "k8s.pod.name", "value": {"stringValue": "llm-0"}}]}
    return document({"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": records}]}]})


def journald(lines):
    """journalctl writes a message that has colours as a list of bytes."""
    return json_lines(
        {"__REALTIME_TIMESTAMP": str(at * 1000), "PRIORITY": "6", "MESSAGE": list(f"\x1b[0m{line}".encode())}
        for at, line in timed(lines)
    )


def loguru(lines):
    def record(at, line):
        time = {"repr": str(moment(at)), "timestamp": at / 1000}
        return {"text": line + "\n", "record": {"level": {"name": "INFO", "no": 20}, "message": line, "time": time}}

    return json_lines(record(at, line) for at, line in timed(lines))


def notebook(lines):
    output = {"name": "stderr", "output_type": "stream", "text": [line + "\n" for line in lines]}
    source = ["# KeyError: 'not run'\n", "serve()"]
    return document({"cells": [{"cell_type": "code", "outputs": [output], "source": source}], "nbformat": 4}, 1)


def web_page(body):
    head = "<head><title>Job 7</title><script>throw 'KeyError: <b>'</script><style>a > b {}</style></head>"
    return f'<!DOCTYPE html>\n<html>{head}<body><a title="a > b">Home</a>{body}</body></html>\n'.encode()


def single_file(page):
    headers = b"From: <Saved by Blink>\nMIME-Version: 1.0\n\n--part\nContent-Transfer-Encoding: quoted-printable\n\n"
    style = b"--part\nContent-Type: text/css\n\nKeyError: 1\n--part--\n"
    return (headers + quopri.encodestring(page) + style).replace(b"\n", b"\r\n")


ARCHIVES = {
    "zip": lambda lines: zipped({"logs/server.log": plain(lines)}),
    "xz": lambda lines: lzma.compress(plain(lines), preset=0),
    "bzip2": lambda lines: bz2.compress(plain(lines)),
    "zstd": lambda lines: zstd(plain(lines)),
    "tar": lambda lines: tarred({"./server.log": plain(lines)}),
    "gzip twice": lambda lines: gzip.compress(gzip.compress(plain(lines))),
    "rotated in tar.gz": lambda lines: tarred({"server.log.1.gz": gzip.compress(plain(lines))}, "w:gz"),
    "zip in tar.bz2": lambda lines: tarred({"a.zip": zipped({"a.log": plain(lines)})}, "w:bz2"),
    "UTF-16 in zip": lambda lines: zipped({"日志.txt": plain(lines).decode().encode("utf-16")}, zipfile.ZIP_STORED),
    "export in zip": lambda lines: zipped({"loki.json": loki(lines)}),
}

EXPORTS = {
    "newest first": lambda lines: plain(f"{iso(at)} {line}" for at, line in newest_first(lines)),
    "Google's console": lambda lines: plain(f"ERROR {iso(at)} {line}" for at, line in newest_first(lines)),
    "Grafana's text": lambda lines: plain(f"{at}\t{iso(at)}\t{line}" for at, line in newest_first(lines)),
    "Grafana's older text": lambda lines: plain(f"{moment(at):%F %T.%f}\t{line}" for at, line in newest_first(lines)),
    "logcli": lambda lines: plain(f'{iso(at)} {{pod="llm-0"}} {line}' for at, line in newest_first(lines)),
    "Markdown table": lambda lines: plain(f"| {iso(at)} | {line} |" for at, line in newest_first(lines)),
    "CloudWatch": lambda lines: document({"events": [{"timestamp": at, "message": it} for at, it in timed(lines)]}),
    "CloudWatch Insights": lambda lines: document(
        {
            "results": [
                [{"field": "@timestamp", "value": iso(at)[:23].replace("T", " ")}, {"field": "@message", "value": line}]
                for at, line in newest_first(lines)
            ]
        }
    ),
    "Loki": loki,
    "Elasticsearch": lambda lines: document(
        {"hits": {"hits": [{"_id": "1", "_source": {"@timestamp": iso(at), "log": it}} for at, it in timed(lines)]}}
    ),
    "Google": lambda lines: document(
        [{"severity": "ERROR", "textPayload": line, "timestamp": iso(at)} for at, line in newest_first(lines)]
    ),
    "Alibaba SLS": lambda lines: json_lines(
        {"__source__": "10.0.0.1", "__time__": str(at // 1000), "content": line} for at, line in timed(lines)
    ),
    "Datadog": lambda lines: document(
        {
            "data": [
                {"type": "log", "attributes": {"message": line, "status": "error", "timestamp": iso(at)}}
                for at, line in newest_first(lines)
            ]
        }
    ),
    "journald": journald,
    "OpenTelemetry": opentelemetry,
    "loguru": loguru,
    "structlog, newest first": lambda lines: json_lines(
        {"event": line, "level": "info", "timestamp": iso(at)} for at, line in newest_first(lines)
    ),
    "jq": lambda lines: b"".join(document({"ts": at, "msg": line}) for at, line in newest_first(lines)),
    "unknown member": lambda lines: json_lines({"ts": at, "id": "a", "zeile": f"{it}  "} for at, it in timed(lines)),
    "list of lines": lambda lines: document({"job": 7, "lines": lines}),
    "one string": lambda lines: document({"status": "failed", "logs": plain(lines).decode()}, None),
    "JSON string": lambda lines: document(plain(lines).decode()),
    "Python bytes": lambda lines: repr(plain(lines)).encode(),
    "Python dict": lambda lines: repr({"job": 7, "logs": plain(lines).decode()}).encode(),
    "notebook": notebook,
    "CSV": lambda lines: table(["Date", "Host", "Content"], [(iso(at), "gpu1", it) for at, it in newest_first(lines)]),
    "Kibana's CSV": lambda lines: table(
        ["@timestamp", "message"],
        [(moment(at).strftime("%b %d, %Y @ %H:%M:%S.%f")[:-3], line) for at, line in newest_first(lines)],
    ),
    "Excel's CSV": lambda lines: (
        b"\xef\xbb\xbfsep=;\r\n" + table(["time", "line"], [(iso(at), it) for at, it in timed(lines)], delimiter=";")
    ),
    "page with pre": lambda lines: web_page(f"<pre>{html.escape(plain(lines).decode())}</pre>"),
    "page as MHTML": lambda lines: single_file(web_page(f"<pre>{html.escape(plain(lines).decode())}</pre>")),
    "page with rows": lambda lines: web_page("".join(f"<div><span>{html.escape(it)}</span></div>" for it in lines)),
}
