// The host of a published site: a reply is a file, and the link is the address's fragment.

import { HostFailure } from "./exchange.js";
import { LadderHost } from "./ladder.js";
import { Player } from "./player.js";
import { PrintView } from "./print.js";

const ADDRESS_MS = 350; // Safari allows about three writes a second
const NOT_FETCHED = "That picture could not be fetched. Check your connection, and try again.";

// As a script, because a page that was opened from a disk may fetch nothing else.
function loadReply(folder, key) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: `${folder}/${key}.js` });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.reply) resolve(script.reply);
      else reject(new HostFailure(NOT_FETCHED));
    };
    document.head.append(script);
  });
}

class Site extends LadderHost {
  // The first ladder is the list of lessons.
  constructor(parent, { ladders, seeds, folder }) {
    const byPlace = new Map(ladders.map((ladder) => [new URLSearchParams(ladder.place).toString(), ladder]));
    const ladderFor = (given) => {
      const place = (names) => new URLSearchParams(names.map((name) => [name, given.get(name) ?? 1])).toString();
      const step = ["lesson", "lesson_step"];
      const seeded = given.has("lesson_seed") && byPlace.get(place([...step, "lesson_seed"]));
      return seeded || byPlace.get(place(step)) || ladders[0];
    };
    super(ladderFor, (key) => loadReply(folder, key));
    Object.assign(this, { seeds, linkPrefix: "#" });
    this.player = new Player(parent, this);
    parent.player = this.player;
    const open = () => {
      clearTimeout(this.writing);
      this.place = null;
      this.player.open("", location.hash.slice(1));
    };
    addEventListener("hashchange", open);
    open();
  }

  arrive() {
    scrollTo(0, 0);
  }

  print(card) {
    return new PrintView(this, "", card, this.seeds);
  }

  // Another lesson is a new entry in the history. A step, a drag or a playback is not.
  follow({ reply, link, opening }) {
    if (!reply || opening) return;
    const write = (how) => history[how](null, "", `#${link}`);
    const { place, title } = reply.card;
    clearTimeout(this.writing);
    if (place === this.place) this.writing = setTimeout(() => write("replaceState"), ADDRESS_MS);
    else write(this.place !== null && title !== this.title ? "pushState" : "replaceState");
    Object.assign(this, { place, title });
    document.title = title || "deepboost";
  }
}

export const playSite = (parent, contents) => new Site(parent, contents);
