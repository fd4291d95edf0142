// A host with no Python: it answers from ladders of replies that were worked out beforehand (see stored.py).

import { unpack } from "./channels.js";

const KEPT_REPLIES = 80;
const AHEAD_MS = 30; // the picture is drawn first

async function unzipped(encoded) {
  const letters = atob(encoded);
  const bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The nearest rung to what was typed, or undefined.
function rungFor(rungs, typed) {
  if (typeof rungs[0] !== "number") return rungs.find((rung) => rung === typed);
  const gaps = rungs.map((rung) => Math.abs(rung - Number(typed.replace(",", ".").replace("−", "-") || "none")));
  return rungs[gaps.indexOf(Math.min(...gaps))];
}

const keyOf = ({ replies }, values) =>
  replies.find(([needed]) => Object.entries(needed).every(([name, value]) => values[name] === value))[1];

export class LadderHost {
  // `ladderFor(query)` gives the ladder of a place, and `load(key)` a promise of a stored reply.
  constructor(ladderFor, load) {
    Object.assign(this, { ladderFor, load, isLive: false, kept: new Map() });
  }

  fetch(key) {
    const { kept } = this;
    const bytes = kept.get(key) ?? this.load(key).then(unzipped);
    bytes.catch(() => kept.delete(key));
    kept.delete(key);
    kept.set(key, bytes);
    if (kept.size > KEPT_REPLIES) kept.delete(kept.keys().next().value);
    return bytes;
  }

  async answer({ query, moves, have }) {
    const last = moves.findLastIndex(({ action }) => action === "go_to");
    const given = new URLSearchParams(last < 0 ? query : moves[last].argument);
    const ladder = this.ladderFor(given);
    const values = { ...ladder.start };
    for (const [name, rungs] of Object.entries(ladder.rungs))
      values[name] = rungFor(rungs, given.get(name) ?? "") ?? values[name];
    const changes = moves.slice(last + 1).flatMap((move) => Object.entries(move.changes));
    const remarks = this.change(ladder, values, changes);

    const reply = unpack(await this.fetch(keyOf(ladder, values)));
    reply.controls.row = reply.controls.row.filter(({ name }) => ladder.rungs[name].length > 1);
    for (const control of reply.controls.row) fitToRungs(control, ladder.rungs[control.name], values[control.name]);
    const changed = Object.entries(values).filter(([name, value]) => value !== ladder.start[name]);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.fetchAhead(ladder, values, changes.at(-1)?.[0], reply.card), AHEAD_MS);
    return Object.assign(reply, remarks, {
      query: new URLSearchParams([...new URLSearchParams(ladder.place), ...changed]).toString(),
      own: have && last < 0 ? {} : ownSettings(ladder.own, given),
      scene: reply.scene_id === have ? null : reply.scene,
    });
  }

  change({ rungs, implies }, values, changes) {
    const remarks = { complaints: {}, note: "" };
    for (const [name, typed] of changes.filter(([name]) => name in rungs)) {
      const rung = rungFor(rungs[name], typed);
      if (rung === undefined) remarks.complaints[name] = "That is not a number";
      else Object.assign(values, implies[name], { [name]: rung });
      const isMoved = typeof rung === "number" && rung !== +typed.replace(",", ".");
      remarks.note = isMoved ? `These runs were worked out beforehand. The nearest is at ${rung}.` : "";
    }
    return remarks;
  }

  // The next rung of each slider, more of the one in hand, and the next step.
  fetchAhead(ladder, values, moved, card) {
    for (const [name, rungs] of Object.entries(ladder.rungs).filter(([, [first]]) => typeof first === "number")) {
      for (const by of name === moved ? [1, -1, 2, -2, 3, -3] : [1, -1]) {
        const rung = rungs[rungs.indexOf(values[name]) + by];
        if (rung !== undefined) this.fetch(keyOf(ladder, { ...values, ...ladder.implies[name], [name]: rung }));
      }
    }
    const next = card?.buttons.find(({ primary }) => primary);
    const after = next && this.ladderFor(new URLSearchParams(next.move.argument));
    if (after) this.fetch(keyOf(after, after.start));
  }
}

function fitToRungs(control, rungs, value) {
  const isNumber = typeof value === "number";
  const options = isNumber ? rungs : control.options.filter(([option]) => rungs.includes(option));
  Object.assign(control, { value, options, kind: isNumber ? "slider" : control.kind });
}

// The player's own settings: those that the link gives, and the place's for the rest.
function ownSettings(own, given) {
  const read = (name) => {
    const typed = given.get(name) ?? "";
    if (name === "speed") return FROM_PYTHON.speeds.includes(typed) ? typed : own.speed;
    return /^\d+$/.test(typed) ? +typed : own[name];
  };
  return Object.fromEntries(Object.keys(own).map((name) => [name, read(name)]));
}
