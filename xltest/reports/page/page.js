"use strict";
// Text from a cell or a database reaches the page only as text nodes, never as markup.

const BATCH = 200;
const data = document.getElementById("data");
const cases = JSON.parse(data.textContent);
const [filters, list, more, count] = ["filters", "cases", "more", "count"].map((id) => document.getElementById(id));
const worstFirst = data.dataset.worstFirst.split(" ");
const orders = {
  worst: (a, b) => worstFirst.indexOf(a.verdict) - worstFirst.indexOf(b.verdict),
  sheet: () => 0,
  slowest: (a, b) => (b.seconds ?? 0) - (a.seconds ?? 0),
};
const counted = (number) => number.toLocaleString("en");
let matching = [];

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

// Two values often differ by what cannot be seen, so a marked one shows its odd spaces and control characters.
function shown(value, marked) {
  if (value === null) return [make("span", "unseen", "NULL")];
  if (!marked) return [value];
  if (value === "") return [make("span", "unseen", "empty")];
  const signs = { " ": "␣", "\t": "→", "\n": "↵\n" };
  const sign = (character) => signs[character] ?? `‹${character.codePointAt(0).toString(16).toUpperCase()}›`;
  return value
    .split(/(^ +| {2,}| $|(?! )[\p{C}\p{Z}])/u)
    .map((part, index) => (index % 2 ? make("span", "unseen", [...part].map(sign).join("")) : part));
}

function evidence(table) {
  const marked = new Set(table.marked.map(String));
  const aligned = (column) => (table.numeric.includes(column) ? "number" : "");
  const cell = (value, row, column) => {
    const differs = marked.has(`${row},${column}`);
    return make("td", `${aligned(column)} ${differs ? "marked Fail" : ""}`, ...shown(value, differs));
  };
  const header = make("tr", "", ...table.header.map((name, column) => make("th", aligned(column), name)));
  const rows = table.rows.map((values, row) => make("tr", "", ...values.map((each, column) => cell(each, row, column))));
  const extent = table.total > rows.length ? `first ${rows.length} of ${counted(table.total)} rows` : "";
  const heading = make("h3", "", table.title, make("span", "", extent));
  return make("div", "", heading, make("div", "scroll", make("table", "data", header, ...rows)));
}

function figures(comparison) {
  const tiles = Object.entries(comparison).map(([name, number]) => {
    const atFault = number > 0 && !name.endsWith("_rows");
    return make("div", atFault ? "Fail" : "", make("b", "", counted(number)), name.replace("_", " "));
  });
  return make("div", "figures", ...tiles);
}

function detail(item) {
  const lines = Object.entries({ Actual: item.actual, ...item.cells, Where: `${item.sheet}, row ${item.row}` });
  const listing = (title, texts) => make("div", "", make("h3", "", title), ...texts.map((text) => make("pre", "", text)));
  const parts = [
    make("dl", "", ...lines.flatMap(([label, text]) => (text ? [make("dt", "", label), make("dd", "", text)] : []))),
    item.comparison && figures(item.comparison),
    ...(item.tables ?? []).map(evidence),
    item.statements && listing("SQL as run", item.statements),
    item.output && listing("End of the job's output", [item.output]),
  ];
  return make("div", "detail", ...parts.filter(Boolean));
}

function line(item) {
  const tags = (item.tags ?? []).map((tag) => make("span", "tag", tag));
  const summary = make(
    "summary",
    "",
    make("span", `pill ${item.verdict}`, item.verdict),
    make("span", "id", item.id),
    make("span", "purpose", item.purpose ?? "", ...tags),
    make("span", "actual", item.actual?.replaceAll("\n", " · ") ?? ""),
    make("span", "took", item.took ?? ""),
  );
  const details = make("details", "", summary);
  details.addEventListener("toggle", () => details.append(detail(item)), { once: true });
  return details;
}

function searchable(item) {
  const evidence = (item.tables ?? []).map((table) => table.rows);
  const cells = Object.values(item.cells ?? {});
  const texts = [item.id, item.sheet, item.purpose, item.actual, item.tags, cells, item.statements, evidence, item.output];
  return texts.flat(Infinity).join("\n").toLowerCase();
}

function showMore(number = BATCH) {
  const drawn = list.childElementCount;
  for (const item of matching.slice(drawn, drawn + number)) list.append(line(item));
  more.hidden = list.childElementCount === matching.length;
}

function refresh() {
  const chosen = new FormData(filters);
  const [verdicts, sheet, tag] = [chosen.getAll("verdict"), chosen.get("sheet"), chosen.get("tag")];
  const words = chosen.get("search").toLowerCase().split(/\s+/).filter(Boolean);
  matching = cases
    .filter((item) => !verdicts.length || verdicts.includes(item.verdict))
    .filter((item) => (!sheet || item.sheet === sheet) && (!tag || item.tags?.includes(tag)))
    .filter((item) => words.every((word) => (item.text ??= searchable(item)).includes(word)))
    .sort(orders[chosen.get("order")]);
  count.textContent = `${counted(matching.length)} of ${counted(cases.length)} cases`;
  list.replaceChildren();
  showMore();
}

for (const control of filters.elements) control.addEventListener(control.type === "search" ? "input" : "change", refresh);
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => showMore());
window.addEventListener("beforeprint", () => showMore(Infinity));
document.getElementById("browser").hidden = false;
refresh();
