// The address bar. Streamlit would write it too, from what it remembers of the link that the tab was opened with.

const WRITE_MS = 350; // Safari allows about three writes a second

export class Address {
  constructor() {
    this.push = history.pushState.bind(history);
    this.replace = history.replaceState.bind(history);
    Object.assign(history, { pushState() {}, replaceState() {} });
    this.writtenAt = Number.NEGATIVE_INFINITY;
    addEventListener("popstate", () => clearTimeout(this.timer));
  }

  get page() {
    return location.pathname.split("/").at(-1);
  }
  get query() {
    return location.search.slice(1);
  }

  // Another page is a new entry in the history. A drag or a playback is not.
  write(page, query, onWritten) {
    clearTimeout(this.timer);
    const url = `./${page}?${query}`;
    const wait = this.writtenAt + WRITE_MS - performance.now();
    if (page !== this.page) {
      if (this.owed) this.replace(null, "", this.owed);
      this.push(null, "", url);
    } else if (query === this.query) {
      this.owed = null;
      return;
    } else if (wait > 0) {
      this.owed = url;
      this.timer = setTimeout(() => this.write(page, query, onWritten), wait);
      return;
    } else this.replace(null, "", url);
    Object.assign(this, { owed: null, writtenAt: performance.now() });
    onWritten();
  }
}
