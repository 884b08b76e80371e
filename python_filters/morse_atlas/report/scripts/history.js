// One feature's history: a chart of any of its measures against time, and its events.

const RELATIONS = { "merges into": "absorbs", "splits from": "sheds" };

class FeatureHistory {
  // onStep and onFeature are told what the reader chooses in it.
  constructor(root, view, tracks, onStep, onFeature) {
    Object.assign(this, { root, view, tracks, onFeature, plot: view.model, values: new Map() });
    this.menu = root.querySelector("select");
    this.menu.append(...tracks.charted.map(([label], number) => new Option(label, number)));
    this.menu.onchange = () => this.draw();
    this.plot.on_event("tap", ({ x }) => {
      const gap = (row) => Math.abs(this.timeOf(row) - x);
      if (this.feature) onStep(tracks.step[this.rows.reduce((a, b) => (gap(b) < gap(a) ? b : a))]);
    });
  }

  get series() {
    return this.tracks.series[this.feature.series];
  }

  timeOf(row) {
    return this.series.times[this.tracks.step[row]];
  }

  measure() {
    const number = this.menu.selectedIndex;
    if (!this.values.has(number)) this.values.set(number, decoded(this.tracks.charted[number][1], Float32Array));
    return this.values.get(number);
  }

  show(feature) {
    this.feature = feature;
    this.root.classList.toggle("filled", !!feature);
    const name = feature && `${feature.kind.replace("m", "M")} ${feature.number}`;
    this.root.querySelector("h3").textContent = name ?? "Choose a path or a row";
    this.root.querySelector(".life").replaceChildren(...(feature ? this.life() : []));
    if (feature) this.draw();
  }

  life() {
    const { feature, tracks } = this;
    const line = (step, words, number) => {
      const other = tracks.numbered.get(number);
      const link = other && element("button", { className: "link", onclick: () => this.onFeature(other, step) }, number);
      const when = element("time", {}, this.series.moments[step]);
      return element("li", { step }, when, words, link ?? (number >= 0 ? ` ${number}` : ""));
    };
    const own = tracks.events.filter((event) => event.feature === feature);
    const hosted = tracks.events.filter((event) => event.other === feature.number);
    const lines = [
      ...own.map((event) => line(event.step, event.event, event.other)),
      ...hosted.map((event) => line(event.step, RELATIONS[event.event], event.number)),
    ];
    const [first, last] = [tracks.step[feature.first], tracks.step[feature.last]];
    const steps = this.series.moments.length;
    if (steps > 1 && first === 0) lines.unshift(line(first, "is there at the start"));
    if (steps > 1 && last === steps - 1) lines.push(line(last, "is still there at the end"));
    return lines.sort((a, b) => a.step - b.step);
  }

  draw() {
    const rows = (this.rows = this.tracks.rowsOf(this.feature));
    const measure = this.measure();
    const [x, y] = [rows.map((row) => this.timeOf(row)), rows.map((row) => measure[row])];
    partOf(this.plot, "course").data = { x, y };
    this.plot.x_range.setv(rangeAround(x, 0.2));
    this.plot.y_range.setv(rangeAround(y, 0.1));
    const ends = [rows[0], rows.at(-1)].map((row) => [this.timeOf(row), this.series.moments[this.tracks.step[row]]]);
    const [axis] = this.plot.below;
    axis.ticker.ticks = [...new Map(ends).keys()];
    axis.major_label_overrides = new Map(ends.map(([time, name]) => [time, name.replace(/[T ](?=\d\d:)/, "\n")]));
  }

  mark(step) {
    const row = this.feature && this.tracks.rowAt(this.feature, step);
    partOf(this.plot, "now").data = { x: row === undefined ? [] : [this.timeOf(row)] };
  }
}

function rangeAround(values, margin) {
  const known = values.filter(Number.isFinite).sort((a, b) => a - b);
  const [low, high] = [known[0] ?? 0, known.at(-1) ?? 0];
  const room = margin * (high - low || Math.abs(low) || 1);
  return { start: low - room, end: high + room };
}
