// What the page does. Bokeh draws the map, and calls hover, tap, lassoed and startOver.
// A member is known by its row in the columns. Users' text only ever goes into textContent.
"use strict";

const REACH = 14; // From the pointer to a member, in pixels.
const NO_PICTURE_PENALTY = 5; // In a crowd, a member with a picture wins by this much.
const GALLERY_SIZE = 24;
const STEP_MILLISECONDS = 160;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const pictures = JSON.parse(byId("pictures").textContent);
const columns = new Map(data.columns.map((column) => [column.name, column]));
const tileOf = new Map(
  pictures.sheets.flatMap((sheet) => sheet.rows.map((row, place) => [row, { sheet, place }])),
);
const allRows = [...columns.get("MemberId").values.keys()];
const pointOf = []; // Each row's place among the points, which are shuffled.
const images = new Map();
let plot, points, shown, kept, player;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function textOf(column, row) {
  const value = column.values[row];
  return String(column.names ? column.names[value] : (value ?? ""));
}

function captionOf(row) {
  const tile = tileOf.get(row);
  return tile?.sheet.captions[tile.place] ?? `#${textOf(columns.get("MemberId"), row)}`;
}

// Pictures

function loaded(url) {
  if (!images.has(url)) {
    const image = element("img", { src: url });
    images.set(url, new Promise((resolve) => (image.onload = () => resolve(image))));
  }
  return images.get(url);
}

function layer({ sheet, place }, kind, className) {
  const [width, height, pitch] = pictures[kind];
  const canvas = element("canvas", { width, height, className });
  const stretch = sheet.aspects[place] / pictures.sheets[0].aspects[0];
  canvas.style.width = `${100 * Math.min(stretch, 1)}%`;
  canvas.style.height = `${100 / Math.max(stretch, 1)}%`;
  loaded(sheet[kind]).then((image) => canvas.getContext("2d").drawImage(image, 0, -place * pitch));
  return canvas;
}

// The field alone, if there is one, and then the arcs over it.
function framesOf(row) {
  const frame = (...layers) => element("span", { className: "frame" }, ...layers);
  const tile = tileOf.get(row);
  if (!tile) {
    const blank = () => element("span", { className: "frame blank" }, "No picture in this file");
    return pictures.sheets[0].field ? [blank(), blank()] : [blank()];
  }
  const arcs = layer(tile, "arcs", "arcs");
  if (!tile.sheet.field) return [frame(arcs)];
  return [frame(layer(tile, "field", "field")), frame(layer(tile, "field", "under"), arcs)];
}

// One member

function ring(name, rows) {
  const at = (axis) => rows.map((row) => points.data[axis][pointOf[row]]);
  plot.document.get_model_by_name(name).data = { x: at("x"), y: at("y") };
}

function show(row) {
  if (row === shown) return;
  shown = row;
  ring("shown", [row]);
  byId("caption").textContent = byId("caption").title = captionOf(row);
  byId("views").replaceChildren(...framesOf(row));
  const tile = tileOf.get(row);
  [byId("low").textContent, byId("high").textContent] = tile?.sheet.ends?.[tile.place] ?? ["", ""];
  const pair = (column) =>
    element("div", {}, element("dt", {}, column.name), element("dd", {}, textOf(column, row)));
  byId("values").replaceChildren(...data.columns.map(pair));
}

// The member that the page returns to when the pointer is on none.
function keep(row) {
  show((kept = row));
  for (const button of byId("gallery").children) button.classList.toggle("kept", button.row === row);
  if (data.steps?.of[row] >= 0) {
    byId("slider").value = data.steps.of[row];
    byId("now").textContent = data.steps.names[data.steps.of[row]];
  }
  ring("now", []);
}

function nearest(pointer) {
  const { x, y, row } = points.data;
  const scale = plot.inner_width / (plot.x_range.end - plot.x_range.start);
  const rise = plot.inner_height / (plot.y_range.end - plot.y_range.start);
  let [best, least] = [undefined, Infinity];
  for (let k = 0; k < row.length; k++) {
    const distance = Math.hypot(scale * (x[k] - pointer.x), rise * (y[k] - pointer.y));
    if (distance > REACH) continue;
    const score = distance + (tileOf.has(row[k]) ? 0 : NO_PICTURE_PENALTY);
    if (score < least) [best, least] = [row[k], score];
  }
  return best;
}

function hover(pointer) {
  if (points) show((pointer && nearest(pointer)) ?? kept);
}

function tap(pointer) {
  const row = nearest(pointer);
  if (row === undefined) startOver();
  else keep(row);
}

// Several members

function thumbnail(row) {
  const name = element("span", { className: "name" }, captionOf(row));
  const button = element("button", { row, title: captionOf(row) }, framesOf(row).pop(), name);
  button.classList.toggle("kept", row === kept);
  button.onclick = () => keep(row);
  button.onmouseenter = () => show(row);
  button.onmouseleave = () => show(kept);
  return button;
}

// An even spread of the rows that have pictures. Returns those that it shows.
function fillGallery(heading, rows, most = GALLERY_SIZE) {
  const pictured = rows.filter((row) => tileOf.has(row));
  const count = Math.min(most, pictured.length);
  const spread = Array.from({ length: count }, (_, k) => pictured[Math.floor((k * pictured.length) / count)]);
  const part = count < rows.length ? `${count} of ` : "";
  byId("picked").textContent = `${heading}: ${part}${rows.length.toLocaleString("en")}`;
  byId("gallery").replaceChildren(...spread.map(thumbnail));
  byId("more").hidden = count === pictured.length;
  byId("more").onclick = () => fillGallery(heading, rows, 2 * most);
  return spread;
}

function pick(heading, rows) {
  points.selected.indices = rows.map((row) => pointOf[row]);
  keep(fillGallery(heading, rows)[0] ?? rows[0]);
}

function lassoed() {
  const rows = Array.from(points.selected.indices, (point) => points.data.row[point]);
  if (rows.length) pick("Picked members", rows.sort((a, b) => a - b));
  else startOver();
}

function startOver() {
  const [, heading, rows] = data.picks[0];
  pick(heading, rows);
  points.selected.indices = [];
}

// Colours

function colourOf(column, row) {
  const value = column.values[row];
  if (value === null) return data.noValue;
  if (column.names) return column.colours[value % column.colours.length];
  const [low, high] = column.ends;
  const share = Math.min(Math.max((value - low) / (high - low), 0), 1);
  return column.colours[Math.round(share * (column.colours.length - 1))];
}

function categoryKeys(column) {
  const keys = column.names.slice(0, data.mostCategories).map((name, code) => {
    const dot = element("i");
    dot.style.background = column.colours[code % column.colours.length];
    const rows = () => allRows.filter((row) => column.values[row] === code);
    const onclick = () => pick(`${column.name} ${name}`, rows());
    return element("button", { onclick, title: "Pick these members" }, dot, name || "(none)");
  });
  const more = column.names.length - keys.length;
  return more ? [...keys, `and ${more.toLocaleString("en")} more`] : keys;
}

function scaleKeys(column) {
  const scale = element("div", { className: "scale" });
  scale.style.background = `linear-gradient(to right, ${column.colours})`;
  for (const [share, text] of column.ticks) {
    scale.appendChild(element("span", {}, text)).style.left = `${100 * share}%`;
  }
  return [scale];
}

function recolour(name) {
  const column = columns.get(columns.get(name).colouredAs ?? name);
  const colour = Array.from(points.data.row, (row) => colourOf(column, row));
  points.data = { ...points.data, colour };
  const keys = column.names ? categoryKeys(column) : scaleKeys(column);
  byId("legend").replaceChildren(element("span", { className: "title" }, column.title), ...keys);
}

// Time

// The large view stays with its series, so that the slider plays that one as a film.
function goTo(step) {
  const { of, series, names } = data.steps;
  const rows = allRows.filter((row) => of[row] === step);
  const [first] = rows.length > 1 ? fillGallery(names[step], rows) : [];
  keep(rows.find((row) => series[row] === series[kept]) ?? first ?? rows[0]);
  ring("now", rows);
}

function playOrPause() {
  const next = () => goTo((byId("slider").valueAsNumber + 1) % data.steps.names.length);
  player = player ? clearInterval(player) : setInterval(next, STEP_MILLISECONDS);
  byId("play").textContent = player ? "Pause" : "Play";
}

async function start() {
  await Bokeh.embed.embed_item(data.plot, "map");
  plot = Bokeh.documents[0].get_model_by_name("map");
  points = plot.document.get_model_by_name("points");
  points.data.row.forEach((row, point) => (pointOf[row] = point));

  const menu = byId("colour-by");
  const names = data.columns.filter((c) => c.varies || c.name === data.colourBy).map((c) => c.name);
  menu.append(...names.map((name) => new Option(name, name, false, name === data.colourBy)));
  menu.onchange = () => recolour(menu.value);
  for (const [name, heading, rows] of data.picks) {
    const onclick = name === data.picks[0][0] ? startOver : () => pick(heading, rows);
    byId("picks").append(element("button", { onclick }, name));
  }
  if (data.steps) {
    byId("time").hidden = false;
    byId("slider").max = data.steps.names.length - 1;
    byId("slider").oninput = (event) => goTo(event.target.valueAsNumber);
    byId("play").onclick = playOrPause;
  }
  recolour(data.colourBy);
  startOver();
  document.body.dataset.ready = "true";
}

start();
