// Buttons that show a picture, and say their name to a screen reader.

import { element } from "./words.js";

const ICONS = {
  first: "M4 3h2v14H4zM16 3v14L7 10z",
  previous: "M13.5 3.5l1.4 1.4L9.8 10l5.1 5.1-1.4 1.4L7 10z",
  play: "M5 2.5v15L18 10z",
  pause: "M4.5 3h4v14h-4zM11.5 3h4v14h-4z",
  next: "M6.5 3.5L5.1 4.9l5.1 5.1-5.1 5.1 1.4 1.4L13 10z",
  last: "M14 3h2v14h-2zM4 3v14l9-7z",
  enlarge: "M11 3h6v6h-2V6.4l-3.3 3.3-1.4-1.4L13.6 5H11zM9 17H3v-6h2v2.6l3.3-3.3 1.4 1.4L6.4 15H9z",
  shrink: "M10.5 3.5h2v2.6l3.3-3.3 1.4 1.4-3.3 3.3h2.6v2h-6zM9.5 16.5h-2v-2.6l-3.3 3.3-1.4-1.4 3.3-3.3H3.5v-2h6z",
  save: "M9 3h2v7l2.6-2.6L15 8.8l-5 5-5-5 1.4-1.4L9 10zM4 15h12v2H4z",
  close: "M5.4 4L10 8.6 14.6 4 16 5.4 11.4 10l4.6 4.6-1.4 1.4-4.6-4.6L5.4 16 4 14.6 8.6 10 4 5.4z",
  help: "M9 14.5h2v2H9zM10 3.5a4 4 0 0 1 2.4 7.2c-1 .7-1.4 1.1-1.4 2.3H9c0-2.1 1-3 2.200-3.9A2 2 0 1 0 8 7.500H6a4 4 0 0 1 4-4z",
};

export function setIcon(button, name, label) {
  if (button.title === label) return;
  const innerHTML = `<svg viewBox="0 0 20 20" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
  Object.assign(button, { innerHTML, ariaLabel: label, title: label });
}

export function iconButton(parent, name, label, onclick) {
  const button = element("button", "db-icon", parent, { onclick });
  setIcon(button, name, label);
  return button;
}
