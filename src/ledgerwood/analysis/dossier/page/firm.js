// One firm's page.
function analysisSection(analysis, firm) {
  const record = firm.records[analysis.place];
  const current = record && (analysis.current[firm.number] || !isCurrent(firm.number));
  if (!record) return [analysis.title, absence(analysis, firm)];
  const rows = record.row.map((_, i) => [rowAt(record, i), i]);
  const cell = (shown, row, i) => {
    const text = shown.style(shown.value(row));
    return shown.plain ? text : [opener(text, () => explain(analysis, firm, i)), small(shown.note?.(row))];
  };
  return [analysis.title, verdictOn(analysis), !current && absence(analysis, firm), analysis.parts(record, firm),
    grid("", ["", ...rows.map(([row]) => String(row.time ?? "Value"))], analysis.measures.map((shown) => [shown.title, ...rows.map((row) => cell(shown, ...row))]))];
}

async function firmPage(number, neighbours) {
  const firm = await loadFirm(number);
  // Banks and other firms may share a dossier, and each has no use for the other's analyses.
  const digests = index.analyses.filter(({ place }) => firm.records[place]).map(({ data }) => data.digest);
  const analyses = index.analyses.filter(({ data }) => digests.includes(data.digest));
  const sections = [];
  for (const analysis of analyses) {
    if (analysis.verb !== "ratios") sections.push(analysisSection(analysis, firm));
    else if (firm.records[analysis.place]) sections.push(...(await new Statements(analysis, firm).sections()));
  }
  const facts = [index.names[number] && index.ids[number], index.industries[number], latestTime(number) && `latest period ${latestTime(number)}`];
  const warnings = warningsOn(number);
  const opening = !isCurrent(number) ? "The firm has left the data, so these figures are old."
    : warnings.length > 0 ? warnings.join(". ") + "." : index.analyses.some(({ warning, current }) => warning && current[number]) && "No analysis warns of this firm.";
  const headline = (analysis, shown) => {
    const [value, note] = latestCell(analysis, shown, number);
    return element("div", {}, shown.title, element("b", {}, value), note);
  };
  const step = (text, other) => other !== undefined && element("a", { href: firmAddress(other) }, text);
  return [
    element("nav", {}, element("a", { href: "#" }, "← Watchlist"), step("Previous firm", neighbours[0]), step("Next firm", neighbours[1])),
    element("h1", {}, firmTitle(number)),
    element("p", { className: "subtitle" }, facts.filter((fact) => fact).join(" · ")),
    element("div", { className: warnings.length > 0 || !isCurrent(number) ? "verdict caution" : "verdict" },
      opening && paragraph(opening), paragraph("Click any number for its workings, and any gap for its reason.")),
    element("div", { className: "headlines" }, analyses.map((analysis) => analysis.measures.filter((shown) => shown.watched && !shown.minor).map((shown) => headline(analysis, shown)))),
    ...sections.filter((section) => section).map(([title, ...parts]) => element("section", {}, element("h2", {}, title), parts)),
  ];
}
