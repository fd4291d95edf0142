// Sends the link and the viewer's moves to the host (see protocol.py), one request at a time, until each is answered.

import { unpack } from "./channels.js";

const RETRY_MS = 700;

// A host throws this if it heard the request and failed. Any other error means that it is away.
export class HostFailure extends Error {}

const isAdjustment = (move) => move?.page === null && !move.action;

export class Exchange {
  // `player` has `request()`, `receive(reply, moves)`, `fail(message)` and `showWaiting()`.
  constructor(host, player) {
    Object.assign(this, { host, player, moves: [], isWanted: false, isAsking: false, isAway: false, waiters: [] });
  }

  get isBusy() {
    return (this.isWanted || this.isAsking) && !this.isCarryingOn;
  }

  // Whatever changes during a request goes with the next, so a drag never builds a queue.
  send(move) {
    const last = this.moves.at(-1);
    const names = (one) => JSON.stringify([Object.keys(one.changes), Object.keys(one.pointed)]);
    if (isAdjustment(move) && isAdjustment(last) && names(move) === names(last)) this.moves.pop();
    if (move) this.moves.push(move);
    Object.assign(this, { isWanted: true, isCarryingOn: false });
    if (!this.isAsking) this.ask();
  }

  // Ask for more of an unfinished scene. The picture is already that of the controls, so nobody is kept waiting.
  carryOn(moves) {
    if (this.isAsking) return;
    this.moves = moves.map(({ is: _, ...move }) => move);
    Object.assign(this, { isWanted: true, isCarryingOn: true });
    this.ask();
  }

  // Resolves once the picture is that of the controls.
  settled() {
    return this.isBusy ? new Promise((resolve) => this.waiters.push(resolve)) : Promise.resolve();
  }

  async ask() {
    this.isAsking = true;
    while (this.isWanted) {
      const moves = this.moves.splice(0);
      this.isWanted = false;
      this.player.showWaiting();
      const bytes = await this.host.answer({ ...this.player.request(), moves }).catch((error) => error);
      this.isAway = bytes instanceof Error && !(bytes instanceof HostFailure);
      if (this.isAway) {
        this.moves.unshift(...moves);
        this.isWanted = true;
        this.player.showWaiting();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } else {
        this.deliver(bytes, moves);
      }
    }
    this.isAsking = false;
    this.player.showWaiting();
    for (const resolve of this.waiters.splice(0)) resolve();
  }

  deliver(bytes, moves) {
    try {
      if (bytes instanceof HostFailure) this.player.fail(bytes.message);
      else this.player.receive(bytes.is === "Reply" ? bytes : unpack(bytes), moves);
    } catch (error) {
      reportError(error); // one picture that cannot be drawn must not end the exchange
    }
  }
}
