// The host of an exported file: every reply is in the file.

import { LadderHost } from "./ladder.js";
import { Player } from "./player.js";

export function playStored(parent, { ladder, files }) {
  const host = new LadderHost(
    () => ladder,
    async (key) => files[key],
  );
  // The heading names the settings, and some of those are live.
  host.follow = ({ reply }) => reply && parent.querySelector("h1 span").replaceChildren(reply.caption);
  parent.player = new Player(parent, host);
  parent.player.open("", "");
}
