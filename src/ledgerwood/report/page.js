"use strict";

// Strings among the children become text, so users' text is never read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter((child) => child));
  return made;
}

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
// plotly.js and the packs come after this script.
const loaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

async function unpack(number) {
  await loaded;
  const bytes = Uint8Array.from(atob(document.querySelectorAll(".pack")[number].textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const axis = { automargin: true, exponentformat: "B", minexponent: 4, gridcolor: "#e8ebef", zerolinecolor: "#b8bfc7", title: { standoff: 8, font: { size: 12 } } };
const template = {
  layout: {
    colorway: colours,
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1d2530" },
    margin: { t: 10, r: 10, b: 45, l: 55 },
    legend: { orientation: "h", yanchor: "bottom", y: 1 },
    xaxis: axis,
    yaxis: axis,
  },
};

// On a phone, long labels would leave no room for the bars, and a drag must scroll the page.
function fitPhone(layout, [first]) {
  const cut = (label) => {
    const letters = label.match(/&#\d+;|./gsu) ?? [];
    const most = /[\u3000-\uffff]/.test(label) ? 10 : 20;
    return letters.length > most ? letters.slice(0, most - 1).join("") + "…" : label;
  };
  if (layout.yaxis?.type === "category") Object.assign(layout.yaxis, { tickvals: first.y, ticktext: first.y });
  if (layout.yaxis?.ticktext) layout.yaxis.ticktext = layout.yaxis.ticktext.map(cut);
  const title = layout.xaxis?.title;
  if (title?.text) title.text = title.text.replace(layout.yaxis?.ticktext ? /(.{16,}?) /g : /(.{38,}?) /g, "$1<br>");
  layout.dragmode = false;
}

function draw(place, traces, given) {
  const layout = { height: 340, template, ...structuredClone(given) };
  // Over many powers of ten, the ticks between them would collide.
  for (const name of ["x", "y"].filter((name) => layout[name + "axis"]?.type === "log")) {
    const values = traces.flatMap((trace) => trace[name] ?? []).filter((value) => value > 0).sort((a, b) => a - b);
    if (values.at(-1) > 100 * values[0] && !layout[name + "axis"].tickvals) layout[name + "axis"].dtick ??= 1;
  }
  if (innerWidth < 600) fitPhone(layout, traces);
  return Plotly.newPlot(place, traces, layout, { responsive: true, displayModeBar: false });
}

// A cell's leading number, as in "0.946 (0.931 to 0.958)", "3.2%" or "1.5B"; NaN for words.
function numberIn(cell) {
  const found = /^([+-]?\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?)([%MBT]?)($| \()/.exec(cell.textContent);
  return found ? Number(found[1].replaceAll(",", "")) * ({ M: 1e6, B: 1e9, T: 1e12 }[found[2]] ?? 1) : NaN;
}

const textOrder = new Intl.Collator(undefined, { numeric: true }).compare;

// Calls sort(1) or sort(-1) on a click or Enter, starting with `first`.
function sortable(heading, sort, first = 1) {
  heading.tabIndex = 0;
  heading.onkeydown = (event) => event.key === "Enter" && heading.click();
  heading.onclick = () => {
    const sign = { ascending: -1, descending: 1 }[heading.ariaSort] ?? first;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    sort(sign);
  };
}

function arrange(table) {
  const body = table.tBodies[0];
  for (const heading of table.tHead.rows[0].cells) {
    const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
    const filled = cells.filter((cell) => !["", "n/a"].includes(cell.textContent));
    const numeric = filled.length > 0 && filled.every((cell) => !isNaN(numberIn(cell)));
    const longest = cells.reduce((most, cell) => Math.max(most, cell.textContent.length), 0);
    for (const cell of [heading, ...cells]) cell.className = numeric ? "number" : longest > 30 ? "long" : longest < 17 ? "short" : "";
    sortable(heading, (sign) => {
      const byNumber = (a, b) => isNaN(numberIn(a)) - isNaN(numberIn(b)) || sign * (numberIn(a) - numberIn(b));
      const byText = (a, b) => sign * textOrder(a.textContent, b.textContent);
      for (const cell of cells.sort(numeric ? byNumber : byText)) body.append(cell.parentElement);
    });
  }
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

function offerSearch(table) {
  const search = element("input", { type: "search", placeholder: "Search this table", ariaLabel: "Search this table" });
  const count = element("small", { role: "status" });
  search.oninput = () => {
    const wanted = folded(search.value).trim();
    const rows = [...table.tBodies[0].rows];
    for (const row of rows) row.hidden = ![...row.cells].some((cell) => folded(cell.textContent).includes(wanted));
    count.textContent = (wanted ? `${rows.filter((row) => !row.hidden).length} of ` : "") + `${rows.length} rows`;
  };
  search.oninput();
  table.parentElement.before(element("div", { className: "controls" }, search, count));
}

function offerCards(picker, place, { traces, layout, cards }) {
  const show = (card) => {
    picker.querySelector("h3").textContent = card.name;
    picker.querySelector("p").textContent = card.text;
    const table = picker.querySelector("table");
    table.tBodies[0].replaceChildren(...card.rows.map((cells) => element("tr", {}, cells.map((text) => element("td", {}, text)))));
    arrange(table);
    draw(place, [{ ...traces[0], ...card.trace }], layout);
  };
  for (const card of cards) picker.querySelector("datalist").append(new Option("", card.name));
  picker.querySelector("input").addEventListener("input", ({ target }) => {
    const typed = target.value.trim().toLowerCase();
    const first = (matches) => cards.find((card) => matches(card.name.toLowerCase() + " "));
    const card = first((name) => name.startsWith(typed + " ")) ?? first((name) => name.includes(typed));
    if (card) show(card);
  });
  show(cards[0]);
}

// Paper neither scrolls nor tells charts of its width.
function layOutForPaper(printing) {
  document.body.classList.toggle("printing", printing);
  for (const table of document.querySelectorAll(".scroll table")) {
    table.style.zoom = "";
    if (printing && table.offsetWidth > 0) table.style.zoom = Math.max(0.55, Math.min(1, table.parentElement.clientWidth / table.offsetWidth));
  }
  for (const chart of document.querySelectorAll(".js-plotly-plot")) {
    if (chart.offsetWidth > 0) Plotly.relayout(chart, { width: printing ? chart.offsetWidth : null, height: chart.layout.height });
  }
}
addEventListener("beforeprint", () => layOutForPaper(true));
addEventListener("afterprint", () => layOutForPaper(false));

for (const table of document.querySelectorAll(".grid table")) {
  arrange(table);
  if (table.tBodies[0].rows.length > 20) offerSearch(table);
}

loaded.then(() => {
  const places = document.querySelectorAll("main .chart");
  embedded("charts").forEach((chart, i) => {
    if (chart.cards) offerCards(places[i].closest(".picker"), places[i], chart);
    else draw(places[i], chart.traces, chart.layout);
  });
});
