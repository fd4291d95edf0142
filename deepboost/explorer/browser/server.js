// The server's routes (see routes.py), and a pulse that notices when it is away, busy or new.

import { HostFailure } from "../../player/js/exchange.js";
import { draftFor } from "./draft.js";

const PULSE_MS = 300; // while a request waits
const IDLE_PULSES = 12;
const PULSE_TIMEOUT_MS = 15000;
const FAILED = "The server could not do that, so nothing has changed.";

// The secret that the server keeps this tab's table under. It outlives a reload, and is in no link.
function viewerKey() {
  sessionStorage.deepboostViewer ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  return sessionStorage.deepboostViewer;
}

export class Server {
  constructor(app) {
    Object.assign(this, { app, viewer: viewerKey(), requests: new AbortController(), idlePulses: 0 });
    setTimeout(() => this.pulse(), PULSE_MS);
  }

  async post(route, body, signal = this.requests.signal) {
    const options = { method: "POST", headers: { "content-type": "application/json" }, signal };
    const response = await fetch(`./api/${route}`, {
      ...options,
      body: JSON.stringify({ ...draftFor(body), ...body, viewer: this.viewer }),
    });
    if (response.status > 501) throw new Error("A proxy cannot reach the server.");
    if (!response.ok) throw new HostFailure(FAILED);
    return response;
  }

  async reply(request) {
    return new Uint8Array(await (await this.post("reply", request)).arrayBuffer());
  }

  async pulse() {
    const { player } = this.app;
    const { exchange } = player;
    if (!exchange.isAway && (exchange.isBusy || ++this.idlePulses >= IDLE_PULSES)) {
      this.idlePulses = 0;
      try {
        const { doing, table } = await (await this.post("pulse", {}, AbortSignal.timeout(PULSE_TIMEOUT_MS))).json();
        player.showWaiting(doing);
        // The table has come or gone, as it does when the server restarts.
        if (!exchange.isBusy && player.reply && table !== player.reply.host.table) exchange.send();
      } catch {
        // A request that was open when the connection went would wait for ever.
        this.requests.abort();
        this.requests = new AbortController();
        exchange.send();
      }
    }
    setTimeout(() => this.pulse(), PULSE_MS);
  }
}
