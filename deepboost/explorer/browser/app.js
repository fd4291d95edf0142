// The app round the player: the address, the menu, the server, and the part of a page that Streamlit draws.
//
// The address is the truth, and this is its only writer. Streamlit is told of it, and may ask for moves.

import { Player } from "../../player/js/player.js";
import { PrintView } from "../../player/js/print.js";
import { element } from "../../player/js/words.js";
import { Address } from "./address.js";
import { Builder } from "./builder.js";
import { readDraft } from "./draft.js";
import { Server } from "./server.js";
import { TakeAway } from "./take_away.js";

const REPORT_MS = 40;

class App {
  constructor(parent, menu) {
    Object.assign(this, { address: new Address(), isLive: true, ordersDone: new Set(), lastOrder: null });
    this.root = element("div", "db-app", parent);
    this.server = new Server(this);
    this.buildMenu(menu);
    this.player = new Player(this.root, this);
    this.root.player = this.player;
    this.takeAway = new TakeAway(this);
    this.builder = new Builder(this);
    const open = () => this.player.open(this.address.page, this.address.query);
    addEventListener("popstate", open);
    this.countConnections(parent.closest("[data-testid=stApp]"));
    open();
  }

  // Streamlit may reconnect to a new session without running the page, whose widgets would then be dead.
  // The count is in the report, so that it is always asked to.
  countConnections(streamlit) {
    this.connections = 0;
    const onChange = () => {
      this.connections += streamlit.dataset.testConnectionState === "CONNECTED";
      this.report();
    };
    new MutationObserver(onChange).observe(streamlit, { attributeFilter: ["data-test-connection-state"] });
  }

  buildMenu(menu) {
    const header = element("header", "db-header", this.root);
    element("b", "", header, { textContent: "deepboost" });
    this.menu = element("nav", "", header, { ariaLabel: "Pages" });
    this.links = Object.entries(menu).map(([page, title]) => this.addLink(this.menu, title, { page }));
    this.welcome = element("span", "db-welcome", header, { textContent: "Watch boosting learn. New to it? " });
    this.start = this.addLink(this.welcome, "Start here →", { page: "lessons", action: "start" });
    this.adder = element("button", "db-button", header, { textContent: "Add this view as a step", hidden: true });
    this.adder.onclick = () => this.builder.addView();
    const onclick = () => this.takeAway.open();
    this.taker = element("button", "db-button", header, {
      textContent: "Take away",
      title: "A link to this view, and downloads",
      onclick,
    });
  }

  addLink(parent, textContent, move) {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab, by the link's own address
      event.preventDefault();
      this.player.move(move);
    };
    return Object.assign(element("a", "", parent, { textContent, onclick, href: `./${move.page}` }), {
      page: move.page,
    });
  }

  get scroller() {
    return this.root.closest("[data-testid=stMain]");
  }

  answer(request) {
    return this.server.reply(request);
  }
  room(top) {
    return innerHeight - top - (this.scroller?.scrollTop ?? 0);
  }
  arrive() {
    this.scroller?.scrollTo(0, 0);
  }

  print(card) {
    return new PrintView(this, "lessons", card);
  }
  write() {
    this.isWriting = true;
    this.builder.open();
  }

  follow({ page, link, query, reply }) {
    if (!reply) return;
    this.address.write(page, link, () => this.showMenu());
    if (query !== this.shownQuery || page !== this.shownPage) this.showMenu();
    clearTimeout(this.reporting);
    this.reporting = setTimeout(() => this.report(), REPORT_MS);
  }

  showMenu() {
    const { page, link, query } = this.player;
    Object.assign(this, { shownQuery: query, shownPage: page });
    const hidden = (new URLSearchParams(query).get("hide") ?? "").split(",");
    this.menu.hidden = hidden.includes("pages");
    this.taker.hidden = hidden.includes("take_away");
    // Until a lesson is begun, this button is only in Take away.
    this.adder.hidden = this.taker.hidden || page === "lessons" || !(this.isWriting || readDraft().steps.length);
    this.welcome.hidden = this.menu.hidden || page !== "" || !this.adder.hidden;
    for (const anchor of this.links)
      Object.assign(anchor, { href: `./${anchor.page}?${link}`, ariaCurrent: anchor.page === page ? "page" : null });
    this.start.href = "./lessons?lesson=~first";
  }

  // Streamlit has just drawn: `seen` is the report that it drew from, and `orders` are the moves that it asks for.
  hear(parent, { seen, orders }, tell) {
    if (this.root.parentElement !== parent) parent.append(this.root);
    Object.assign(this, { seen, tell });
    for (const { id, move } of orders.filter((order) => !this.ordersDone.has(order.id))) {
      this.ordersDone.add(id);
      this.player.move(move);
      this.player.exchange.settled().then(() => {
        this.lastOrder = id;
        this.report();
      });
    }
    this.report();
  }

  // Nothing is reported on a page that the player draws alone, so a drag there costs Streamlit nothing.
  report() {
    const { page, query, reply, theme, isNarrow, exchange } = this.player;
    if (!reply || !this.tell) return;
    const { viewer } = this.server;
    const told = {
      page,
      query,
      viewer,
      theme,
      isNarrow,
      caption: reply.caption,
      table: reply.host.table,
      connections: this.connections,
      done: this.lastOrder,
    };
    const report = reply.host.has_body ? JSON.stringify(told) : "";
    this.root.classList.toggle("db-body-behind", report !== this.seen);
    if (report === this.seen || exchange.isBusy) return;
    // A report that gets no answer, as while Streamlit reconnects, is sent again.
    if (report !== this.told || performance.now() - this.toldAt > 1500) {
      Object.assign(this, { told: report, toldAt: performance.now() });
      this.tell({ report, nonce: Math.random() });
    }
    clearTimeout(this.reporting);
    this.reporting = setTimeout(() => this.report(), 1600);
  }
}

export default function mount({ parentElement, data, setStateValue }) {
  window.deepboost ??= new App(parentElement, data.menu);
  window.deepboost.hear(parentElement, data, (value) => setStateValue("address", value));
}
