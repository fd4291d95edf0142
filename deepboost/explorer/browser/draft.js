// The lesson that a teacher is writing. It lives in their browser, so it outlives a reload and a restart.

const KEY = "deepboostDraft";
const EMPTY = { format: 1, title: "My lesson", words: "", front: "", steps: [] };

// Read afresh each time, because another tab may have added a step.
export const readDraft = () => JSON.parse(localStorage.getItem(KEY)) ?? structuredClone(EMPTY);

export function changeDraft(change) {
  const draft = readDraft();
  change(draft);
  localStorage.setItem(KEY, JSON.stringify(draft));
}

export const replaceDraft = (parts) => changeDraft((draft) => Object.assign(draft, EMPTY, parts));

// A step's link holds its panels and its controls, as lists of names.
export const namesIn = (link, setting) =>
  (new URLSearchParams(link.split("?")[1]).get(setting) ?? "").split(",").filter(Boolean);

export function withNames(link, setting, names) {
  const [path, query] = link.split("?");
  const settings = new URLSearchParams(query);
  if (names.length) settings.set(setting, names.join());
  else settings.delete(setting);
  return `${path}?${settings.toString().replaceAll("%2C", ",")}`;
}

// The server keeps no draft, so a request that leads to one of its steps brings it along.
export function draftFor({ query, moves = [] }) {
  const turn = moves.findLast(({ action }) => action === "go_to" || action === "start");
  const isDraft = new URLSearchParams(turn ? (turn.argument ?? "") : query).get("lesson") === "~draft";
  return isDraft ? { draft: readDraft() } : {};
}
