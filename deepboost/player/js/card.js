// The words beside the picture (see prose.py), and the buttons that turn them.
//
// A host may have `print(card)` and `write()`, and `linkPrefix` if its links' queries do not follow a "?".

import { ControlList } from "./controls.js";
import { element, setText, write } from "./words.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const LEAST_WIDTH_BESIDE = 900; // in a narrower player the words go above the picture

export class CardView {
  constructor(player, parent) {
    Object.assign(this, { player, card: null, slots: [], shape: null });
    this.root = element("aside", "db-card", parent, { hidden: true, ariaLabel: "Lesson" });
    this.head = element("header", "", this.root);
    this.title = element("span", "", this.head);
    this.count = element("span", "db-place", this.head);
    this.dots = element("div", "db-dots", this.root);
    this.words = element("div", "db-words", this.root, { ariaLive: "polite" });
    const foot = element("footer", "", this.root);
    this.buttons = new ControlList(player, element("div", "db-turn", foot));
    const { host } = player;
    const print = () => host.print(this.card);
    this.printer = element("button", "db-button db-printer", foot, { textContent: "Print", onclick: print });
    this.writer = element("button", "db-button", foot, { onclick: () => host.write() });
  }

  // Whether a reply's card starts afresh, with no help, scroll or open answer left from before.
  isNew(card, moves) {
    return card?.place !== this.card?.place || moves.some(({ action }) => action === "go_to");
  }

  reset() {
    this.shape = null;
  }

  show(card) {
    const { host, root } = this.player;
    this.card = card;
    this.root.hidden = !card;
    root.classList.toggle("db-told", !!card);
    this.buttons.update(card?.buttons ?? [], {}, true);
    this.printer.hidden = !host.print || !card?.parts.length;
    this.writer.hidden = !host.write || !card?.writing;
    setText(this.writer, card?.writing ?? "");
    // Another run brings other numbers in the same words, and an answer that is open stays so.
    const texts = [];
    const shape = JSON.stringify([card?.place, card?.words], (_, part) => {
      if (part?.is !== "Slot") return part;
      texts.push(part.text);
      return null;
    });
    this.texts = texts;
    if (shape === this.shape) return;
    Object.assign(this, { shape, slots: [] });
    this.words.replaceChildren(...(card?.words ?? []).map((part) => this.build(part)));
    this.words.scrollTop = 0;
    if (card) this.showPlace(card);
  }

  showPlace({ title, parts, place }) {
    const now = parts.indexOf(place);
    this.head.hidden = !title;
    setText(this.title, title);
    setText(this.count, now < 0 ? "" : `${now + 1} of ${parts.length}`);
    this.dots.replaceChildren();
    parts.forEach((query, k) => {
      const title = `Step ${k + 1}`;
      const onclick = () => this.goTo(query);
      element("button", k <= now ? "db-done" : "", this.dots, { title, ariaLabel: title, onclick });
    });
  }

  goTo(query) {
    this.player.move({ action: "go_to", argument: query });
  }

  build(part, isMaths = false) {
    if (typeof part === "string") return part;
    const inMaths = isMaths || part.tag === "math";
    const tag = { Slot: "span", Link: "a" }[part.is] ?? part.tag;
    const node = inMaths ? document.createElementNS(MATHML, tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(part.attributes ?? {})) node.setAttribute(name, value);
    node.append(...(part.children ?? []).map((child) => this.build(child, inMaths)));
    if (part.is === "Slot") this.slots.push(Object.assign(node, { className: "db-slot" }));
    if (tag === "details") node.ontoggle = () => node.open && node.scrollIntoView({ block: "nearest" });
    if (part.is === "Link") {
      node.href = (this.player.host.linkPrefix ?? "?") + part.query;
      node.onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab, by the link's own address
        event.preventDefault();
        this.goTo(part.query);
      };
    }
    return node;
  }

  layOut() {
    const { root, scene } = this.player;
    const isBeside = this.card?.words.length > 0 && scene.panels.length > 0 && root.clientWidth >= LEAST_WIDTH_BESIDE;
    root.classList.toggle("db-beside", isBeside);
  }

  draw(now) {
    this.words.ariaLive = this.player.clock.isPlaying ? "off" : "polite";
    this.slots.forEach((node, k) => {
      write(node, this.texts[k], now);
    });
  }
}
