// The members' columns and pictures, and the large view. A member is known by its row.

const data = JSON.parse(byId("data").textContent);
const pictures = JSON.parse(byId("pictures").textContent);
const columns = new Map(data.columns.map((column) => [column.name, column]));
const allRows = [...columns.get("MemberId").values.keys()];
const tileOf = new Map(
  pictures.sheets.flatMap((sheet) => sheet.rows.map((row, place) => [row, { sheet, place }])),
);
const WHOLE = { left: 0, width: 1, height: 1 };

function textOf(column, row) {
  const value = column.values[row];
  return String(column.texts?.[row] ?? column.names?.[value] ?? value ?? "");
}

function captionOf(row) {
  const tile = tileOf.get(row);
  return tile?.sheet.captions[tile.place] ?? `#${textOf(columns.get("MemberId"), row)}`;
}

// part: of the tile, in shares of it and from its lower left corner.
function layer({ sheet, place }, kind, className, part) {
  const [tileWidth, tileHeight, pitch] = pictures[kind];
  const [width, height] = [part.width * tileWidth, part.height * tileHeight].map(Math.round);
  const canvas = element("canvas", { width, height, className });
  const stretch = part === WHOLE ? sheet.aspects[place] / pictures.sheets[0].aspects[0] : 1;
  canvas.style.width = `${100 * Math.min(stretch, 1)}%`;
  canvas.style.height = `${100 / Math.max(stretch, 1)}%`;
  const corner = [-Math.round(part.left * tileWidth), height - tileHeight - place * pitch];
  loaded(sheet[kind]).then((image) => canvas.getContext("2d").drawImage(image, ...corner));
  return canvas;
}

// The field alone, if there is one, and then the arcs over it.
function framesOf(tile, part = WHOLE) {
  const frame = (...layers) => element("span", { className: "frame" }, ...layers);
  const arcs = layer(tile, "arcs", "arcs", part);
  if (!tile.sheet.field) return [frame(arcs)];
  const [field, under] = ["field", "under"].map((name) => layer(tile, "field", name, part));
  return [frame(field), frame(under, arcs)];
}

function axisOf([name, low, high], className) {
  const texts = [low, `${name} →`, high].map((text) => element("span", {}, text));
  return element("span", { className: `axis ${className}` }, ...texts);
}

// One view of a volume, with its title and its axes.
function sideOf(tile, view) {
  const side = element("figure", {}, element("figcaption", {}, view.title));
  for (const frame of framesOf(tile, view)) side.append(axisOf(view.up, "up"), frame);
  side.append(axisOf(view.across, "across"));
  side.style.setProperty("--aspect", (tile.sheet.aspects[tile.place] * view.width) / view.height);
  side.style.flexGrow = 100 * view.width;
  return side;
}

function showPictures(row) {
  const tile = tileOf.get(row);
  const views = tile?.sheet.views?.[tile.sheet.viewsOf[tile.place]];
  if (views) byId("views").replaceChildren(...views.map((view) => sideOf(tile, view)));
  else if (tile) byId("views").replaceChildren(...framesOf(tile));
  // Hidden frames keep their room, or the page would jump.
  byId("views").dataset.note = tile ? "" : row === undefined ? "No member" : "No picture in this file";
  [byId("low").textContent, byId("high").textContent] = tile?.sheet.ends?.[tile.place] ?? ["", ""];
}

// Without a row, it shows that a series has no member at this time.
function showMember(row) {
  const caption = row === undefined ? "This series has no member at this time" : captionOf(row);
  byId("caption").textContent = byId("caption").title = caption;
  showPictures(row);
  const value = (column) => pair(column.label, row === undefined ? "" : textOf(column, row));
  byId("values").replaceChildren(...data.columns.map(value));
}
