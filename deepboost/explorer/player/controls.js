// The sliders and switches above the picture, and the transport bar.

const ICONS = {
  first: "M4 3h2v14H4zM16 3v14L7 10z", previous: "M13.5 3.5l1.4 1.4L9.8 10l5.1 5.1-1.4 1.4L7 10z",
  play: "M5 2.5v15L18 10z", pause: "M4.5 3h4v14h-4zM11.5 3h4v14h-4z",
  next: "M6.5 3.5L5.1 4.9l5.1 5.1-5.1 5.1 1.4 1.4L13 10z", last: "M14 3h2v14h-2zM4 3v14l9-7z",
  enlarge: "M11 3h6v6h-2V6.4l-3.3 3.3-1.4-1.4L13.6 5H11zM9 17H3v-6h2v2.6l3.3-3.3 1.4 1.4L6.4 15H9z",
  shrink: "M10.5 3.5h2v2.6l3.3-3.3 1.4 1.4-3.3 3.3h2.6v2h-6zM9.5 16.5h-2v-2.6l-3.3 3.3-1.4-1.4 3.3-3.3H3.5v-2h6z",
  save: "M9 3h2v7l2.6-2.6L15 8.8l-5 5-5-5 1.4-1.4L9 10zM4 15h12v2H4z",
};
const icon = (name) => `<svg viewBox="0 0 20 20" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;

function addSlider(row, control, change) {
  const { name, label, stops } = control;
  element("span", "db-symbol", row, { textContent: control.symbol });
  const slider = element("input", "", row, { type: "range", min: 0, max: stops.length - 1, ariaLabel: label });
  const box = element("input", "db-value", row, { type: "text", inputMode: "decimal", ariaLabel: `${label}: exact value` });
  element("span", "db-meaning", row, { textContent: control.meaning });
  const touch = () => { box.value = slider.ariaValueText = stops[slider.value]; change({ [name]: stops[slider.value] }); };
  slider.oninput = touch;
  slider.onclick = () => row.classList.contains("db-idle") && touch();
  box.onchange = () => { change({ [name]: box.value }); box.edited = false; };
  box.oninput = () => { box.edited = true; };
  return (value) => {
    if (!box.edited) box.value = value;
    slider.ariaValueText = value;
    slider.value = stops.reduce((best, stop, k) => (Math.abs(stop - value) < Math.abs(stops[best] - value) ? k : best), 0);
  };
}

function addSwitch(row, { name, label, symbol, options }, change) {
  const group = element("div", "db-switch", row, { role: "group", ariaLabel: label });
  element("span", "db-meaning", row, { textContent: symbol });
  const update = (value) => options.forEach(([option], k) => { group.children[k].ariaPressed = option === value; });
  for (const [value, title] of options) {
    element("button", "", group, { textContent: title, onclick: () => { update(value); change({ [name]: value }); } });
  }
  return update;
}

class Controls {
  constructor(player, parent) {
    this.player = player;
    this.root = element("div", "db-controls", parent);
  }

  // While a request is on its way the controls are ahead of Python, and keep their places.
  update(controls, settled) {
    const names = JSON.stringify(controls.map(({ name, stops }) => [name, stops?.[0], stops?.length])), rebuilt = names !== this.names;
    if (rebuilt) {
      this.names = names;
      this.root.replaceChildren();
      this.setters = controls.map((control) => {
        const row = element("div", control.stops ? "db-slider" : "db-choice", this.root, { title: control.help });
        row.dataset.setting = control.name;
        return (control.stops ? addSlider : addSwitch)(row, control, (changes) => this.player.change(changes));
      });
    }
    controls.forEach((control, k) => {
      this.root.children[k].classList.toggle("db-idle", control.idle);
      if (settled || rebuilt) this.setters[k](control.value);
    });
  }
}

class Transport {
  constructor(player, parent) {
    this.player = player;
    this.root = element("div", "db-transport", parent);
    const button = (name, label, onclick) => element("button", "", this.root, { innerHTML: icon(name), ariaLabel: label, title: label, onclick });
    button("first", "First round", () => player.seek(0));
    button("previous", "Previous round", () => player.seek(player.frame - 1));
    this.toggle = button("play", "Play", () => player.setPlaying(!player.playing));
    this.toggle.className = "db-play";
    button("next", "Next round", () => player.seek(player.frame + 1));
    button("last", "Last round", () => player.seek(player.scene.last_frame));
    this.scrubber = element("input", "", this.root, { type: "range", min: 0, ariaLabel: "Round", oninput: () => player.seek(+this.scrubber.value) });
    this.count = element("span", "db-count", this.root);
    this.speed = element("select", "", this.root, { ariaLabel: "Speed", onchange: () => player.change({ speed: this.speed.value }) });
  }

  update({ speed, speeds }, settled) {
    if (!this.speed.length) for (const value of speeds) element("option", "", this.speed, { value, textContent: `${value} a second` });
    if (settled) this.speed.value = speed;
  }

  draw() {
    const { frame, playing, scene } = this.player, label = playing ? "Pause" : "Play";
    this.root.hidden = scene.last_frame === null;
    Object.assign(this.scrubber, { max: scene.last_frame ?? 0, value: frame });
    setText(this.count, `round ${frame} of ${scene.last_frame}`);
    if (this.toggle.ariaLabel !== label) Object.assign(this.toggle, { innerHTML: icon(label.toLowerCase()), ariaLabel: label, title: label });
  }
}
