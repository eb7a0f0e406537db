#include "report/html/sections.h"

namespace weir::report::html {

// The hues are the window's. Paper always gets the light ones.
std::string_view styleSheet()
{
    return R"(
:root { color-scheme: light dark; --page: #fff; --panel: #f3f5f7; --text: #1f2328; --faint: #59636e; --rule: #c9d1d9;
  --grid: #e9edf1; --blue: #0072b2; --green: #009e73; --amber: #e69f00; --pale-amber: #f5d999; --pink: #cc79a7;
  --grey: #999; --red: #d55e00; --good: #007a59; --doubt: #8a5f00; --bad: #b84f00; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #1b1e23; --panel: #252930; --text: #e6edf3; --faint: #9da7b3; --rule: #444b55; --grid: #2c3139;
    --blue: #56b4e9; --pale-amber: #77581a; --good: #3cc79f; --doubt: #e69f00; --bad: #ff8a3d; }
}
* { box-sizing: border-box; -webkit-print-color-adjust: exact; print-color-adjust: exact; }
body { margin: 0 auto; max-width: 1040px; padding: 32px 24px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, "Segoe UI", Inter, Roboto, "Helvetica Neue", Arial, sans-serif; }
h1 { margin: 0; font-size: 26px; line-height: 1.2; }
h2 { margin: 40px 0 12px; padding-bottom: 4px; border-bottom: 1px solid var(--rule); font-size: 19px; }
h3 { margin: 22px 0 6px; font-size: 15px; }
h1, p, li, pre, .w { overflow-wrap: anywhere; }
p { margin: 6px 0; }
ul { margin: 4px 0; padding-left: 20px; }
a { color: var(--blue); text-decoration: none; }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-top: 12px; }
code, pre { font: 12px/1.5 ui-monospace, Menlo, Consolas, monospace; font-variant-ligatures: none; }
pre { margin: 10px 0; padding: 8px 12px; border-radius: 6px; background: var(--panel); white-space: pre-wrap; }
footer { margin-top: 40px; font-size: 12px; }
.faint, th { color: var(--faint); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid var(--grid); text-align: left; vertical-align: top; white-space: nowrap; }
th { border-color: var(--rule); font-weight: 600; vertical-align: bottom; white-space: normal; }
td p { margin: 0; }
.r { text-align: right; }
.w { white-space: normal; }
.total td { font-weight: 600; }
.part td { padding-block: 1px; color: var(--faint); }
.part td:first-child { padding-left: 24px; }
.headline { font-size: 22px; font-weight: 650; }
.badge { font-weight: 600; white-space: nowrap; }
.passed { color: var(--good); }
.warning { color: var(--doubt); }
.failed, .error { color: var(--bad); }
.not-checked, .advice { color: var(--faint); }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(190px, 1fr)); gap: 12px; margin: 14px 0; }
.card { padding: 10px 16px; border-radius: 8px; background: var(--panel); }
.card p { margin: 2px 0; }
.card .label { display: flex; justify-content: space-between; gap: 8px; }
.amount { font-size: 26px; font-weight: 650; }
.meter { display: block; min-width: 48px; height: 8px; margin: 6px 0; border-radius: 2px; background: var(--grid); }
.card .meter { background: var(--rule); }
.meter span { display: block; height: 100%; border-radius: 2px; background: currentColor; }
.meter .npu { color: var(--blue); }
.meter .cpu { color: var(--grey); }
.problem { margin: 14px 0; }
figure { margin: 16px 0; }
svg { display: block; width: 100%; height: auto; }
svg text { fill: var(--text); font-size: 12px; }
svg .heading { font-size: 14px; font-weight: 600; }
svg .faint { fill: var(--faint); }
svg .note { paint-order: stroke; stroke: var(--page); stroke-width: 4px; stroke-linejoin: round; font-weight: 600; }
svg .grid { stroke: var(--grid); }
svg .axis { stroke: var(--faint); }
svg .curve { fill: none; stroke: var(--blue); stroke-width: 2px; }
svg .other { fill: none; stroke: var(--pink); stroke-width: 2px; }
svg .size { stroke: var(--text); stroke-dasharray: 2 3; }
svg .limit { stroke: var(--faint); stroke-width: 1.5px; stroke-dasharray: 8 4; }
svg .budget { stroke: var(--red); stroke-width: 1.5px; stroke-dasharray: 5 4; }
svg .deadline { stroke: var(--red); stroke-width: 1.5px; stroke-dasharray: 1.5 3; }
svg .within { fill: var(--green); fill-opacity: .12; }
svg .chosen { fill: var(--text); stroke: var(--page); stroke-width: 2px; }
svg .baseline { fill: var(--pink); stroke: var(--page); }
svg .interface { fill: var(--pink); }
svg .npu { fill: var(--blue); }
svg .rolling { fill: var(--green); }
svg .weights { fill: var(--pale-amber); }
svg .dma { fill: var(--amber); }
svg .stall { fill: var(--red); }
svg .cpu { fill: var(--grey); }
svg .untimed { stroke: var(--text); stroke-width: 2px; }
svg .lane { fill: var(--panel); }
svg .layer { fill: var(--blue); fill-opacity: .25; }
svg .cascade { fill: var(--green); fill-opacity: .35; }
svg .several { fill: var(--rule); }
@page { margin: 14mm; }
@media print {
  body { max-width: none; padding: 0; font-size: 11px; }
  table, code, pre { font-size: 9px; }
  th, td { padding: 2px 4px; }
  nav { display: none; }
  .scroll { overflow: visible; }
  .amount { font-size: 20px; }
  h2 { margin-top: 24px; }
  h2, h3 { break-after: avoid; }
  figure, tr, pre, .card, .problem { break-inside: avoid; }
}
)";
}

} // namespace weir::report::html
