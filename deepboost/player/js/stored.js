// The host of an exported file: every reply is in the file.

import { unpack } from "./channels.js";
import { Player } from "./player.js";

export async function playStored(parent, encoded) {
  const packed = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const unzipped = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
  const { opening: values, replies } = unpack(new Uint8Array(await unzipped.arrayBuffer()));
  const host = {
    isLive: false,
    async answer({ moves }) {
      for (const { changes } of moves) Object.assign(values, changes);
      return replies.find(([own]) => Object.keys(own).every((name) => own[name] === values[name]))[1];
    },
  };
  parent.player = new Player(parent, host);
  for (const name of Object.keys(parent.player.own)) parent.player.own[name] = values[name];
  parent.player.open("", "");
}
