// Tracks on their fields, one series at a time, with a history and a table beside them.

const MAIN_COUNTS = [10, 30, 100, 300, 1000];
const USUAL_MAIN = 30;
const NUMBERED = 10;
const ROOMY = 600; // A chart of fewer pixels across has smaller dots and fewer numbers.
const FAINT_PENALTY = 3; // A main path wins over a faint one by so many pixels.

const explorers = [];

class TrackExplorer {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.tracks = new TrackData(JSON.parse(this.find("script").textContent));
    this.isWhole = true;
  }

  named(name) {
    return this.find(`[name=${name}]`);
  }

  async start() {
    const { tracks, find } = this;
    this.chart = new Chart(await embedded(tracks.chart, find(".paths")), find(".tools"), ["Move"]);
    this.player = new Player(find(".player"), () => this.showWhole(false));
    const course = await embedded(tracks.history, find(".course"));
    const onStep = (step) => this.choose(this.chosen, step);
    this.history = new FeatureHistory(find(".history"), course, tracks, onStep, this.choose.bind(this));
    this.table = new SortedTable(find("table"), this.named("more"), (item) => {
      this.choose(item.feature ?? item, item.step);
      find(".stage").scrollIntoView({ block: "nearest" });
    });

    for (const series of tracks.series) this.named("series").add(new Option(series.name));
    this.named("series").hidden = tracks.series.length < 2;
    this.named("series").onchange = () => this.openSeries();
    const kinds = new Set(tracks.features.map((feature) => feature.kind));
    for (const kind in tracks.inks) find(`[data-kind=${kind}]`).hidden = !kinds.has(kind);
    this.named("kind").hidden = kinds.size < 2;
    this.named("kind").onchange = () => this.gather();
    this.named("main").onchange = () => this.emphasize(Number(this.named("main").value));
    this.named("whole").onclick = () => this.showWhole(!this.isWhole);
    for (const name of ["features", "events"]) this.named(name).onclick = () => this.list(name);
    this.chart.on("tap", (pointer) => this.choose(this.nearest(pointer)));
    this.chart.onMove(() => this.placeBackdrop());
    onEscape(() => this.choose());
    this.openSeries();
  }

  // What is shown

  // Another run opens at the same time and zoom, so that the two can be compared.
  openSeries() {
    const time = this.series?.times[this.player.step] ?? -Infinity;
    this.number = this.named("series").selectedIndex;
    this.series = this.tracks.series[this.number];
    const film = this.tracks.films[this.number];
    this.frames = film?.frames ?? [];
    this.find(".keys").querySelectorAll("b").forEach((end, k) => (end.textContent = film?.ends[k] ?? ""));
    this.player.load(this.series.moments);
    this.player.mark(Math.max(this.series.times.findLastIndex((other) => other <= time), 0));
    this.named("whole").hidden = this.named("events").hidden = this.series.times.length < 2;
    const box = this.frames[0]?.box ?? this.tracks.box;
    if (String(box) !== String(this.chart.box)) this.chart.fit(box);
    this.gather();
  }

  gather() {
    const kind = this.named("kind").value;
    this.features = this.tracks.features.filter((f) => f.series === this.number && (!kind || f.kind === kind));
    const total = this.features.length;
    const options = MAIN_COUNTS.filter((count) => count < total).map((count) => {
      return new Option(`Strongest ${counted(count)} of ${counted(total)}`, count);
    });
    this.named("main").replaceChildren(...options, new Option(`All ${counted(total)}`, Infinity));
    this.chosen = undefined;
    this.history.show();
    this.emphasize(this.mainCount ?? USUAL_MAIN);
  }

  emphasize(count) {
    this.mainCount = count;
    this.named("main").value = count < this.features.length ? count : Infinity;
    this.main = new Set(this.features.slice(0, count));
    this.list(this.named("events").hidden ? "features" : (this.listed ?? "features"));
    this.showWhole(this.isWhole);
  }

  list(name) {
    this.listed = name;
    for (const tab of ["features", "events"]) this.named(tab).ariaPressed = tab === name;
    const { tracks, main, series } = this;
    if (name === "events") {
      const columns = tracks.eventColumns(series.moments);
      this.table.fill(columns, tracks.events.filter((event) => main.has(event.feature)), columns[0], 1);
    } else {
      const columns = tracks.featureColumns(series.moments);
      this.table.fill(columns, main, columns.find((column) => column.name === "Strength"), -1);
    }
  }

  showWhole(isWhole) {
    this.named("whole").ariaPressed = this.isWhole = isWhole;
    this.draw();
  }

  // Without a step, the time moves only if the feature is not alive, and then to its middle.
  choose(feature, step) {
    const { tracks, player } = this;
    this.chosen = feature;
    if (feature && tracks.rowAt(feature, step ?? player.step) === undefined) {
      step ??= tracks.step[(feature.first + feature.last) >> 1];
    }
    if (step !== undefined) player.mark(step);
    const row = feature && (tracks.rowAt(feature, player.step) ?? feature.last);
    if (feature) this.chart.reveal([tracks.x[row], tracks.y[row]]);
    this.history.show(feature);
    this.table.highlight((item) => (item.feature ?? item) === this.chosen);
    this.draw();
  }

  // The last point of a feature that is drawn, if any is.
  endOf(feature) {
    return this.isWhole || feature === this.chosen ? feature.last : this.tracks.rowAt(feature, this.player.step);
  }

  nearest(pointer) {
    let [best, least] = [undefined, REACH];
    for (const feature of this.features.filter((one) => this.endOf(one) !== undefined)) {
      const pixels = this.tracks.distanceTo(feature, this.endOf(feature), pointer) / this.chart.scale;
      const score = pixels + (this.main.has(feature) ? 0 : FAINT_PENALTY);
      if (score < least) [best, least] = [feature, score];
    }
    return best;
  }

  // Drawing

  draw() {
    const { tracks, main } = this;
    const step = this.player.step;
    const drawn = this.features.filter((feature) => this.endOf(feature) !== undefined);
    const chosen = this.chosen ? [this.chosen] : [];
    const strong = drawn.filter((feature) => main.has(feature));
    this.drawLines("faint", drawn.filter((feature) => !main.has(feature)));
    this.drawLines("main", strong);
    this.drawLines("chosen", chosen);
    const now = (feature) => tracks.rowAt(feature, step);
    const room = Math.min(Math.max(this.chart.size[0] / ROOMY, 0.5), 1);
    const size = (feature) => (feature === this.chosen ? 13 : room * (main.has(feature) ? 9 : 5));
    this.drawMarks("dots", [...drawn, ...chosen].filter((one) => now(one) !== undefined), now, { size });
    const ended = [...(this.isWhole ? strong : []), ...chosen].filter((one) => tracks.headingOf(one) !== undefined);
    const angle = (feature) => tracks.headingOf(feature) - Math.PI / 2;
    this.drawMarks("arrows", ended, (feature) => feature.last, { angle });
    const beside = (feature) => (this.isWhole ? feature.last : (now(feature) ?? feature.last));
    const text = (feature) => String(feature.number);
    this.drawMarks("numbers", [...new Set([...strong.slice(0, NUMBERED * room ** 2), ...chosen])], beside, { text });
    this.history.mark(step);
    this.drawBackdrop(step);
  }

  drawLines(name, features) {
    const lines = { xs: [], ys: [], colour: [] };
    for (const feature of features) {
      for (const [xs, ys] of this.tracks.piecesOf(feature, this.endOf(feature))) {
        lines.xs.push(xs);
        lines.ys.push(ys);
        lines.colour.push(this.tracks.inks[feature.kind]);
      }
    }
    this.chart.part(name).data = lines;
  }

  drawMarks(name, features, rowOf, more) {
    const { x, y, inks } = this.tracks;
    const columns = { x: (f) => x[rowOf(f)], y: (f) => y[rowOf(f)], colour: (f) => inks[f.kind], ...more };
    const filled = Object.entries(columns).map(([column, value]) => [column, features.map(value)]);
    this.chart.part(name).data = Object.fromEntries(filled);
  }

  async drawBackdrop(step) {
    const gap = (frame) => Math.abs(frame.step - step);
    const frame = (this.frame = this.frames.reduce((a, b) => (gap(b) < gap(a) ? b : a), this.frames[0]));
    const canvas = this.find(".backdrop");
    const stale = frame?.step === step ? "" : frame && `The field is that of ${this.series.moments[frame.step]}.`;
    this.find(".stale").textContent = stale ?? "This file has no picture of these fields.";
    canvas.hidden = !frame;
    const image = frame && (await loaded(frame.url));
    if (!frame || frame !== this.frame) return;
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d").drawImage(image, 0, 0);
    this.placeBackdrop();
  }

  // The field lies under the chart, whose frame is transparent.
  placeBackdrop() {
    if (!this.frame) return;
    const [[west, east], [south, north]] = this.frame.box;
    const [left, top] = this.chart.pixelOf([west, north]);
    const [width, height] = [east - west, north - south].map((side) => side / this.chart.scale);
    const pixels = Object.entries({ left, top, width, height }).map(([name, value]) => [name, `${value}px`]);
    Object.assign(this.find(".backdrop").style, Object.fromEntries(pixels));
  }
}

async function startTracks() {
  for (const root of document.querySelectorAll(".tracks")) {
    explorers.push(new TrackExplorer(root));
    await explorers.at(-1).start();
  }
}
