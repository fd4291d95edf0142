// One cell of the grid: its title or tabs, its canvas and captions, and what the pointer does there.

class PanelView {
  constructor(player, parent) {
    this.player = player;
    this.root = element("section", "db-panel", parent);
    const head = element("header", "", this.root);
    this.title = element("h3", "", head);
    this.tabs = element("div", "db-tabs", head);
    const about = element("button", "db-tool", head, { textContent: "?", ariaLabel: "Explain this figure", title: "Explain this figure" });
    element("button", "db-tool", head, { innerHTML: icon("save"), ariaLabel: "Save as image", title: "Save as image", onclick: () => this.save() });
    this.enlarger = element("button", "db-tool", head, { onclick: () => player.enlarge(player.large === this ? null : this) });
    const stage = element("div", "db-stage", this.root);
    this.canvas = element("canvas", "", stage, { role: "img" });
    this.help = element("p", "db-help", stage, { hidden: true });
    this.tip = element("div", "db-tip", stage, { hidden: true, role: "status" });
    this.captions = element("div", "db-captions", this.root);
    about.onclick = this.help.onclick = () => { about.ariaExpanded = !(this.help.hidden = !this.help.hidden); };
    this.chosen = 0;
    // A caption that has wrapped keeps its room, so that the axes hold still from round to round.
    new ResizeObserver(([{ contentRect }]) => {
      this.captions.style.minHeight = contentRect.width === this.captionsWidth ? `${contentRect.height}px` : "";
      this.captionsWidth = contentRect.width;
    }).observe(this.captions);
    new ResizeObserver(([{ contentRect }]) => { this.size = contentRect; this.draw(); }).observe(stage);
    Object.assign(this.canvas, {
      onpointerdown: (event) => this.press(event),
      onpointermove: (event) => this.move(event),
      onpointerup: () => this.release(),
      onpointercancel: () => this.release(),
      onpointerleave: () => this.aim(null),
      onblur: () => this.aim(null),
      onkeydown: (event) => this.key(event),
    });
  }

  // Where this cell comes in a list of panels' keys; after them all if it is not among them.
  rank(keys) {
    return [...keys, this.panels[0].key].findIndex((key) => this.panels.some((panel) => panel.key === key));
  }

  choose(keys) {
    const lit = this.panels.findIndex((panel) => keys.includes(panel.key));
    if (lit >= 0) this.chosen = lit;
    this.root.classList.toggle("db-spotlight", lit >= 0 && this.rank(keys) === 0);
  }

  layOut(look, isLarge, columns, order) {
    this.look = isLarge ? { ...look, em: 1.4 * look.em } : look;
    Object.assign(this.root.style, {
      order, fontSize: `${this.look.em}px`, gridRow: isLarge ? "span 2" : "",
      gridColumn: `span ${Math.min(isLarge ? 2 : this.panels[0].span, columns)}`,
    });
    const label = isLarge ? "Shrink this figure" : "Enlarge this figure";
    if (this.enlarger.title !== label) Object.assign(this.enlarger, { innerHTML: icon(isLarge ? "shrink" : "enlarge"), ariaLabel: label, title: label });
  }

  setPanels(panels) {
    this.panels = panels;
    const names = panels.map((panel) => panel.tab).join();
    if (names === this.names) return;
    this.names = names;
    this.tabs.replaceChildren();
    panels.forEach((panel, k) => panel.tab && element("button", "", this.tabs, {
      textContent: panel.tab, onclick: () => { this.chosen = k; this.draw(); },
    }));
  }

  draw() {
    const { player, canvas } = this;
    const own = this.panels[Math.min(this.chosen, this.panels.length - 1)], inspected = player.inspected(own.key);
    const panel = (this.panel = inspected ?? own), frame = inspected ? 0 : player.frame;
    if (this.root.dataset.panel !== panel.key) this.captions.style.minHeight = "";
    this.root.dataset.panel = panel.key;
    this.root.classList.toggle("db-lit", !!at(panel.lit, frame));
    setText(this.title, (canvas.ariaLabel = words(panel.title, frame)));
    this.title.hidden = !!panel.tab;
    [...this.tabs.children].forEach((tab, k) => { tab.ariaPressed = this.panels[k] === own; });
    setText(this.help, panel.help);
    while (this.captions.children.length > panel.captions.length) this.captions.lastChild.remove();
    panel.captions.forEach((caption, k) => write(this.captions.children[k] ?? element("div", "", this.captions), caption, frame));
    for (const line of this.captions.children) line.dataset.prompt = player.send && !line.nextSibling ? ` ${panel.prompt}` : "";
    const pickable = panel.marks.some((mark) => mark.hypothesis && mark.tip);
    canvas.tabIndex = pickable ? 0 : -1;
    canvas.className = panel.gesture && player.send ? "db-touchable" : pickable ? "db-pickable" : "";
    if (!this.size?.width || !this.look) return;

    const { width, height } = this.size, ratio = devicePixelRatio, g = canvas.getContext("2d"), { em, font, colors } = this.look;
    if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
      Object.assign(canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) });
    }
    g.setTransform(ratio, 0, 0, ratio, 0, 0);
    g.clearRect(0, 0, width, height);
    Object.assign(g, { font: `${em}px ${font}`, textBaseline: "middle", lineJoin: "round" });
    const c = (this.chart = { g, width, em, font, colors, frame, panel: this, assets: player.scene.assets, focus: player.focus, isLive: !!player.send, targets: [], later: [], written: [] });
    const isMarked = (axis) => axis && (axis.label || axis.ticks?.length !== 0);
    const box = { left: isMarked(panel.y) ? 4.1 * em : 2, right: width - (panel.y2 ? 4.1 * em : 6), top: drawLegend(c, panel.marks) };
    box.bottom = height - (!isMarked(panel.x) ? 2 : panel.x.label ? 2.6 * em : 1.5 * em);
    if (panel.square) {
      const [across, up] = [panel.x, panel.y].map((axis) => (axis ? axis.range[1] - axis.range[0] : 1));
      const unit = Math.min((box.right - box.left) / across, (box.bottom - box.top) / up), spare = box.right - box.left - unit * across;
      Object.assign(box, { left: box.left + spare / 2, right: box.right - spare / 2, bottom: box.top + unit * up });
    }
    c.box = Object.assign(box, { width: box.right - box.left, height: box.bottom - box.top });
    if (box.width < 2 || box.height < 2) return;
    const view = { frame, playing: player.playing };
    c.x = makeScale(panel.x, view, box.left, box.right);
    c.y = makeScale(panel.y, view, box.bottom, box.top);
    c.y2 = makeScale(panel.y2, view, box.bottom, box.top);
    drawAxes(c);
    g.save();
    g.beginPath();
    g.rect(box.left - 1, box.top - 1, box.width + 2, box.height + 2);
    g.clip();
    for (const mark of panel.marks) {
      const get = (name) => at(mark[name], frame);
      if ("show" in mark && !get("show")) continue;
      g.save();
      g.fillStyle = g.strokeStyle = colors[item(get("color"), 0)] ?? colors.text;
      g.globalAlpha = get("opacity") ?? 1;
      MARKS[mark.kind](c, mark, get, mark.right ? c.y2 : c.y);
      g.restore();
    }
    this.drawPointer(c);
    for (const draw of c.later) draw();
    g.restore();
  }

  drawPointer({ g, box, colors, targets, frame }) {
    g.fillStyle = g.strokeStyle = colors.accent;
    if (this.drag?.kind === "stroke") for (const [x, y] of this.drag.path) g.fillRect(this.chart.x(x) - 2, this.chart.y(y) - 2, 4, 4);
    const target = this.aimed && targets.find(({ mark, i }) => mark === this.aimed.mark && i === this.aimed.i);
    this.tip.hidden = !target;
    if (!target) return;
    g.globalAlpha = 0.18;
    if (target.y === undefined) g.fillRect(target.x - target.reach, box.top, 2 * target.reach, box.height);
    g.globalAlpha = 1;
    setText(this.tip, words(target.mark.tip, frame, target.i));
    this.tip.classList.toggle("db-left", target.x > box.left + box.width / 2);
  }

  aim(target) {
    if (target?.mark === this.aimed?.mark && target?.i === this.aimed?.i) return;
    this.aimed = target;
    this.player.focusOn(this.aimedHypothesis());
  }

  aimedHypothesis() {
    return this.aimed?.mark.hypothesis ? item(at(this.aimed.mark.hypothesis, this.chart.frame), this.aimed.i) ?? null : null;
  }

  place({ offsetX, offsetY }) {
    const { x, y, box } = this.chart, within = (v, low, high) => Math.max(low, Math.min(high, v));
    return [x.invert(within(offsetX, box.left, box.right)), y.invert(within(offsetY, box.top, box.bottom))];
  }

  press(event) {
    if (this.panel.gesture && this.player.send) {
      this.canvas.setPointerCapture(event.pointerId);
      this.drag = { ...this.panel.gesture, start: this.place(event), path: [] };
    }
    this.move(event);
    if (this.aimedHypothesis() !== null) this.player.inspect(this.aimedHypothesis());
  }

  move(event) {
    if (!this.chart?.x) return;
    if (!this.drag) {
      const distance = ({ x, y }) => Math.hypot(x - event.offsetX, (y ?? event.offsetY) - event.offsetY);
      return this.aim(this.chart.targets.filter((t) => distance(t) <= t.reach).sort((a, b) => distance(a) - distance(b))[0] ?? null);
    }
    const { kind, settings, start, path } = this.drag, here = this.place(event);
    if (kind === "stroke") { path.push(here); return this.draw(); }
    const values = kind === "point" ? here : [Math.min(start[0], here[0]), Math.max(start[0], here[0])];
    this.player.change(Object.fromEntries(settings.map((name, k) => [name, +values[k].toPrecision(3)])), true);
  }

  release() {
    if (this.drag?.kind === "stroke") this.player.request({ events: [{ stroke: this.drag.path }] });
    this.drag = null;
  }

  key(event) {
    const { targets } = this.chart, move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const now = targets.findIndex(({ mark, i }) => mark === this.aimed?.mark && i === this.aimed.i);
    if (move) { event.preventDefault(); this.aim(targets.at((Math.max(now, move < 0 ? 0 : -1) + move) % targets.length)); }
    if (event.key === "Enter" && this.aimedHypothesis() !== null) this.player.inspect(this.aimedHypothesis());
  }

  save() {
    const { canvas } = this, { em, font, colors } = this.look, pad = em * devicePixelRatio;
    const image = Object.assign(document.createElement("canvas"), { width: canvas.width + 2 * pad, height: canvas.height + 4 * pad });
    const g = image.getContext("2d"), round = this.player.scene.last_frame === null ? "" : `, round ${this.player.frame}`;
    g.fillStyle = colors.paper;
    g.fillRect(0, 0, image.width, image.height);
    g.drawImage(canvas, pad, 3 * pad);
    Object.assign(g, { fillStyle: colors.text, font: `600 ${1.15 * pad}px ${font}` });
    g.fillText(this.title.textContent + round, pad, 2 * pad, canvas.width);
    Object.assign(document.createElement("a"), { href: image.toDataURL(), download: `${this.panel.key}.png` }).click();
  }
}
