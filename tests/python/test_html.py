import base64
import hashlib
import json
import re

import pytest
from browser import Browser
from saved_reports import incident, preflight, triage, with_every_text

HOSTILE = (
    "</title></style></script></svg></textarea>--><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    "\"'><svg onload=window.ran=1> &lt; <a href=x>"
)
REPORTS = [incident, preflight, triage]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("browser"))
    yield browser
    browser.close()


@pytest.fixture
def html(cli):
    def render(report, *options):
        _, out, err = cli("render", "--format", "html", *options, "-", stdin=json.dumps(report).encode())
        assert err == ""
        return out

    return render


def middles(browser, selector):
    return browser.each(selector, "it.getBoundingClientRect().left + it.getBoundingClientRect().width / 2")


def widths(browser, selector):
    return browser.each(selector, "it.getBBox().width")


@pytest.mark.parametrize("element", ["style", "script"])
def test_the_policy_allows_only_the_pages_own(html, element):
    page = html(incident())
    (source,) = re.findall(f"<{element}>(.*?)</{element}>", page, re.DOTALL)
    digest = "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    assert f"{element}-src &#39;{digest}&#39;;" in page


def test_the_policy_stops_a_script_that_somebody_adds(browser, html):
    browser.open(html(incident()).replace("<main>", "<main><script>window.ran = 1</script>"))
    assert browser.evaluate("window.ran") is None
    assert "Content Security Policy" in str(browser.complaints())


@pytest.mark.parametrize("report", REPORTS)
def test_hostile_text_stays_text(browser, html, report):
    shape = "it.tagName + it.getAttributeNames()"
    browser.open(html(with_every_text(report(), "harmless text"), "--no-mask"))
    harmless = browser.each("*", shape)
    # Without the policy, so that only the escaping is tested.
    browser.open(html(with_every_text(report(), HOSTILE), "--no-mask").replace("Content-Security-Policy", "none", 1))
    assert browser.each("*", shape) == harmless
    assert browser.evaluate("window.ran") is None
    assert HOSTILE in browser.evaluate("document.querySelector('main').textContent")
    assert len(browser.seen("Network.requestWillBeSent")) == 1


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("report", REPORTS)
def test_a_page_needs_nothing_else_and_fits_a_phone(browser, html, report, language):
    browser.open(html(with_every_text(report(), "long" * 60) | {"language": language}), width=360)
    assert browser.complaints() == []
    assert len(browser.seen("Network.requestWillBeSent")) == 1
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    assert browser.evaluate("document.documentElement.lang").startswith(language)


def test_the_colours_follow_the_readers_scheme(browser, html):
    def brightness(scheme):
        browser.open(html(incident()), scheme=scheme)
        colours = [browser.each("body", f"getComputedStyle(it).{name}")[0] for name in ("color", "backgroundColor")]
        return [sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in colours]

    (light_ink, light_page), (dark_ink, dark_page) = brightness("light"), brightness("dark")
    assert max(light_ink, dark_page) < 60
    assert min(light_page, dark_ink) > 200


def test_only_web_addresses_become_links(browser, html):
    report = incident()
    report["root_cause"]["known_issue"]["url"] = "javascript:window.ran=1//https://example.com"
    others = ["data:text/html,x", "file:///x", "//example.com", " https://example.com", 'https://example.com/"x="']
    report["root_cause"]["sources"] = [*others, "https://example.com/a?b=1&c#d"]
    browser.open(html(report))
    assert browser.each("[href]", "it.href") == ["https://example.com/a?b=1&c#d"]


def test_the_spread_of_a_failure_shows_after_a_day_of_serving(browser, html):
    browser.open(html(incident()))
    assert browser.each(".timeline .label b") == ["failed first", "lost its peer", "lost its peer"]
    (cause,), (soon, late) = middles(browser, "circle.root_cause"), middles(browser, "circle.consequence")
    assert max(middles(browser, "circle.ready")) + 30 < cause < soon - 30 < late - 60
    assert "+10 min" in browser.each(".timeline p")[-1]


def test_without_times_the_timeline_goes_by_lines(browser, html):
    report = incident()
    for process in report["processes"]:
        for moment in process["moments"]:
            moment["seconds"] = None
    browser.open(html(report))
    assert middles(browser, "circle.root_cause") < middles(browser, "circle.consequence")
    assert "40" in browser.each(".timeline text")

    report["processes"][1]["moments"][-1]["evidence"]["file"] = "node-1.log"
    browser.open(html(report))
    assert "do not show which process was earlier" in browser.each(".timeline figcaption")[0]
    assert browser.each(".zero") == []


def test_the_evidence_is_marked_among_its_context(browser, html):
    browser.open(html(incident()))
    assert browser.each(".line", "[it.firstChild.textContent, it.className]")[-2:] == [
        ["39", "line"],
        ["40", "line cause"],
    ]
    assert set(browser.each("mark")) == {"torc"}


def test_each_device_has_a_bar_drawn_to_scale(browser, html):
    browser.open(html(preflight()))
    assert browser.each(".memory small") == ["needs 52.0 GiB of 72.0 GiB", "needs 52.0 GiB of 20.0 GiB"]
    assert browser.each(".memory small", "it.className") == ["neutral", "error"]
    whole = widths(browser, "rect.capacity")[0]
    assert widths(browser, "rect.weights") == pytest.approx([whole / 2] * 2, abs=1)
    assert widths(browser, "rect.in-use") == pytest.approx([whole * 0.75], abs=1)

    browser.open(html(preflight() | {"nodes": []}))
    assert browser.each(".memory .label span") == ["rank 0", "rank 1", "rank 2", "rank 3"]


def test_triage_has_a_chart_and_a_filter(browser, html):
    def shown():
        return browser.each("#causes td b", "it.checkVisibility()")

    browser.open(html(triage()))
    largest, *others = widths(browser, ".chart rect")
    assert others == pytest.approx([largest / 2, largest / 4], abs=1)
    assert shown() == [True, True, True]

    browser.evaluate("document.querySelector('input').focus()")
    browser.call("Input.insertText", text="VLLM")
    assert shown() == [True, False, True]
    browser.each("select", "(it.value = 'host resources', it.dispatchEvent(new Event('change', {bubbles: true})))")
    assert shown() == [False, False, True]
    browser.call("Input.insertText", text=" pod-3.log")
    assert shown() == [False, False, False]
    assert browser.each("output") == ["0 / 3"]
