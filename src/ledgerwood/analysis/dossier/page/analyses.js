// How each kind of analysis is shown. A view has `measures`, the columns of its table of periods, of which those that are
// `watched` also go on the watchlist; `explain(row, firm)`, what its numbers open to; and `parts(record, firm)`, the
// rest of its section.
const measure = (title, column, style, rest) => ({ title, value: (row) => row[column], style, ...rest });
const rangeText = (row, style) => (isNumber(row.lower) ? `${style(row.lower)} to ${style(row.upper)}` : "");
const coverageText = ({ options }) => `${Math.round(100 * (options?.coverage ?? 0.9))}%`;
const reasonsIn = (row) => [row.reason_1, row.reason_2, row.reason_3].filter((reason) => reason);
// Some files give reasons for the latest row alone.
const rowOf = (record, i) => ({ ...rowAt(record, i), ...(i === 0 && rowAt(record.beside.values ?? {}, 0)) });
const historyChart = (record, ...rest) => record.time?.length > 1 && timeChart(...rest);

function reasonWorkings(row, firm) {
  const statements = Statements.of(firm);
  return reasonsIn(row).length > 0 && [element("h4", {}, "The inputs that moved it most"),
    reasonsIn(row).map((reason) => [paragraph(reason), statements?.behind(reason, row.time)])];
}

function reasonList(analysis, firm) {
  const row = rowOf(firm.records[analysis.place], 0);
  const items = reasonsIn(row).map((reason) => element("li", {}, opener(reason, () => explain(analysis, firm, 0))));
  return items.length > 0 && element("div", { className: "half" }, element("p", { className: "caption" }, "Main reasons"),
    element("ul", {}, items), small("They describe the model, and are not causes."));
}

function linesBehind(names, row, firm) {
  const statements = Statements.of(firm);
  const at = statements?.rowAt(row.time);
  return at >= 0 && names.filter(statements.has).map((name) => statements.branch(name, at));
}

const peerName = (peer) => (isNumber(peer.peer_firm) ? firmLink(peer.peer_firm) : peer.peer_name ?? String(peer.peer_id ?? peer.peer_row));

function riskView(analysis) {
  const { title, target, threshold } = analysis;
  const validated = isNumber(threshold);
  const outcome = (value) => (isNumber(value) ? (value ? "yes" : "no") : "not known");
  const name = validated ? title : `${title}, percentile`;
  return {
    measures: [measure(name, "prediction", asChance, { watched: true, note: (row) => row.grade && `grade ${row.grade}` }),
      ...(validated ? [measure(`Outcome: ${target}`, "actual", outcome, { plain: true })] : [])],
    explain: (row, firm) => [
      paragraph(validated
        ? `The model's probability of '${target}' for this row. It is in grade ${row.grade}, and ${row.flag ? "above" : "not above"} the ${asChance(threshold)} at which a firm is flagged.`
        : "The firm's mean percentile on scores that need no labels. It is an order for review, and not a probability."),
      reasonWorkings(row, firm)],
    parts: (record, firm) => [reasonList(analysis, firm),
      historyChart(record, name, "", validated ? "% probability" : "% of rows that rank lower", record.time, [{ name: "Firm", values: record.prediction },
        ...(validated ? [{ name: "Flagged above", values: record.time?.map(() => threshold), plain: true }] : [])])],
  };
}

function forecastView(analysis) {
  const { target, months } = analysis;
  // A file's own column of that name may be in percent already.
  const known = analysis.latest.prediction.filter(isNumber);
  const share = /^(roe|roa)(_|$)|[_ ](margin|growth)$/i.test(target) && known.filter((value) => Math.abs(value) < 1).length > known.length / 2;
  const style = share ? asPercent : asAmount;
  const name = /^ro[ea]$/.test(target) ? target.toUpperCase() : target;
  const ahead = months ? `in ${months} months` : "as predicted";
  const interval = `${coverageText(analysis)} interval`;
  return {
    title: `Forecast of ${name}`,
    measures: [...(analysis.latest.current ? [measure(`${name} now`, "current", style, { watched: true, minor: true })] : []),
      measure(`${name} ${ahead}`, "prediction", style, { watched: true, main: true, note: (row) => rangeText(row, style) }),
      measure("Outcome", "actual", (value) => (isNumber(value) ? style(value) : "not known"), { plain: true })],
    explain: (row, firm) => [
      paragraph(`The model's forecast of ${name} ${ahead}. `, isNumber(row.lower) && `Its ${interval} runs from ${rangeText(row, style)}.`),
      linesBehind([target], row, firm), reasonWorkings(row, firm)],
    missing: (firm) => linesBehind([target], { time: Statements.of(firm)?.record.time?.[0] }, firm),
    parts: (record, firm) => [reasonList(analysis, firm),
      historyChart(record, `${name} ${ahead}`, "By the period forecast from", share ? "%" : name, record.time,
        [{ name: "Forecast", values: record.prediction }, { name: "Outcome", values: record.actual }],
        record.lower && { name: interval, lower: record.lower, upper: record.upper })],
  };
}

function valueView(analysis) {
  const multiplesIn = (row) => Object.keys(row).filter((name) => name.startsWith("value_by_")).map((name) => name.slice("value_by_".length));
  const spaced = (name) => name.replaceAll("_", " ").replace(/\b(ev|ebitda)\b/g, (word) => word.toUpperCase());
  const interval = `${coverageText(analysis)} interval`;
  const multipleGrid = (caption, row) => grid(caption, ["Multiple", "Firm's", "Fair", "Gives", "Weight"], multiplesIn(row).map((name) =>
    [spaced(name), asRatio(row[name]), asRatio(row[`fair_${name}`]), asAmount(row[`value_by_${name}`]), asPercent(row[`weight_of_${name}`])]));
  const peerGrid = (peers, multiple) => {
    const own = peers.filter((peer) => peer.multiple === multiple);
    return own.length > 0 && grid(`Peers by ${spaced(multiple)}`, ["Peer", "Multiple", "Weight"],
      own.map((peer) => [[peerName(peer), " ", element("span", { className: "when" }, String(peer.peer_time ?? ""))], asRatio(peer.peer_multiple), asPercent(peer.firm_weight)]));
  };
  return {
    measures: [measure("Fair value", "prediction", asAmount, { watched: true, note: (row) => rangeText(row, asAmount) }),
      measure("Market value", "actual", asAmount),
      { title: "Price over fair value", value: (row) => (row.prediction > 0 && isNumber(row.actual) ? row.actual / row.prediction - 1 : null),
        style: asChange, watched: true }],
    explain: (row, firm) => [
      paragraph("The fair value of equity is the weighted geometric mean of the values below. Each is the multiple that peers suggest, times the firm's own figure, less any claims that rank before its shareholders. ",
        isNumber(row.lower) && `Its ${interval} runs from ${rangeText(row, asAmount)}.`),
      multipleGrid("", row),
      multiplesIn(row).some((name) => !isNumber(row[`fair_${name}`])) && paragraph(small("A multiple does not apply where the firm's own figure is missing, zero or negative.")),
      paragraph(!isNumber(row.actual) ? "The data gives no market value for this row, so there is no price to compare."
        : row.prediction > 0 ? element("code", {}, `price over fair value = ${asExact(row.actual)} / ${asExact(row.prediction)} - 1`)
        : "The claims leave nothing for shareholders, so there is no fair value to divide the price by."),
      linesBehind(["mve", "be", "sale", "at", "debt", "che"], row, firm), reasonWorkings(row, firm)],
    parts: (record, firm) => [element("div", { className: "half" }, multipleGrid("What the latest fair value is made of", rowAt(record, 0)), reasonList(analysis, firm)),
      historyChart(record, "Fair value and market value", "", "Value of equity", record.time,
        [{ name: "Fair", values: record.prediction }, { name: "Market", values: record.actual }], { name: interval, lower: record.lower, upper: record.upper }),
      element("div", { className: "multiples" }, multiplesIn(record).map((multiple) => peerGrid(rowsOf(record.beside.peers), multiple)))],
  };
}

function efficiencyView(analysis) {
  const targets = (row) => Object.keys(row).filter((name) => name.startsWith("target_")).map((name) => name.slice("target_".length));
  const targetGrid = (row) => isNumber(row.score) && targets(row).length > 0 &&
    grid("On the frontier it would have", ["Figure", "Target", "Slack"], targets(row).map((name) => [name, asAmount(row[`target_${name}`]), asAmount(row[`slack_${name}`])]));
  const indices = {
    malmquist: ["Malmquist index", "efficiency_change * technical_change"],
    dstfp: ["Sustainable index", "suec * putc * sec * dpc * tpc"],
    efficiency_change: ["Catching up", "pure_efficiency_change * scale_change"],
    technical_change: ["Frontier shift", "malmquist / efficiency_change"],
  };
  const indexCell = (firm, row, name) => {
    const [title, formula] = indices[name];
    return opener(asScore(row[name]), () => openPanel(firm, row.time, `${title}: ${asScore(row[name])}`,
      !isNumber(row[name]) && element("p", { className: "why" }, `It is missing: ${row.reason ?? row.status}.`),
      paragraph(element("code", {}, `${name} = ${formula}`)),
      grid("", ["Factor", "Value"], formula.match(/\w+/g).map((factor) => [factor, asScore(row[factor])]))));
  };
  return {
    measures: [measure("Efficiency", "score", asScore, { watched: true, note: (row) => !isNumber(row.score) && row.status }),
      measure("Rank", "rank", asExact)],
    explain: (row) => [
      paragraph(isNumber(row.score) ? `How near it is to the best practice of its peers, where 1 is on the frontier. It uses ${analysis.options.inputs.join(", ")} to produce ${analysis.options.outputs.join(", ")}.`
        : `It has no score: ${row.reason ?? row.status}.`),
      targetGrid(row)],
    parts({ beside: { peers, productivity, types }, ...record }, firm) {
      const known = Object.keys(indices).filter((name) => productivity?.[name]);
      return [types && paragraph(`Its type is ${types.type[0]}. ${analysis.types[types.type[0]] ?? ""}`),
        peers && element("div", { className: "half" }, grid("Whom to learn from", ["Peer", "Weight"], rowsOf(peers).map((peer) => [peerName(peer), asScore(peer.weight)])),
          targetGrid(rowAt(record, 0))),
        historyChart(record, "Efficiency", "", "Score, where 1 is the frontier", record.time, [{ name: "Score", values: record.score }]),
        productivity && grid("Productivity change. Above 1 is a gain.", ["Period", ...known.map((name) => indices[name][0])],
          rowsOf(productivity).map((row) => [String(row.time), ...known.map((name) => indexCell(firm, row, name))]))];
    },
  };
}

function ratiosView(analysis) {
  const figure = (name, title, style, rest) => analysis.latest[name] && { ...measure(title, name, style, rest), watched: true, figure: name };
  const alone = index.analyses.length < 4;
  return {
    measures: [alone && figure("roe", "Return on equity", asPercent), alone && figure("liabilities_to_assets", "Liabilities to assets", asPercent),
      figure("altman_z", "Altman Z", asRatio, { note: (row) => row.altman_z_zone })].filter((each) => each),
  };
}

index.analyses.forEach((analysis, place) => {
  const views = { distress: riskView, fraud: riskView, score: analysis.threshold ? riskView : forecastView, forecast: forecastView, value: valueView, efficiency: efficiencyView, ratios: ratiosView };
  Object.assign(analysis, { place }, views[analysis.verb](analysis));
  // Two of a kind are told apart by their folders.
  if (index.analyses.filter(({ verb }) => verb === analysis.verb).length < 2) return;
  for (const named of [analysis, ...analysis.measures]) named.title += ` (${analysis.name})`;
});

const reportLink = (analysis) => analysis.report && element("a", { href: analysis.report }, "Open its report");
const verdictOn = (analysis) => analysis.verdict && paragraph(small(analysis.caution && "Caution: ", analysis.verdict[0], " ", reportLink(analysis)));

function explain(analysis, firm, i) {
  const row = rowOf(firm.records[analysis.place], i);
  const main = analysis.measures.find((each) => each.main) ?? analysis.measures[0];
  openPanel(firm, row.time, `${main.title}: ${main.style(main.value(row))}`, analysis.explain(row, firm),
    paragraph(small(`From row ${row.row} of ${analysis.data.source}. `, row.held_out_in && `It was held out in '${row.held_out_in}', whose model did not train on it.`)),
    verdictOn(analysis));
}

// Why an analysis has nothing current on a firm.
function absence(analysis, firm) {
  const { data, options, protocol, place } = analysis;
  const last = firm.records[place]?.time?.[0];
  const sameData = index.analyses.some((other) => other !== analysis && other.data.digest === data.digest && firm.records[other.place]);
  const filter = options?.where && `It kept only the rows where ${options.where}.`;
  if (!last && !sameData) return [paragraph(`The results from ${data.source} have no row of this firm. `, filter)];
  return [paragraph(last ? `Its latest figure for this firm is for ${last}. ` : "The firm is in its data, but none of its rows has a result. ",
    "Rows get none if they only trained the model, were left out, or lack what it needs. ", filter),
    analysis.missing?.(firm), protocol?.description && paragraph(small(protocol.description))];
}

// A measure's latest value for a firm, which is a gap where the firm has gone on and this analysis has not.
function latestCell(analysis, shown, number) {
  const row = rowAt(analysis.latest, number);
  const stale = !analysis.current[number] && isCurrent(number);
  const open = async () => {
    const firm = await loadFirm(number);
    if (stale || !firm.records[analysis.place]) openPanel(firm, "", `${shown.title}: n/a`, absence(analysis, firm));
    else if (shown.figure) new Statements(analysis, firm).open(shown.figure, 0);
    else explain(analysis, firm, 0);
  };
  return stale ? [opener("n/a", open)] : [opener(shown.style(shown.value(row)), open), small(shown.note?.(row))];
}

const isCurrent = (firm) => index.analyses.some(({ current }) => current[firm]);
const warningsOn = (firm) => index.analyses.filter(({ warned }) => warned[firm]).map(({ warning }) => warning);
const latestTime = (firm) => index.analyses.map(({ latest }) => String(latest.time?.[firm] ?? "")).sort().at(-1);
