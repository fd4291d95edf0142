// Keeps the round and the playing state, draws each frame, and passes the user's changes to Python.

const REPORT_DELAY = 250, RETRY_DELAY = 20000, LEAST_ROW_HEIGHT = 225;

class Player {
  constructor(parent) {
    this.root = element("div", "db-player", parent);
    this.root.dataset.testid = "player";
    this.controls = new Controls(this, this.root);
    this.fixed = element("div", "db-fixed", this.root);
    this.transport = new Transport(this, this.root);
    this.sentence = element("p", "db-sentence", this.root);
    this.grid = element("div", "db-grid", this.root);
    this.note = element("div", "db-note", this.root, { role: "alert" });
    Object.assign(this, { views: [], playing: false, focus: null, wanted: 0, queued: null, inFlight: null, repaints: 0 });
    const listeners = new AbortController();
    const listen = (type, handle) => addEventListener(type, (event) => (this.root.isConnected ? handle(event) : listeners.abort()), { signal: listeners.signal });
    listen("keydown", (event) => this.key(event));
    listen("resize", () => this.scene && this.layOut());
    new ResizeObserver(() => this.scene && requestAnimationFrame(() => this.layOut())).observe(this.root);
    // After a click, space should play, not press that button again.
    listen("click", (event) => event.detail && event.target.closest(":is(.db-player, [data-testid=stButton]) button")?.blur());
  }

  get frame() { return Math.min(this.wanted, this.scene.last_frame ?? 0); }

  // `send` is null in an exported file, where there is no Python to ask.
  receive(bytes, send) {
    const [json, rest] = splitHeader(bytes), message = JSON.parse(json);
    Object.assign(this, { send, message });
    if (message.answers === this.inFlight) this.inFlight = null;
    if (message.scene_bytes && message.scene !== this.sceneId) {
      Object.assign(this, { scene: unpack(rest.subarray(0, message.scene_bytes)), sceneId: message.scene, focus: null });
      this.root.dataset.repaints = ++this.repaints;
    }
    if (message.scene !== this.sceneId) return this.request({});
    this.overlay = rest.length > message.scene_bytes ? unpack(rest.subarray(message.scene_bytes)) : null;
    if (message.seek !== this.seekId) {
      Object.assign(this, { seekId: message.seek, wanted: message.round });
      this.playing = false;
    }
    const settled = !this.inFlight && !this.queued;
    this.controls.update(message.controls, settled);
    this.transport.update(message, settled);
    setText(this.fixed, message.fixed);
    setText(this.note, message.note);
    this.flush();

    const cells = [];
    for (const panel of this.scene.panels) {
      if (panel.tab && cells.at(-1)?.[0].tab) cells.at(-1).push(panel); else cells.push([panel]);
    }
    while (this.views.length > cells.length) this.views.pop().root.remove();
    cells.forEach((panels, k) => (this.views[k] ??= new PanelView(this, this.grid)).setPanels(panels));
    const { spotlight } = message;
    if (String(spotlight) !== this.spotlight) {
      this.spotlight = String(spotlight);
      for (const view of this.views) view.choose(spotlight);
      this.large = spotlight.length ? this.views.find((view) => view.rank(spotlight) === 0) : null;
    }
    this.layOut();
  }

  enlarge(view) {
    this.large = view;
    this.layOut();
    view?.root.scrollIntoView({ block: "nearest" });
  }

  layOut() {
    if (!this.root.isConnected) return; // leaving a page resizes its player one last time
    const { root, grid, scene } = this, style = getComputedStyle(root.parentElement);
    const dark = +style.color.match(/\d+/g)[1] > 128, colors = this.message.themes[dark ? "dark" : "light"];
    for (const name of ["text", "muted", "grid", "band", "paper", "accent", "test"]) root.style.setProperty(`--db-${name}`, colors[name]);
    root.style.colorScheme = dark ? "dark" : "light";
    const columns = Math.max(1, Math.min(scene.columns, Math.floor(root.clientWidth / scene.least_width)));
    const isNarrow = columns < scene.columns, hasLarge = this.views.includes(this.large);
    // An enlarged figure takes two rows, which fill the window; what does not fit beside it goes below.
    const rows = hasLarge && !isNarrow ? 2 : Math.ceil(this.views.reduce((sum, view) => sum + view.panels[0].span, 0) / columns);
    const em = Math.max(12, Math.min(20, root.clientWidth / Math.max(columns, 2) / 27, innerHeight / 58));
    const keys = hasLarge && this.spotlight ? this.message.spotlight : isNarrow ? scene.narrow_order : [];
    for (const view of this.views) {
      const isLarge = view === this.large;
      view.layOut({ em, colors, font: style.fontFamily }, isLarge, columns, isLarge ? -1 : view.rank(keys));
    }
    root.style.fontSize = `${em}px`;
    grid.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
    this.transport.draw();
    const scrolled = root.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
    const room = (innerHeight - grid.getBoundingClientRect().top - scrolled - 10 - 8 * (rows - 1)) / rows;
    grid.style.gridAutoRows = `${Math.floor(isNarrow ? Math.max(room, 310) : Math.max(room, LEAST_ROW_HEIGHT))}px`;
    this.draw();
  }

  draw() {
    this.root.dataset.round = this.frame;
    this.sentence.ariaLive = this.playing ? "off" : "polite";
    write(this.sentence, this.overlay && this.inspecting ? this.overlay.sentence : this.scene.sentence, this.frame);
    this.transport.draw();
    for (const view of this.views) view.draw();
  }

  get inspecting() { return !this.playing && this.message.inspected?.[0] === this.frame; }

  inspected(key) { return this.inspecting ? this.overlay?.panels.find((panel) => panel.key === key) : undefined; }

  inspect(hypothesis) {
    const again = this.inspecting && this.message.inspected[1] === hypothesis;
    this.setPlaying(false);
    this.request({ inspect: again ? null : [this.frame, hypothesis] });
  }

  focusOn(hypothesis) {
    this.focus = hypothesis;
    this.root.dataset.focus = hypothesis ?? "";
    this.draw();
  }

  seek(frame) {
    this.wanted = Math.max(0, Math.min(frame, this.scene.last_frame));
    this.setPlaying(false);
  }

  setPlaying(playing) {
    this.playing = playing;
    this.focus = null;
    cancelAnimationFrame(this.animation);
    clearTimeout(this.report);
    if (playing) {
      if (this.frame === this.scene.last_frame) this.wanted = 0;
      this.owed = 0;
      this.tick(performance.now());
    } else this.report = setTimeout(() => this.request({}), REPORT_DELAY);
    this.draw();
  }

  tick(before) {
    this.animation = requestAnimationFrame((now) => {
      if (!this.playing || !this.root.isConnected) return;
      this.owed += (Math.max(0, now - before) / 1000) * this.transport.speed.value;
      if (this.owed >= 0.9) { // never skip a round; a slow machine plays more slowly
        this.owed = Math.min(this.owed - 1, 0.5);
        if (this.wanted < this.scene.last_frame) { this.wanted++; this.draw(); }
        // A drag may pass through short runs: the end of one of those does not stop the playback.
        else if (!this.inFlight && !this.root.querySelector(".db-slider input:active")) return this.setPlaying(false);
      }
      this.tick(now);
    });
  }

  key(event) {
    if (!this.scene || this.scene.last_frame === null || event.altKey || event.ctrlKey || event.metaKey) return;
    const ours = this.root.contains(event.target), within = (selector) => event.target.closest?.(selector);
    if (within("select, textarea, input:not([type=range]), [role=dialog]") || (!ours && within("input, [role=slider], [role=radiogroup], [role=tablist], [role=grid]"))) return;
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === " " && !within("button, summary")) this.setPlaying(!this.playing);
    else if (move && !within("input")) this.seek(this.frame + move);
    else return;
    event.preventDefault();
  }

  // A value from the pointer is brought into its setting's range; a typed one that is outside gets a note.
  change(changes, pointed = false) { this.request(pointed ? { pointed: changes } : { changes }); }

  request({ changes, pointed, events = [], ...rest }) {
    if (!this.send) return;
    const queued = this.queued ?? { events: [] };
    this.queued = { ...queued, ...rest, changes: { ...queued.changes, ...changes }, pointed: { ...queued.pointed, ...pointed }, events: [...queued.events, ...events] };
    this.flush();
  }

  // One request at a time: whatever changes meanwhile goes with the next, so a drag never builds a queue.
  flush() {
    if (this.queued && !this.inFlight && this.root.isConnected) {
      const id = (this.inFlight = `${Date.now()}-${Math.random()}`);
      this.send({ ...this.queued, id, round: this.wanted, seek: this.seekId, have: this.sceneId });
      this.queued = null;
      clearTimeout(this.retry);
      this.retry = setTimeout(() => { if (this.inFlight === id) { this.inFlight = null; this.flush(); } }, RETRY_DELAY);
    }
    this.root.ariaBusy = !!this.inFlight;
  }
}
