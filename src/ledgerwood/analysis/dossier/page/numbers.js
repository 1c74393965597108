// The dossier's data, numbers as readers see them, and the panel that each number opens.
const index = embedded("index");
const firmTitle = (firm) => index.names[firm] || index.ids[firm];
const firmAddress = (firm) => "#firm=" + encodeURIComponent(index.ids[firm]);
const firmLink = (firm) => element("a", { href: firmAddress(firm) }, firmTitle(firm));

// A firm, with an entry in `records` for each analysis; records.h describes them.
async function loadFirm(number) {
  const pack = await unpack(Math.floor(number / index.firms_a_pack));
  return { number, records: pack[number % index.firms_a_pack] };
}

// One row of a set of columns.
const rowAt = (columns, i) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[i]]));
const rowsOf = (columns) => (Object.values(columns ?? {})[0] ?? []).map((_, i) => rowAt(columns, i));

const isNumber = (value) => typeof value === "number";
function numberStyle(options) {
  const { format } = new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
  return (value) => (isNumber(value) ? format(value) : "n/a");
}
const decimals = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });
const asPercent = numberStyle({ style: "percent", ...decimals(1) });
const asFinePercent = numberStyle({ style: "percent", ...decimals(2) });
const asChance = (value) => (value < 0.01 ? asFinePercent : asPercent)(value);
const asChange = numberStyle({ style: "percent", signDisplay: "exceptZero", ...decimals(0) });
const asRatio = numberStyle(decimals(2));
const asScore = numberStyle(decimals(3));
const asDigits = numberStyle({ maximumSignificantDigits: 4 });
const asCompact = numberStyle({ notation: "compact", minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const asExact = numberStyle({ maximumFractionDigits: 4 });
const asAmount = (value) => (Math.abs(value) >= 1e5 ? asCompact : asDigits)(value);

const paragraph = (...parts) => element("p", {}, parts);
const small = (...parts) => element("small", {}, parts);
const opener = (text, open) => element("button", { className: text === "n/a" ? "opens gap" : "opens", onclick: open }, text);

// The first column aligns left, and the rest right.
function grid(caption, header, rows) {
  const cells = (tag, row) => element("tr", {}, row.map((cell, i) => element(tag, { className: i === 0 ? "" : "number" }, cell)));
  const table = element("table", {}, element("thead", {}, cells("th", header)), element("tbody", {}, rows.map((row) => cells("td", row))));
  return element("div", {}, element("p", { className: "caption" }, caption), element("div", { className: "scroll" }, table));
}

const panel = document.body.appendChild(element("dialog", { onclick: ({ target }) => target === panel && panel.close() }));

function openPanel(firm, time, title, ...parts) {
  const close = element("button", { onclick: () => panel.close() }, "Close");
  const about = small(firmTitle(firm.number), time && `, ${time}`);
  panel.replaceChildren(element("div", {}, element("header", {}, element("div", {}, element("h3", {}, title), about), close), parts));
  if (!panel.open) panel.showModal();
}

// plotly.js reads tags and placeholders in text.
const chartText = (text) => text.replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);

// Lines over a firm's periods, which come latest first. It is drawn once the page holds it.
function timeChart(title, note, unit, times, lines, band) {
  const x = times.map(String).reverse();
  const trace = (name, values, rest) => ({
    name: chartText(name), x, y: values.slice(0, x.length).map((value) => (isNumber(value) ? value : null)).reverse(), ...rest,
  });
  const edge = { mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
  const traces = [
    ...(band ? [trace("", band.lower, { ...edge, showlegend: false }),
                trace(band.name, band.upper, { ...edge, fill: "tonexty", fillcolor: "rgba(138,143,152,0.2)" })] : []),
    ...lines.map(({ name, values, plain }, i) =>
      trace(name, values, plain ? { mode: "lines", line: { color: "#59636f", dash: "dash", width: 1 } }
                                : { mode: "lines+markers", line: { color: colours[i] }, marker: { symbol: i } })),
  ];
  const layout = {
    height: 250, dragmode: false, hovermode: "x unified", showlegend: true, legend: { traceorder: "normal", font: { size: 11 } },
    margin: { b: 30 }, xaxis: { type: "category", nticks: x[0].length > 4 ? 3 : 6, tickangle: 0 },
    yaxis: { title: { text: chartText(unit) }, ...(unit.startsWith("%") && { tickformat: "~%", hoverformat: ".1%" }) },
  };
  const place = element("div", { className: "chart", plot: () => draw(place, traces, layout) });
  return element("figure", { className: "half" }, element("figcaption", {}, title, small(note)), place);
}
