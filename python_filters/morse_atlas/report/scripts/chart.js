// A Bokeh plot whose two axes have one scale, with buttons to pick, move and zoom.

const REACH = 14; // From the pointer to what it means, in pixels.
const ZOOM_STEP = 1.6;
const SIDES = ["inner_width", "inner_height"];
const IS_TOUCHED = matchMedia("(pointer: coarse)").matches;

const partOf = (plot, name) => plot.document.get_model_by_name(name);

async function embedded(item, room) {
  const [view] = (await Bokeh.embed.embed_item(item, room)).roots;
  // Bokeh would ignore a drag that starts after a pause, and the second of two quick taps.
  const gestures = view.canvas_view.ui_event_bus?.ui_gestures?.constructor ?? {};
  Object.assign(gestures, { press_threshold: 1e9, doubletap_threshold: 0 });
  view.canvas_view.events_el.style.touchAction = "pan-y";
  return view;
}

class Chart {
  // modes: the names of the tools that a drag can use. A mouse starts with the first.
  constructor(view, bar, modes) {
    this.view = view;
    this.plot = view.model;
    this.modes = modes.map((name) => {
      const onclick = () => this.use(IS_TOUCHED && this.mode === name ? undefined : name, true);
      return element("button", { name, onclick, title: `Drag to ${name.toLowerCase()}` }, name);
    });
    const button = (text, name, onclick) => element("button", { name, title: name, onclick }, text);
    bar.append(
      ...this.modes,
      button("+", "Zoom in", () => this.zoom(ZOOM_STEP)),
      button("−", "Zoom out", () => this.zoom(1 / ZOOM_STEP)),
      button("Fit", "Show all", () => this.fit(this.box)),
    );
    this.use(IS_TOUCHED ? undefined : modes[0]);
    for (const side of SIDES) this.plot.properties[side].change.connect(() => this.resized());
  }

  part(name) {
    return partOf(this.plot, name);
  }

  on(event, action) {
    this.plot.on_event(event, action);
  }

  onMove(action) {
    for (const range of [this.plot.x_range, this.plot.y_range]) range.change.connect(() => action());
    for (const side of SIDES) this.plot.properties[side].change.connect(() => action());
  }

  // A finger scrolls the page, unless the reader has asked for a tool.
  use(mode, isAskedFor) {
    this.mode = mode;
    for (const button of this.modes) {
      this.part(button.name).active = button.name === mode;
      button.setAttribute("aria-pressed", button.name === mode);
    }
    this.view.canvas_view.events_el.style.touchAction = mode && isAskedFor ? "none" : "pan-y";
  }

  // The data's units in one pixel.
  get scale() {
    return (this.plot.x_range.end - this.plot.x_range.start) / this.size[0];
  }

  get centre() {
    return [this.plot.x_range, this.plot.y_range].map((range) => (range.start + range.end) / 2);
  }

  get fittingScale() {
    return Math.max(...this.box.map(([low, high], axis) => (high - low) / this.size[axis])) || 1;
  }

  measure() {
    const { width, height } = this.view.frame.bbox;
    this.size = [Math.max(width, 1), Math.max(height, 1)];
  }

  look(centre, scale) {
    [this.plot.x_range, this.plot.y_range].forEach((range, axis) => {
      const half = (scale * this.size[axis]) / 2;
      range.setv({ start: centre[axis] - half, end: centre[axis] + half });
    });
  }

  // box: the lowest and highest value along each axis.
  fit(box) {
    this.box = box;
    this.measure();
    this.look(box.map(([low, high]) => (low + high) / 2), this.fittingScale);
  }

  pixelOf([x, y]) {
    const { left, top } = this.view.frame.bbox;
    return [left + (x - this.plot.x_range.start) / this.scale, top + (this.plot.y_range.end - y) / this.scale];
  }

  // Move to a place if it is out of sight.
  reveal(place) {
    const isOut = (at, axis) => Math.abs(at - this.centre[axis]) > (this.scale * this.size[axis]) / 2;
    if (place.some(isOut)) this.look(place, this.scale);
  }

  zoom(factor) {
    this.look(this.centre, this.scale / factor);
  }

  resized() {
    if (!this.box) return;
    const share = this.scale / this.fittingScale;
    this.measure();
    this.look(this.centre, share * this.fittingScale);
  }
}
