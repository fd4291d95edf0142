// A lesson on paper: a player out of sight opens each step in turn, and its figures are drawn again as SVG.

import { Player } from "./player.js";
import { element, setText } from "./words.js";

const SHEET_WIDTH = 980; // that figures are drawn for; the paper shrinks them

export class PrintView {
  // `seeds` are those that the host can answer for; a host with a Python takes any.
  constructor(host, page, card, seeds) {
    Object.assign(this, { page, card, sheets: [], turn: 0, tabTitle: document.title });
    this.root = element("div", "db-print", document.body, { role: "dialog", ariaLabel: "Print view", tabIndex: -1 });
    this.buildBar(seeds);
    this.paper = element("div", "", this.root);
    const workshop = element("div", "db-workshop", this.root, { inert: true });
    const answer = (request) => host.answer(request);
    this.player = new Player(workshop, { answer, isLive: false, sharesPage: true, room: () => 600 });
    for (const [name, color] of Object.entries(FROM_PYTHON.themes.light))
      this.root.style.setProperty(`--db-${name}`, color);
    this.root.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
    this.onBack = () => this.close();
    addEventListener("popstate", this.onBack);
    document.body.classList.add("db-printing");
    document.title = card.title; // it names the PDF
    this.root.focus();
    this.make();
  }

  buildBar(seeds) {
    const bar = element("header", "", this.root);
    element("button", "db-button", bar, { textContent: "Back to the lesson", onclick: () => this.close() });
    const tick = element("label", "", bar);
    this.answers = element("input", "", tick, { type: "checkbox", onchange: () => this.show() });
    tick.append(" With answers");
    const label = element("label", "", bar, { textContent: "Seed ", hidden: seeds?.length === 0 });
    const onchange = () => this.make();
    if (seeds) {
      this.seed = element("select", "", label, { onchange });
      for (const value of ["", ...seeds])
        element("option", "", this.seed, { value, textContent: `${value}` || "the lesson's" });
    } else {
      const limits = { min: 0, max: 999999, placeholder: "the lesson's" };
      this.seed = element("input", "", label, { type: "number", ...limits, onchange });
    }
    this.printer = element("button", "db-button", bar, { textContent: "Print", onclick: () => window.print() });
    this.status = element("span", "", bar, { role: "status" });
  }

  close() {
    this.turn++;
    this.player.close();
    this.root.remove();
    removeEventListener("popstate", this.onBack);
    document.body.classList.remove("db-printing");
    document.title = this.tabTitle;
  }

  async make() {
    const { player, card, seed } = this;
    if (!seed.reportValidity()) return;
    const turn = ++this.turn;
    const chosen = seed.value && `&lesson_seed=${seed.value}`;
    this.sheets = [];
    this.printer.disabled = this.root.ariaBusy = true;
    for (const [k, query] of card.parts.entries()) {
      this.show();
      setText(this.status, `Drawing step ${k + 1} of ${card.parts.length}…`);
      player.open(this.page, query + chosen);
      await player.exchange.settled();
      // A study arrives a little at a time.
      while (player.reply?.again && turn === this.turn) await new Promise((resolve) => setTimeout(resolve, 100));
      if (turn !== this.turn) return;
      if (player.opening) return setText(this.status, `Step ${k + 1} could not be drawn.`);
      this.sheets.push(this.sheet());
    }
    this.show();
    setText(this.status, "");
    this.printer.disabled = this.root.ariaBusy = false;
  }

  // The step that the player is on.
  sheet() {
    const { card, grid, sentence } = this.player;
    const sheet = document.createElement("article");
    sheet.append(card.words.cloneNode(true));
    if (!grid.views.length) element("p", "", sheet, { textContent: sentence.textContent }); // it says why
    const figure = element("figure", "", sheet);
    const squat = grid.views.filter((view) => !view.root.matches(".db-strip"));
    for (const view of grid.views) {
      const isStrip = !squat.includes(view);
      const share = isStrip || (squat.length % 2 && view === squat[0]) ? 1 : 0.5;
      const size = { width: share * SHEET_WIDTH, height: isStrip ? 110 : share === 1 ? 400 : 310 };
      const svg = new DOMParser().parseFromString(view.asSvg(size, ""), "image/svg+xml").documentElement;
      figure.appendChild(svg).style.width = `${100 * share}%`;
    }
    element("figcaption", "", figure, { textContent: grid.views[0]?.source ?? "" });
    return sheet;
  }

  show() {
    this.paper.replaceChildren();
    element("h1", "", this.paper, { textContent: this.card.title });
    this.paper.append(...this.sheets.map((sheet) => sheet.cloneNode(true)));
    for (const answer of this.paper.querySelectorAll("details")) {
      if (this.answers.checked) answer.open = true;
      else answer.replaceWith(element("div", "db-room-to-write", this.paper));
    }
  }
}
