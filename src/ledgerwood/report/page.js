"use strict";

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const axis = { automargin: true, exponentformat: "e", minexponent: 6, gridcolor: "#e8ebef", zerolinecolor: "#b8bfc7" };
const template = {
  layout: {
    colorway: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"],
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1d2530" },
    margin: { t: 10, r: 10, b: 45, l: 55 },
    legend: { orientation: "h", yanchor: "bottom", y: 1 },
    xaxis: axis,
    yaxis: axis,
  },
};

// A cell's leading number, as in "0.946 (0.931 to 0.958)" or "3.2%"; NaN for words.
function numberIn(cell) {
  const found = /^[+-]?\d[\d,]*(\.\d+)?(e[+-]?\d+)?(?=%?($| \())/.exec(cell.textContent);
  return found ? Number(found[0].replaceAll(",", "")) : NaN;
}

function sortBy(table, heading, numeric) {
  const column = heading.cellIndex;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const byNumber = (a, b) => isNaN(numberIn(a)) - isNaN(numberIn(b)) || sign * (numberIn(a) - numberIn(b));
  const byText = (a, b) => sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  const rows = [...table.tBodies[0].rows].sort((a, b) => (numeric ? byNumber : byText)(a.cells[column], b.cells[column]));
  table.tBodies[0].append(...rows);
}

function alignNumbers(table) {
  const rows = [...table.tBodies[0].rows];
  for (const heading of table.tHead.rows[0].cells) {
    const cells = rows.map((row) => row.cells[heading.cellIndex]);
    const filled = cells.filter((cell) => !["", "n/a"].includes(cell.textContent));
    const numeric = filled.length > 0 && filled.every((cell) => !isNaN(numberIn(cell)));
    for (const cell of [heading, ...cells]) cell.classList.toggle("number", numeric);
    heading.onclick = () => sortBy(table, heading, numeric);
  }
}

function draw(place, traces, layout) {
  Plotly.newPlot(place, traces, { height: 340, template, ...structuredClone(layout) }, { responsive: true, displayModeBar: false });
}

function offerCards(picker, place, { traces, layout, cards }) {
  const show = (card) => {
    picker.querySelector("h3").textContent = card.name;
    picker.querySelector("p").textContent = card.text;
    const table = picker.querySelector("table");
    table.tBodies[0].replaceChildren();
    for (const cells of card.rows) {
      const row = table.tBodies[0].insertRow();
      for (const text of cells) row.insertCell().textContent = text;
    }
    alignNumbers(table);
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

const charts = JSON.parse(document.getElementById("charts").textContent);
document.querySelectorAll(".chart").forEach((place, i) => {
  if (charts[i].cards) offerCards(place.closest(".picker"), place, charts[i]);
  else draw(place, charts[i].traces, charts[i].layout);
});

for (const table of document.querySelectorAll("table")) {
  alignNumbers(table);
  const rows = [...table.tBodies[0].rows];
  if (rows.length <= 20 || table.closest(".picker")) continue;
  const search = Object.assign(document.createElement("input"), { type: "search", placeholder: "Search this table" });
  search.addEventListener("input", () => {
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(search.value.toLowerCase());
  });
  table.parentElement.before(search);
}
