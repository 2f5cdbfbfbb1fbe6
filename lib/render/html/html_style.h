#pragma once

#include <string_view>

#include "render/html/markup.h"

namespace inferdiag::core::render {

// A browser applies kStyle only if it has this hash. After a change, tests/python/test_html.py prints the new one.
inline constexpr std::string_view kStyleHash = "sha256-p++ehv4EHrU8KsHXz1pyqKFOnLZ3WZyKx/g0addVwTY=";

inline constexpr Literal kStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --inset: #f3f5f8; --rule: #dde1e7; --ink: #1b2129; --quiet: #5a6572;
  --error: #c9272e; --warning: #a35f00; --good: #18794e; --accent: #2560c8; --wash: #fdecec; --marked: #ffd3d0;
  --life: #b4bdc9; --overhead: #8f7ad6; --request: #12968a; --spare: #a5dcd5;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1216; --card: #181c22; --inset: #21262e; --rule: #303741; --ink: #e4e8ed; --quiet: #9ba6b3;
    --error: #ff7b76; --warning: #eab04b; --good: #55c98f; --accent: #6ea5ff; --wash: #35201f; --marked: #6b2b29;
    --life: #56616f; --overhead: #a895ec; --request: #35bfb1; --spare: #2a615d;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 68rem; margin: 0 auto; padding: 2rem 1.25rem; background: var(--page); color: var(--ink);
  font: 15px/1.55 system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif;
  overflow-wrap: anywhere;
}
h1, h2, p, ul, ol, dl, dd, pre, figure { margin: 0; }
p:empty, ul:empty { display: none; }
h1 { font-size: 1.55rem; line-height: 1.3; }
h2 { font-size: 1.05rem; }
ul { padding-left: 1.25rem; }
section > ul > li + li { margin-top: .25rem; }
a, summary { color: var(--accent); }
summary { cursor: pointer; font-size: .87rem; }
code, samp, pre { font-family: var(--mono); font-size: .86em; }
code { padding: .1em .3em; border-radius: 4px; background: var(--inset); }
samp { white-space: pre-wrap; }
pre { padding: .6rem .8rem; border-radius: 6px; background: var(--inset); overflow-x: auto; }
.command { white-space: pre-wrap; user-select: all; }
.quiet { color: var(--quiet); font-size: .87rem; }
.neutral { --tone: var(--quiet); }
.good { --tone: var(--good); }
.warning { --tone: var(--warning); }
.error { --tone: var(--error); }

header, section {
  margin-bottom: 1rem; padding: 1.1rem 1.4rem 1.25rem; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--card);
}
header { border-top: 4px solid var(--tone); }
header > * + * { margin-top: .4rem; }
section > * + * { margin-top: .75rem; }
section.error, section.warning { border-left: 4px solid var(--tone); }
footer { padding: .25rem 1.4rem; }
.brand { color: var(--tone); font-size: .8rem; font-weight: 700; letter-spacing: .06em; }
.badges, .legend { display: flex; flex-wrap: wrap; gap: .4rem; margin-top: .8rem; padding: 0; list-style: none; }
.badges li { padding: .1rem .7rem; border: 1px solid var(--rule); border-radius: 1rem; font-size: .85rem; }
.badges li:first-child { border-color: var(--tone); color: var(--tone); font-weight: 600; }
.badges code, dd code { padding: 0; background: none; }

.steps { padding: 0; list-style: none; counter-reset: step; }
.steps > li { position: relative; margin-top: .65rem; padding-left: 2.1rem; counter-increment: step; }
.steps > li::before {
  content: counter(step); position: absolute; left: 0; width: 1.45rem; border-radius: 50%; background: var(--inset);
  font-size: .8rem; font-weight: 700; line-height: 1.45rem; text-align: center;
}
.steps > li:first-child::before { background: var(--good); color: var(--card); }
.labelled { display: grid; grid-template-columns: max-content 1fr; gap: .6rem; align-items: baseline; margin-top: .3rem; }

.listing { overflow: hidden; border: 1px solid var(--rule); border-radius: 6px; }
.listing figcaption { padding: .3rem .8rem; background: var(--inset); color: var(--quiet); font: .8rem/1.6 var(--mono); }
.line { display: grid; grid-template-columns: 3.6rem 1fr; gap: .8rem; padding: .1rem .6rem .1rem 0; color: var(--quiet); }
.line > span { color: var(--quiet); font: .8rem/1.55 var(--mono); text-align: right; user-select: none; }
.line.evidence, .line.cause { color: var(--ink); }
.line.cause { padding-block: .3rem; background: var(--wash); box-shadow: inset 3px 0 var(--error); }
.gap { border-top: 1px dashed var(--rule); }
mark { border-radius: 2px; background: var(--marked); color: inherit; }

dl { columns: 22rem; column-gap: 2rem; }
dl > div {
  display: grid; grid-template-columns: 2fr 3fr; gap: .8rem; padding: .25rem 0; border-top: 1px solid var(--rule);
  break-inside: avoid;
}
dt { color: var(--quiet); font-size: .9rem; }
table { width: 100%; border-collapse: collapse; font-size: .93rem; }
th, td { padding: .5rem 1rem .5rem 0; text-align: left; vertical-align: top; }
th { color: var(--quiet); font-size: .8rem; white-space: nowrap; }
td { min-width: 9rem; border-top: 1px solid var(--rule); }
td:first-child > code { white-space: nowrap; }

svg { display: block; width: 100%; height: 26px; overflow: visible; }
rect { height: 100%; }
rect, circle { fill: var(--paint); }
.row { display: grid; grid-template-columns: 16rem minmax(0, 1fr); gap: 0 1.2rem; padding: .35rem 0; }
.label { font-size: .87rem; line-height: 1.35; }
.label > * { display: block; }
.label b, .label small { color: var(--tone); }
.legend { gap: .2rem 1.1rem; color: var(--quiet); font-size: .82rem; }
.legend i { display: inline-block; width: .75em; height: .75em; margin-right: .4em; background: var(--paint); }

.timeline .row { padding-right: 1.2rem; border-bottom: 1px solid var(--rule); }
.timeline .axis { padding-block: 0; }
.timeline text { fill: var(--quiet); font-size: .75rem; text-anchor: middle; }
.timeline p { overflow: hidden; font-size: .8rem; text-overflow: ellipsis; white-space: nowrap; }
.timeline p samp { margin-left: .8em; color: var(--ink); font-size: .95em; white-space: inherit; }
.timeline i { border-radius: 50%; }
.grid { stroke: var(--rule); }
.zero { stroke: var(--error); stroke-dasharray: 3 2; }
.life { height: 4px; transform: translateY(11px); }
.life, .first_line, .last_line { --paint: var(--life); }
.ready { --paint: var(--good); }
.failure, .root_cause { --paint: var(--error); }
.consequence { --paint: var(--card); stroke: var(--warning); stroke-width: 3; }
circle.failure { stroke: var(--error); stroke-width: 3; }
circle.root_cause { stroke: var(--error); stroke-opacity: .35; stroke-width: 12; r: 7px; }
i.root_cause { box-shadow: 0 0 0 3px var(--marked); }
i.consequence { border: 2px solid var(--warning); }

.memory .row { align-items: center; }
.capacity { --paint: var(--inset); stroke: var(--life); }
.beyond { --paint: var(--marked); }
.in-use { --paint: var(--life); }
.weights { --paint: var(--accent); }
.overhead { --paint: var(--overhead); }
.request { --paint: var(--request); }
.spare { --paint: var(--spare); }
rect:is(.weights, .overhead, .request, .spare) { height: 16px; transform: translateY(5px); }
.budget { --paint: var(--ink); stroke: var(--ink); stroke-width: 2; }
.legend i.budget { width: 2px; }

.chart .row { grid-template-columns: minmax(0, 3fr) 2.5rem minmax(0, 2fr); gap: .6rem; align-items: center; padding: 0; }
.chart span { overflow: hidden; font-size: .9rem; text-overflow: ellipsis; white-space: nowrap; }
.chart b { text-align: right; white-space: nowrap; }
.chart .overhead { --paint: var(--life); }
#filter { display: flex; flex-wrap: wrap; gap: .6rem; align-items: center; margin-top: 1.5rem; }
input, select {
  padding: .4rem .7rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--inset); color: inherit;
  font: inherit;
}
input { flex: 1 1 16rem; min-width: 0; }
#causes td > * + * { margin-top: .25rem; }
.count { min-width: 0; font-size: 1.1rem; font-weight: 700; white-space: nowrap; }
.example { padding-left: .7rem; border-left: 2px solid var(--rule); }
.example > * { display: block; }
.names { width: 9rem; font-size: .85rem; }
.names ul { padding: 0; list-style: none; }
.files { max-height: 16rem; overflow-y: auto; font: .8rem/1.6 var(--mono); }

@media (max-width: 44rem) {
  body { padding: .6rem; }
  h1 { font-size: 1.25rem; }
  header, section { padding: .9rem; }
  .row, .labelled { grid-template-columns: minmax(0, 1fr); gap: .15rem; }
  .label > * { display: inline; margin-right: .6em; }
  .timeline .row { padding-inline: .8rem; }
  .timeline p { white-space: normal; }
  .timeline text { font-size: .65rem; }
  .line { grid-template-columns: 2.6rem 1fr; gap: .5rem; }
  .chart .row { grid-template-columns: 2rem minmax(0, 1fr); gap: 0 .6rem; }
  .chart span { grid-column: 1 / -1; }
  thead { display: none; }
  table, tbody, tr, td { display: block; }
  tr { padding: .5rem 0; border-top: 1px solid var(--rule); }
  td, .names { width: auto; padding: .1rem 0; border: 0; }
  td:first-child > code { white-space: normal; }
  .names li { display: inline; margin-right: .8em; }
}
)css";

}  // namespace inferdiag::core::render
