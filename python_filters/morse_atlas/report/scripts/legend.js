// The colours of the members, and their legend.

const FIRST_KEYS = 12;
const PALENESS = 0.78;
const palerColours = new Map();

function colourOf(column, row) {
  const value = column.values[row];
  if (value === null) return data.noValue;
  if (column.names) return column.colours[value % column.colours.length];
  const [low, high] = column.ends;
  const share = Math.min(Math.max((value - low) / (high - low), 0), 1);
  return column.colours[Math.round(share * (column.colours.length - 1))];
}

// Mixed with white. Transparent points would add up to their full colour in a crowd.
function paler(colour) {
  if (!palerColours.has(colour)) {
    const parts = colour.match(/\w\w/g).map((part) => parseInt(part, 16));
    palerColours.set(colour, `rgb(${parts.map((part) => Math.round(part + PALENESS * (255 - part)))})`);
  }
  return palerColours.get(colour);
}

function dot(colour) {
  const made = element("i");
  made.style.background = colour;
  return made;
}

function key(column, value, name, colour, onPick) {
  const rows = () => allRows.filter((row) => column.values[row] === value);
  const onclick = () => onPick(`${column.name} ${name}`, rows());
  return element("button", { onclick, title: "Pick these members" }, dot(colour), name);
}

function categoryKeys(column, onPick, most) {
  const keys = column.names.slice(0, most).map((name, code) => {
    return key(column, code, name || "(none)", column.colours[code % column.colours.length], onPick);
  });
  const link = (text, count) => {
    return element("button", { className: "link", onclick: () => showLegend(column, onPick, count) }, text);
  };
  const more = column.names.length - keys.length;
  if (more) keys.push(link(`and ${counted(more)} more`, 40 * most));
  if (most > FIRST_KEYS) keys.push(link("fewer", FIRST_KEYS));
  return keys;
}

function scaleKeys(column, onPick) {
  const scale = element("div", { className: "scale" });
  scale.style.background = `linear-gradient(to right, ${column.colours})`;
  for (const [share, text] of column.ticks) {
    scale.appendChild(element("span", {}, text)).style.setProperty("--at", `${100 * share}%`);
  }
  const hasGaps = column.values.includes(null);
  return hasGaps ? [scale, key(column, null, "no value", data.noValue, onPick)] : [scale];
}

function showLegend(column, onPick, most = FIRST_KEYS) {
  const keys = column.names ? categoryKeys(column, onPick, most) : scaleKeys(column, onPick);
  if (data.behind) keys.push(element("span", { className: "key" }, dot(data.behind), "the earlier map"));
  byId("legend").replaceChildren(element("span", { className: "title" }, column.title), ...keys);
}
