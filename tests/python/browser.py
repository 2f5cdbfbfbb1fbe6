"""Headless Chromium, driven over a pipe and kept off the network."""

import json
import os
import subprocess

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    def __init__(self, folder):
        self.folder = folder
        self.events = []
        self.session = None
        self.calls = 0
        # Chromium's sandbox does not start as root, which is who runs tests in a container.
        flags = [*FLAGS, f"--user-data-dir={folder / 'profile'}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        on_descriptors_3_and_4 = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", on_descriptors_3_and_4, "sh", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread = b""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.communicate(b'{"id": 0, "method": "Browser.close"}\0')

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "chromium has ended, or is not installed"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params}
        if self.session:
            request["sessionId"] = self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.calls:
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, html, width=1200, scheme="light"):
        page = self.folder / f"page-{self.calls}.html"
        page.write_text(html, encoding="utf-8")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression="it.textContent"):
        return self.evaluate(f"Array.from(document.querySelectorAll({json.dumps(selector)}), it => {expression})")

    def complaints(self):
        """Scripts' errors, dialogues, and what the page's policy refused."""
        methods = ("Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening")
        return [event for method in methods for event in self.seen(method)]
