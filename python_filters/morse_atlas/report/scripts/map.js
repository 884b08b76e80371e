// The map, and the one pick that it shares with the gallery.

const NO_PICTURE_PENALTY = 5; // In a crowd, a member with a picture wins by this much.
const GALLERY_SIZE = 24;

const pointOf = []; // Each row's place among the points, which are shuffled.
let chart, points, player, colouredBy;
let picked = []; // The rows that the reader has picked.
let shown; // The row in the large view.
let kept; // The row that the large view returns to when the pointer is on none.
let followed; // The series that the slider plays.

function fillLayer(name, rows, more = {}) {
  const at = (axis) => rows.map((row) => points.data[axis][pointOf[row]]);
  chart.part(name).data = { x: at("x"), y: at("y"), ...more };
}

function paint() {
  const colour = (row) => colourOf(colouredBy, row);
  const base = picked.length ? (row) => paler(colour(row)) : colour;
  points.data = { ...points.data, colour: Array.from(points.data.row, base) };
  fillLayer("picked", picked, { colour: picked.map(colour) });
}

function recolour(name) {
  colouredBy = columns.get(columns.get(name).colouredAs ?? name);
  showLegend(colouredBy, pick);
  paint();
}

// One member

function show(row) {
  if (row === shown) return;
  shown = row;
  fillLayer("shown", row === undefined ? [] : [row]);
  showMember(row);
}

function hold(row) {
  show((kept = row));
  byId("like-this").disabled = row === undefined;
  for (const button of byId("gallery").children) button.classList.toggle("kept", button.row === row);
}

function keep(row) {
  hold(row);
  followed = data.steps?.series[row];
  if (data.steps?.of[row] >= 0) player.mark(data.steps.of[row]);
  fillLayer("now", []);
}

function nearest(pointer) {
  const { x, y, row } = points.data;
  const scale = chart.scale;
  let [best, least] = [undefined, Infinity];
  for (let k = 0; k < row.length; k++) {
    const distance = Math.hypot(x[k] - pointer.x, y[k] - pointer.y) / scale;
    if (distance > REACH) continue;
    const score = distance + (tileOf.has(row[k]) ? 0 : NO_PICTURE_PENALTY);
    if (score < least) [best, least] = [row[k], score];
  }
  return best;
}

function tap(pointer) {
  const row = nearest(pointer);
  if (row === undefined) startOver();
  else keep(row);
}

// Several members

function thumbnail(row) {
  const name = element("span", { className: "name" }, captionOf(row));
  const button = element("button", { row, title: captionOf(row) }, framesOf(tileOf.get(row)).pop(), name);
  button.classList.toggle("kept", row === kept);
  button.onclick = () => keep(row);
  button.onmouseenter = () => show(row);
  button.onmouseleave = () => show(kept);
  return button;
}

// Show an even spread of the rows that have pictures, and return those.
function fillGallery(heading, rows, most = GALLERY_SIZE) {
  const pictured = rows.filter((row) => tileOf.has(row));
  const count = Math.min(most, pictured.length);
  const spread = Array.from({ length: count }, (_, k) => pictured[Math.floor((k * pictured.length) / count)]);
  const part = count < rows.length ? `${count} of ` : "";
  byId("picked").textContent = `${heading}: ${part}${counted(rows.length)}`;
  byId("gallery").replaceChildren(...spread.map(thumbnail));
  byId("more").hidden = count === pictured.length;
  byId("more").onclick = () => fillGallery(heading, rows, 2 * most);
  return spread;
}

function pick(heading, rows, marked = rows) {
  picked = marked;
  byId("like-these").disabled = !picked.length;
  paint();
  keep(fillGallery(heading, rows)[0] ?? rows[0]);
}

function pickSimilar(name, sources) {
  const [rows, isExact] = similarTo(sources);
  if (rows.length) pick(`${isExact ? "Most" : "Roughly the most"} like ${name}`, rows);
  else byId("picked").textContent = `This file knows no neighbours of ${name}`;
}

function startOver() {
  const [, heading, rows] = data.picks[0];
  pick(heading, rows, []);
}

function lassoed() {
  const rows = Array.from(points.selected.indices, (point) => points.data.row[point]);
  if (rows.length) pick("Picked members", rows.sort((a, b) => a - b));
  else startOver();
  if (IS_TOUCHED) chart.use();
}

// The large view plays one series as a film. The gallery shows this time, unless it shows a pick.
function goTo(step) {
  const { of, series, names } = data.steps;
  const rows = allRows.filter((row) => of[row] === step);
  if (!picked.length && data.steps.hasSeveral) fillGallery(names[step], rows);
  hold(rows.find((row) => series[row] === followed));
  fillLayer("now", rows);
}

async function startMap() {
  chart = new Chart(await embedded(data.chart, byId("map")), byId("tools"), ["Pick", "Move"]);
  chart.fit(data.box);
  points = chart.part("points");
  points.data.row.forEach((row, point) => (pointOf[row] = point));

  const menu = byId("colour-by");
  const names = data.columns.filter((c) => c.varies || c.name === data.colourBy).map((c) => c.name);
  menu.append(...names.map((name) => new Option(name, name, false, name === data.colourBy)));
  menu.onchange = () => recolour(menu.value);
  data.picks.forEach(([name, heading, rows], number) => {
    const onclick = number ? () => pick(heading, rows) : startOver;
    byId("like-this").before(element("button", { name, onclick }, name));
  });
  byId("like-this").onclick = () => pickSimilar(`#${textOf(columns.get("MemberId"), kept)}`, [kept]);
  byId("like-these").onclick = () => pickSimilar(`the ${counted(picked.length)} picked`, picked);
  byId("like-this").hidden = byId("like-these").hidden = !data.neighbours;
  if (data.steps) {
    player = new Player(byId("time"), goTo);
    player.load(data.steps.names);
  }
  recolour(data.colourBy);
  startOver();
  chart.on("mousemove", (pointer) => show(nearest(pointer) ?? kept));
  chart.on("mouseleave", () => show(kept));
  chart.on("tap", tap);
  chart.on("selectiongeometry", lassoed);
  onEscape(startOver);
}
