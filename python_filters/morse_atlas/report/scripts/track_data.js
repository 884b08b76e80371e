// Tracks as the page uses them. A feature's points are the rows from its first to its last.

function rounded(value) {
  if (value === null) return "";
  const notation = value && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e9) ? "scientific" : "standard";
  return value.toLocaleString("en", { maximumSignificantDigits: 4, notation });
}

function recordsOf(table) {
  const names = Object.keys(table);
  return table[names[0]].map((_, row) => Object.fromEntries([["row", row], ...names.map((n) => [n, table[n][row]])]));
}

class TrackData {
  constructor(given) {
    Object.assign(this, given);
    for (const name in given.points) this[name] = decoded(given.points[name], Float32Array);
    this.features = recordsOf(given.features).sort((a, b) => b.strength - a.strength);
    this.numbered = new Map(this.features.map((feature) => [feature.number, feature]));
    this.events = recordsOf(given.events).sort((a, b) => a.step - b.step);
    for (const event of this.events) event.feature = this.numbered.get(event.number);
  }

  rowsOf(feature) {
    return Array.from({ length: feature.last - feature.first + 1 }, (_, k) => feature.first + k);
  }

  // The feature's latest point up to a step, if it is alive then.
  rowAt(feature, step) {
    if (step < this.step[feature.first] || step > this.step[feature.last]) return undefined;
    let row = Math.min(feature.first + step - this.step[feature.first], feature.last);
    while (this.step[row] > step) row--;
    return row;
  }

  // The path up to a point, as pieces of coordinates that end at the seams.
  piecesOf(feature, last) {
    const pieces = [];
    for (let row = feature.first, start = row; row <= last; row++) {
      if (row < last && !this.startsLine[row + 1]) continue;
      pieces.push([this.x, this.y].map((axis) => axis.subarray(start, row + 1)));
      start = row + 1;
    }
    return pieces;
  }

  distanceTo(feature, last, { x, y }) {
    let least = Infinity;
    for (let row = feature.first; row <= last; row++) {
      const from = this.startsLine[row] ? row : row - 1;
      const [dx, dy] = [this.x[row] - this.x[from], this.y[row] - this.y[from]];
      const [px, py] = [x - this.x[from], y - this.y[from]];
      const along = Math.min(Math.max((px * dx + py * dy) / (dx * dx + dy * dy) || 0, 0), 1);
      least = Math.min(least, Math.hypot(px - along * dx, py - along * dy));
    }
    return least;
  }

  // The direction in which a path ends, taken over a few steps since one may be noise.
  headingOf(feature) {
    let row = feature.last;
    while (row > feature.last - 3 && !this.startsLine[row]) row--;
    const [dx, dy] = [this.x[feature.last] - this.x[row], this.y[feature.last] - this.y[row]];
    return dx || dy ? Math.atan2(dy, dx) : undefined;
  }

  featureColumns(moments) {
    const dated = (label, end) => {
      const value = (feature) => this.step[feature[end]];
      return { label, value, text: (feature) => moments[value(feature)] };
    };
    const measures = this.listed.map(([name, label, values]) => {
      const value = (feature) => values[feature.row];
      const text = (feature) => (name === "Lifetime" && feature.isCut ? "≥ " : "") + rounded(value(feature));
      return { name, label, value, text, sign: -1 };
    });
    return [
      { label: "Feature", value: (feature) => feature.number },
      { label: "Kind", value: (feature) => feature.kind },
      ...(moments.length > 1 ? [dated("Birth", "first"), dated("Death", "last")] : []),
      ...measures,
    ];
  }

  eventColumns(moments) {
    const strength = this.featureColumns(moments).find((column) => column.name === "Strength");
    return [
      { label: "When", value: (event) => event.step, text: (event) => moments[event.step] },
      { label: "Feature", value: (event) => event.number },
      { label: "Kind", value: (event) => event.feature.kind },
      { label: "Event", value: (event) => event.event },
      { label: "Other", value: (event) => (event.other < 0 ? null : event.other) },
      { ...strength, value: (event) => strength.value(event.feature), text: (event) => strength.text(event.feature) },
    ];
  }
}
