// The slider and the Play button of a film.

const STEP_MILLISECONDS = 160;

class Player {
  constructor(bar, onStep) {
    this.bar = bar;
    this.button = element("button", { name: "Play", onclick: () => this.toggle() }, "Play");
    this.slider = element("input", { type: "range", min: 0, value: 0, ariaLabel: "Time step" });
    this.slider.oninput = () => this.goTo(this.step);
    this.label = element("output");
    this.onStep = onStep;
    bar.append(this.button, this.slider, this.label);
  }

  get step() {
    return this.slider.valueAsNumber;
  }

  load(names) {
    this.names = names;
    this.slider.max = names.length - 1;
    this.bar.hidden = names.length < 2;
    // As wide as the longest name, so that the slider keeps its length.
    this.label.style.minWidth = `${names.reduce((most, name) => Math.max(most, name.length), 0)}ch`;
  }

  mark(step) {
    this.slider.value = step;
    this.label.textContent = this.names[step];
  }

  goTo(step) {
    this.mark(step);
    this.onStep(step);
  }

  toggle() {
    const next = () => this.goTo((this.step + 1) % this.names.length);
    this.timer = this.timer ? clearInterval(this.timer) : setInterval(next, STEP_MILLISECONDS);
    this.button.textContent = this.timer ? "Pause" : "Play";
  }
}
