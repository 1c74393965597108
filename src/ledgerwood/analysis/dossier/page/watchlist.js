// The watchlist, which lays out one page of rows however many firms there are, and the moves between it and a firm.
const pageRows = 25;

function watchColumns() {
  const columns = [
    { title: "Firm", value: firmTitle, cell: (firm) => [firmLink(firm), small([index.names[firm] && index.ids[firm], index.industries[firm]].filter((text) => text).join(" · "))] },
    index.analyses.some(({ latest }) => latest.time) && { title: "Period", value: latestTime, cell: latestTime, className: "short" },
    index.analyses.some(({ warning }) => warning) && {
      title: "Warnings", className: "number", value: (firm) => warningsOn(firm).length,
      cell: (firm) => element("span", { title: warningsOn(firm).join("\n") }, String(warningsOn(firm).length)),
    },
  ];
  for (const analysis of index.analyses) {
    for (const shown of analysis.measures.filter(({ watched }) => watched)) {
      columns.push({
        title: shown.title, className: "number",
        value: (firm) => (analysis.current[firm] || !isCurrent(firm) ? shown.value(rowAt(analysis.latest, firm)) : null),
        cell: (firm) => latestCell(analysis, shown, firm),
        warned: (firm) => analysis.warned[firm] && shown === analysis.measures.findLast(({ watched }) => watched),
      });
    }
  }
  return columns.filter((column) => column);
}

class Watchlist {
  columns = watchColumns();
  sorted = index.order;
  texts = index.ids.map((id, firm) => folded(`${id}\n${index.names[firm]}\n${index.industries[firm]}`));

  constructor() {
    const filter = () => this.filter();
    const choice = (label, options) => element("select", { ariaLabel: label, onchange: filter, hidden: options.length < 3 }, options.map(([text, value]) => new Option(text, value)));
    const industries = [...new Set(index.industries)].filter((name) => name).sort(textOrder);
    const warnings = index.analyses.filter(({ warning }) => warning).map(({ warning, place }) => [warning, place]);
    this.search = element("input", { type: "search", placeholder: "Search firms", ariaLabel: "Search firms", oninput: filter });
    this.industry = choice("Industry", [["Every industry", ""], ...industries.map((name) => [name, name])]);
    this.warning = choice("Warning", [["Warned of or not", ""], ["Any warning", "any"], ...warnings]);
    this.past = element("input", { type: "checkbox", onchange: filter });
    this.body = element("tbody", {});
    this.count = element("span", { role: "status" });
    this.turns = [["Previous", -pageRows], ["Next", pageRows]].map(([text, step]) => element("button", { onclick: () => this.show(this.first + step) }, text));
    const headings = this.columns.map(({ title, className = "" }) => element("th", { className }, title));
    this.columns.forEach((column, i) => sortable(headings[i], (sign) => this.sort(column, sign), column.className === "number" ? -1 : 1));
    this.section = element("section", { id: "watchlist" }, element("h2", {}, "Watchlist"),
      element("div", { className: "controls" }, this.search, this.industry, this.warning,
        element("label", { hidden: index.order.every(isCurrent) }, this.past, " Include firms that have left the data")),
      element("div", { className: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, headings)), this.body)),
      element("div", { className: "pages" }, element("span", { className: "controls" }, this.turns), this.count));
    this.filter();
  }

  // Gaps come last either way.
  sort(column, sign) {
    const values = index.ids.map((_, firm) => column.value(firm));
    const order = column.className === "number"
      ? (a, b) => isNumber(b) - isNumber(a) || (isNumber(a) ? sign * (a - b) : 0)
      : (a, b) => sign * textOrder(a, b);
    this.sorted = index.order.toSorted((a, b) => order(values[a], values[b]));
    this.filter();
  }

  filter() {
    const words = folded(this.search.value).split(/\s+/).filter((word) => word);
    const [industry, warning, past] = [this.industry.value, this.warning.value, this.past.checked || words.length > 0];
    const warned = (firm) => (warning === "any" ? warningsOn(firm).length > 0 : index.analyses[warning].warned[firm]);
    this.firms = this.sorted.filter((firm) => (past || isCurrent(firm)) && (!industry || index.industries[firm] === industry) &&
      (!warning || warned(firm)) && words.every((word) => this.texts[firm].includes(word)));
    this.show(0);
  }

  show(first) {
    this.first = first;
    const firms = this.firms.slice(first, first + pageRows);
    const cell = ({ cell, className = "", warned }, firm) => element("td", { className: className + (warned?.(firm) ? " warned" : "") }, cell(firm));
    this.body.replaceChildren(...firms.map((firm) => element("tr", { className: isCurrent(firm) ? "" : "past" }, this.columns.map((column) => cell(column, firm)))));
    this.count.textContent = firms.length === 0 ? "No firm matches." : `${asExact(first + 1)} to ${asExact(first + firms.length)} of ${asExact(this.firms.length)}`;
    this.turns[0].disabled = first === 0;
    this.turns[1].disabled = first + pageRows >= this.firms.length;
  }
}

const watchlist = new Watchlist();
document.getElementById("explorer").append(watchlist.section);
const overview = document.querySelector("main");
const firmView = element("article", { hidden: true });
overview.after(firmView);
const overviewTitle = document.title;
let overviewScroll = 0;

async function followAddress() {
  const address = location.hash;
  const number = index.ids.indexOf(new URLSearchParams(address.slice(1)).get("firm"));
  const place = watchlist.firms.indexOf(number);
  const parts = number < 0 ? [] : await firmPage(number, place < 0 ? [] : [watchlist.firms[place - 1], watchlist.firms[place + 1]]);
  if (address !== location.hash || (number < 0 && firmView.hidden)) return;
  if (firmView.hidden) overviewScroll = scrollY;
  panel.close();
  for (const chart of firmView.querySelectorAll(".js-plotly-plot")) Plotly.purge(chart);
  firmView.replaceChildren(...parts);
  [overview.hidden, firmView.hidden] = [number >= 0, number < 0];
  document.title = number < 0 ? overviewTitle : firmTitle(number);
  scrollTo(0, number < 0 ? overviewScroll : 0);
  // One at a time, so that the text shows first and clicks are heard between them.
  for (const chart of firmView.querySelectorAll(".chart")) {
    await new Promise((resolve) => setTimeout(resolve));
    if (chart.isConnected) chart.plot();
  }
}
addEventListener("hashchange", followAddress);
followAddress();
