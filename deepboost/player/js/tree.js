// One tree as a diagram.

import { isLeaf } from "./ensemble.js";
import { tracePoint } from "./pen.js";

// A question ends with its condition, so a long one loses the middle of its column's name.
function elided(g, question, width) {
  const fits = Math.floor((question.length * width) / g.measureText(question).width);
  const condition = question.length - question.search(/ (≤|is not) (?!.* (≤|is not) )/);
  const tail = Math.max(condition, fits >> 1),
    head = Math.max(8, fits - tail - 1);
  return head + tail + 1 >= question.length ? question : `${question.slice(0, head)}…${question.slice(-tail)}`;
}

// Drawn as an outline, a question a row, so that long names fit; a leaf is a chip at the end of its row.
export function drawTree(c, mark, get) {
  const { g, box, colors } = c,
    forest = c.assets[mark.forest],
    hypothesis = c.focus ?? get("hypothesis");
  if (!(hypothesis >= 0)) return;
  const root = forest.root[hypothesis],
    cut = forest.cut[hypothesis],
    lines = [];
  const list = (node, answer, parent) => {
    const children = isLeaf(forest, node, cut) ? [] : [0, 1].map((side) => root + forest.left[node] + side);
    const line = { node, answer, parent, leaves: children.map((child) => (isLeaf(forest, child, cut) ? child : null)) };
    lines.push(line);
    children.forEach((child, side) => {
      if (line.leaves[side] === null) list(child, ["yes: ", "no: "][side], line);
    });
  };
  list(root, "", null);
  const fits = Math.floor(box.height / (1.15 * c.em));
  const unseen = lines.length > fits ? lines.splice(fits - 1).length : 0;
  const pitch = Math.min(2 * c.em, box.height / (lines.length + !!unseen)),
    size = c.em;
  g.textAlign = "left";
  const chip = (node, label, x, y) => {
    const width = g.measureText(label).width + size * 1.6;
    g.fillStyle = colors[forest.vote[node] > 0 ? "class1" : "class0"];
    g.globalAlpha = 0.22;
    g.fillRect(x, y - size * 0.6, width, size * 1.2);
    g.globalAlpha = 1;
    g.beginPath();
    tracePoint(g, x + width - size * 0.6, y, size * 0.33, forest.vote[node] > 0 ? 1 : 0);
    g.fill();
    g.fillStyle = colors.text;
    g.fillText(label, x + 3, y);
    return x + width + 4;
  };
  g.fillStyle = colors.muted;
  if (unseen) g.fillText(`… and ${unseen} more questions`, box.left + 2, box.bottom - pitch / 2);
  lines.forEach((line, row) => {
    const [x, y] = [box.left + 2 + forest.depth[line.node] * size, box.top + (row + 0.5) * pitch];
    Object.assign(line, { x, y });
    if (line.parent) {
      Object.assign(g, { strokeStyle: colors.muted, lineWidth: 1 });
      g.beginPath();
      g.moveTo(line.parent.x + 3, line.parent.y + size * 0.6);
      g.lineTo(line.parent.x + 3, y);
      g.lineTo(x - 2, y);
      g.stroke();
    }
    if (!line.leaves.length) {
      chip(line.node, "every row", x, y);
      return;
    }
    const space = box.right - x - (line.leaves.includes(null) ? 3.8 : 7) * size;
    const question = elided(g, `${line.answer}${mark.questions[mark.asks[line.node]]}?`, 1.15 * space),
      room = Math.min(g.measureText(question).width, space);
    g.fillStyle = colors.text;
    g.fillText(question, x, y, room);
    line.leaves.reduce(
      (next, leaf, side) => (leaf === null ? next : chip(leaf, ["yes", "no"][side], next, y)),
      x + room + 6,
    );
  });
}
