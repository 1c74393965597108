// Ratios, classic scores and statement lines: each opens to its formula and the lines behind it, and each gap to its reason.
const gapReasons = {
  "input absent": "A line that it needs is blank in the data.",
  "zero denominator": "Its denominator is zero.",
  "negative denominator": "Its denominator is negative, so the quotient would mislead.",
  "no history": "The data has no row for the earlier period that it needs.",
  "missing quarter": "One of the four quarters in its sum is missing.",
  "changed year end": "The fiscal year end changed, so the periods do not compare.",
  "changed currency": "The currency changed between the periods that it compares.",
  "not applicable": "It does not apply to banks, insurers and other financial firms.",
  "out of range": "The result is not a finite number, as with the logarithm of a negative one.",
};
const statementNames = ["Income statement", "Cash flow", "Balance sheet", "Other"];

// One firm's record in the output of `ratios`. Rows count back from the latest.
class Statements {
  constructor(analysis, firm) {
    Object.assign(this, { analysis, firm, record: firm.records[analysis.place] });
    this.periods = this.record.period.slice(0, index.periods).map((_, row) => row);
  }

  static of(firm) {
    const analysis = index.analyses.find(({ verb, place }) => verb === "ratios" && firm.records[place]);
    return analysis && new Statements(analysis, firm);
  }

  about = (name) => (Object.hasOwn(this.analysis.figures, name) ? this.analysis.figures[name] : { kind: "column" });
  has = (name) => Object.hasOwn(this.record.figures, name);
  time = (row) => String(this.record.time?.[row] ?? "");
  title = (name) => this.about(name).title ?? name;
  rowAt = (time) => (this.record.time ? this.record.time.indexOf(time) : 0);

  value(name, row) {
    const about = this.about(name);
    return this.has(name) ? this.record.figures[name][row] : about.kind === "zero" ? 0 : about.value;
  }

  style(name) {
    const { kind, percent } = this.about(name);
    if (name === "piotroski_f") return asDigits;
    return percent ? asPercent : kind === "item" ? asAmount : percent === false || kind === "score" ? asRatio : asDigits;
  }

  gap(name, row) {
    const value = this.value(name, row);
    if (row === null) return "The data has no row of the firm for that period.";
    if (this.about(name).kind === "absent") return "No column of the data holds this line.";
    if (value === undefined) return "The output of ratios does not hold it.";
    if (this.about(name).kind === "item" && value === "input absent") return "It is blank in the data.";
    return gapReasons[value] ?? "reasons.csv does not say why.";
  }

  // The formula or the columns, and then each input in the same form.
  workings(name, row, depth) {
    const { kind, formula, inputs = [] } = this.about(name);
    const value = this.value(name, row);
    const earlier = (lag) => (lag === 0 ? row : this.record.earlier[lag][row] ?? null);
    const read = kind === "item" || kind === "quarter";
    return [
      !isNumber(value) && element("p", { className: "why" }, this.gap(name, row)),
      kind === "zero" && small("No column holds it, so it is taken as zero."),
      formula && row !== null && paragraph(read && small(`Row ${this.record.row[row]} of the data: `), element("code", {}, read ? formula : `${name} = ${formula}`)),
      row !== null && value !== undefined && depth < 8 &&
        inputs.map(([input, lag]) => this.branch(input, earlier(lag), depth + 1, lag > 0 && `${lag} ${lag > 1 ? "years" : "year"} earlier`)),
    ];
  }

  branch(name, row, depth = 1, when = "") {
    const about = this.about(name);
    const value = row === null ? null : this.value(name, row);
    const label = [about.title ?? "", " ", element("code", {}, name === "oiadp" ? "ebit" : name), " ", small(row === null || !this.time(row) ? when : this.time(row))];
    const summary = element("summary", {}, element("span", {}, label), element("b", {}, (about.kind === "item" ? asExact : this.style(name))(value)));
    const parts = element("div", {}, this.workings(name, row, depth));
    return element("details", { open: !isNumber(value) || (about.kind !== "item" && depth < 2) }, summary, parts);
  }

  open(name, row) {
    const style = this.about(name).kind === "item" ? asExact : this.style(name);
    const zones = this.about(`${name}_zone`).formula;
    openPanel(this.firm, this.time(row), `${this.title(name)}: ${style(this.value(name, row))}`,
      zones && paragraph(small(`The zone is ${zones}.`)), this.workings(name, row, 0));
  }

  cell = (name, row) => opener(this.style(name)(this.value(name, row)), () => this.open(name, row));

  // The figures that a model's reason speaks of, such as "change in roa is low (-0.1)".
  behind(reason, time) {
    const row = this.rowAt(time);
    const subject = reason.slice(0, reason.lastIndexOf(" is "));
    const column = subject.replace(/^(relative )?change in /, "");
    const words = subject.split(/[ ,]+/);
    const names = Object.keys(this.record.figures).filter((name) => {
      const { kind, formula } = this.about(name);
      return kind === "item" ? [name, formula].includes(column) : words.includes(name);
    });
    const rows = row < 0 ? [] : subject === column ? [row] : [row, this.record.earlier[1]?.[row] ?? null];
    return names.flatMap((name) => rows.map((each) => this.branch(name, each, rows.length)));
  }

  // The firm's industry where it has enough firms in the latest period, and else all firms.
  async peers() {
    const packs = new Map(this.analysis.industry_packs);
    const industry = index.industries[this.firm.number];
    let quartiles = industry && (await unpack(packs.get(industry)));
    const own = Boolean(quartiles?.[this.record.period[0]]);
    if (!own) quartiles = await unpack(packs.get(""));
    return { own, name: own ? industry : "all firms", at: (name, row) => quartiles[this.record.period[row]]?.[name] ?? [] };
  }

  comparison(name, peers) {
    const [lower, median, upper, count] = peers.at(name, 0);
    const value = this.value(name, 0);
    const style = this.style(name);
    const open = () => openPanel(this.firm, this.time(0), `${this.title(name)} in ${peers.name}: ${style(median)}`,
      paragraph(count ? `The median of ${count} firms. The middle half runs from ${style(lower)} to ${style(upper)}.`
                      : "Fewer than five firms have this figure for the period."),
      paragraph(element("code", {}, `${name} = ${this.about(name).formula}`)));
    const place = !isNumber(value) || !count ? "" : value > upper ? "highest quarter" : value < lower ? "lowest quarter" : "middle half";
    return [opener(style(median), open), place];
  }

  chart(name, peers) {
    const rows = this.periods;
    const quartile = (k) => rows.map((row) => peers.at(name, row)[k]);
    return timeChart(this.title(name), this.about(name).formula, this.about(name).percent ? "%" : "Times", rows.map(this.time),
      [{ name: "Firm", values: this.record.figures[name] }, { name: "Median", values: quartile(1), plain: true }],
      { name: "Middle half", lower: quartile(0), upper: quartile(2) });
  }

  async sections() {
    const peers = await this.peers();
    const times = this.periods.map((row) => this.time(row) || "Value");
    const values = (name) => this.periods.map((row) => this.cell(name, row));
    const beside = ([latest, ...earlier], ...notes) => [latest, ...notes, ...earlier];
    const { shown, items } = this.analysis;
    const scores = shown.filter((name) => this.about(name).kind === "score");
    const ratios = shown.filter((name) => !scores.includes(name));
    const charted = this.periods.length < 2 ? [] : ratios.filter((name) => "percent" in this.about(name)).slice(0, 6);
    const direction = (name) => small(this.about(name).higher_is_riskier ? "Higher is riskier" : "Lower is riskier");
    const zone = (name) => this.value(`${name}_zone`, 0) ?? "";
    const lines = statementNames.map((statement, k) => [statement, items.filter((name) => this.about(name).statement === k)]);
    return [
      ratios.length > 0 && [`Ratios against ${peers.own ? `its industry, ${peers.name}` : peers.name}`,
        element("div", { className: "multiples" }, charted.map((name) => this.chart(name, peers))),
        grid("", ["Ratio", ...beside(times, "Median", "Firm is in the")],
          ratios.map((name) => [this.title(name), ...beside(values(name), ...this.comparison(name, peers))]))],
      scores.length > 0 && ["Classic scores", grid("", ["Score", ...beside(times, "Zone", "Median")],
        scores.map((name) => [[this.title(name), direction(name)], ...beside(values(name), zone(name), this.comparison(name, peers)[0])]))],
      items.length > 0 && ["Statement lines", paragraph(small("In the data's own units. Flows cover the twelve months to each period's end.")),
        lines.map(([statement, names]) => names.length > 0 && grid("", [statement, ...times], names.map((name) => [this.title(name), ...values(name)])))],
    ];
  }
}
