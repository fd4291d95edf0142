// Play, step and scrub; slow motion; and the Mathematics switch.

import { iconButton, setIcon } from "./icons.js";
import { element, setText } from "./words.js";

function addToggle(parent, label, help, onchange) {
  const line = element("label", "db-toggle", parent, { title: help });
  const box = element("input", "", line, { type: "checkbox", role: "switch", onchange: () => onchange(+box.checked) });
  line.append(label);
  return box;
}

export class Transport {
  constructor(player, parent) {
    const { clock } = player;
    this.player = player;
    this.root = element("div", "db-transport", parent);
    iconButton(this.root, "first", "First round", () => clock.seek(0));
    iconButton(this.root, "previous", "Previous round", () => clock.step(-1));
    this.play = iconButton(this.root, "play", "Play", () => clock.setPlaying(!clock.isPlaying));
    this.play.classList.add("db-primary");
    iconButton(this.root, "next", "Next round", () => clock.step(1));
    iconButton(this.root, "last", "Last round", () => clock.seek(clock.last));
    const oninput = () => clock.seek(+this.scrubber.value);
    this.scrubber = element("input", "", this.root, { type: "range", min: 0, ariaLabel: "Round", oninput });
    this.count = element("span", "db-count", this.root);

    const options = element("div", "db-manner", parent);
    const onchange = () => player.setOwn({ speed: this.speed.value });
    this.speed = element("select", "", options, { ariaLabel: "Speed", onchange });
    for (const value of FROM_PYTHON.speeds)
      element("option", "", this.speed, { value, textContent: `${value} a second` });
    this.slow = addToggle(options, "Slow motion", "Take a round apart, stage by stage", (on) => clock.setStage(on));
    this.maths = addToggle(options, "Mathematics", "Symbols, equations and exact numbers", (maths) =>
      player.setOwn({ maths }),
    );
  }

  draw() {
    const { clock, scene, own } = this.player;
    const isStill = scene.last_frame === null;
    this.root.hidden = isStill;
    this.speed.hidden = isStill || clock.isSlow;
    this.speed.value = own.speed;
    this.slow.checked = clock.isSlow;
    this.slow.parentElement.hidden = !clock.stages;
    this.maths.checked = !!own.maths;
    this.maths.parentElement.hidden = !scene.has_maths;
    Object.assign(this.scrubber, { max: clock.last, value: clock.frame });
    setText(this.count, `round ${clock.frame} of ${clock.last}`);
    setIcon(this.play, ...(clock.isPlaying ? ["pause", "Pause"] : ["play", "Play"]));
  }
}

// The names of a round's stages, with the present one lit.
export class StageBar {
  constructor(player, parent) {
    this.player = player;
    this.root = element("div", "db-stages", parent, { role: "group", ariaLabel: "The stages of a round" });
  }

  draw() {
    const { clock, scene } = this.player;
    this.root.hidden = !clock.isSlow;
    scene.stages.forEach(({ name }, k) => {
      const button =
        this.root.children[k] ?? element("button", "", this.root, { onclick: () => clock.setStage(k + 1) });
      setText(button, name);
      button.ariaPressed = clock.stage === k + 1;
    });
  }
}
