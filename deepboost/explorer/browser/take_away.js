// The dialog with a link and downloads. All of it is made from the link of the picture on screen.

import { iconButton } from "../../player/js/icons.js";
import { offerFile } from "../../player/js/panel.js";
import { element, setText } from "../../player/js/words.js";

const LOCAL_ONLY =
  "This address opens on your machine only. For a class, start with “deepboost --host 0.0.0.0” and open the address " +
  "that it prints, or hand out the HTML file.";

export class TakeAway {
  constructor(app) {
    this.app = app;
    this.dialog = element("dialog", "db-dialog", app.root, { ariaLabel: "Take away" });
    const head = element("header", "", this.dialog);
    element("h2", "", head, { textContent: "Take away" });
    iconButton(head, "close", "Close", () => this.dialog.close());
    this.content = element("div", "", this.dialog);
    this.dialog.addEventListener("click", (event) => event.target === this.dialog && this.dialog.close());
  }

  async open() {
    const { player } = this.app;
    player.clock.setPlaying(false);
    this.content.replaceChildren("Waiting for the run…");
    this.dialog.showModal();
    await player.exchange.settled();
    const link = new URLSearchParams(player.link);
    if (player.scene.last_frame !== null) link.set("round", player.clock.frame);
    this.request = { page: player.page, query: link.toString() };
    const offer = await this.fetch("offer", {}).then((response) => response?.json());
    if (offer) this.show(offer);
  }

  async fetch(route, extra) {
    try {
      return await this.app.server.post(route, { ...this.request, ...extra });
    } catch {
      this.content.replaceChildren("The server did not answer. Close this, and try again.");
      return null;
    }
  }

  show({ query, hideable, hidden, notes, downloads }) {
    const { content } = this;
    content.replaceChildren();
    element("h3", "", content, { textContent: "A link to this page, run and round" });
    const row = element("div", "db-line", content);
    const link = element("input", "", row, { readOnly: true, ariaLabel: "Link", onfocus: () => link.select() });
    const copy = element("button", "db-button", row, { textContent: "Copy" });
    copy.onclick = () => {
      link.select();
      // The newer clipboard needs HTTPS, which a class's own server lacks.
      if (document.execCommand("copy")) setText(copy, "Copied");
    };
    const ticks = element("div", "db-line", content, { role: "group", ariaLabel: "Hide from the class" });
    ticks.append("Hide from the class:");
    const writeLink = () => {
      const hide = boxes
        .filter((box) => box.checked)
        .map((box) => box.value)
        .join();
      link.value = new URL(`./${this.request.page}?${query}${hide && `&hide=${hide}`}`, location).href;
      setText(copy, "Copy");
    };
    const boxes = Object.entries(hideable).map(([value, title]) => {
      const label = element("label", "", ticks);
      const box = element("input", "", label, {
        type: "checkbox",
        value,
        checked: hidden.includes(value),
        onchange: writeLink,
      });
      label.append(title);
      return box;
    });
    writeLink();
    const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
    for (const textContent of isLocal ? [LOCAL_ONLY, ...notes] : notes) element("p", "", content, { textContent });
    this.showBuilder();
    if (downloads.length) this.showDownloads(downloads);
  }

  showBuilder() {
    element("h3", "", this.content, { textContent: "A lesson of your own" });
    const row = element("div", "db-line", this.content);
    for (const [textContent, job] of [
      ["Add this view as a step", "addView"],
      ["Open your lesson", "open"],
    ]) {
      const onclick = () => {
        this.dialog.close();
        this.app.builder[job]();
      };
      element("button", "db-button", row, { textContent, onclick });
    }
  }

  showDownloads(downloads) {
    element("h3", "", this.content, { textContent: "Downloads" });
    const row = element("div", "db-line", this.content);
    for (const { label, file_name, preview } of downloads) {
      const onclick = async () => {
        const response = await this.fetch("download", { file_name });
        if (response) offerFile(file_name, await response.blob());
      };
      element("button", "db-button", row, { textContent: label, onclick });
      if (preview) element("pre", "", this.content, { textContent: preview, tabIndex: 0 });
    }
    element("p", "", row, { textContent: "Each figure also has a button that saves it as SVG." });
  }
}
