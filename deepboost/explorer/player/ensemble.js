// The marks that show trees: their layers piled up into the decision surface, and one tree as a diagram.

const isLeaf = (forest, node, cut) => forest.feature[node] < 0 || forest.depth[node] === cut;

// Visit the rectangle of each node of a hypothesis, in whole pixels of the plot.
function visitBoxes(c, forest, hypothesis, columns, rows, visit) {
  const root = forest.root[hypothesis], cut = forest.cut[hypothesis];
  const descend = (node, left, right, top, bottom) => {
    if (isLeaf(forest, node, cut)) return visit(forest.vote[node], left, right, top, bottom);
    const child = root + forest.left[node], threshold = forest.threshold[node];
    if (forest.feature[node] === 0) {
      const x = Math.max(left, Math.min(right, Math.round(c.x(threshold) - c.box.left)));
      descend(child, left, x, top, bottom);
      descend(child + 1, x, right, top, bottom);
    } else {
      const y = Math.max(top, Math.min(bottom, Math.round(c.y(threshold) - c.box.top)));
      descend(child, left, right, y, bottom);
      descend(child + 1, left, right, top, y);
    }
  };
  descend(root, 0, columns, 0, rows);
}

// Each layer adds to its rectangles' corners only; two running sums then fill them all at once.
function pileBoxes(c, forest, layers, columns, rows) {
  const stride = columns + 1, pile = new Float64Array(stride * (rows + 1));
  for (const [hypothesis, weight] of layers) {
    visitBoxes(c, forest, hypothesis, columns, rows, (vote, left, right, top, bottom) => {
      pile[top * stride + left] += vote * weight;
      pile[top * stride + right] -= vote * weight;
      pile[bottom * stride + left] -= vote * weight;
      pile[bottom * stride + right] += vote * weight;
    });
  }
  const field = new Float64Array(columns * rows);
  for (let y = 0, i = 0; y < rows; y++) {
    for (let x = 0, sum = 0; x < columns; x++, i++) {
      sum += pile[y * stride + x];
      field[i] = y ? sum + field[i - columns] : sum;
    }
  }
  return field;
}

function pileCells({ votes, nearest }, layers) {
  const pile = new Float64Array(votes.width * 8);
  for (const [hypothesis, weight] of layers) {
    for (let row = 0; row < pile.length; row++) {
      pile[row] += (votes[hypothesis * votes.width + (row >> 3)] >> (row & 7)) & 1 ? weight : -weight;
    }
  }
  const field = new Float64Array(nearest.length);
  for (let i = 0; i < field.length; i++) field[i] = nearest[i] < 0 ? 0 : pile[nearest[i]];
  return field;
}

MARKS.surface = (c, mark, get) => {
  const { g, box, colors } = c, forest = c.assets[mark.forest], { cells } = mark, alone = mark.follows ? c.focus : null;
  const layers = new Map(alone === null ? [] : [[alone, 1]]);
  for (let t = 0; alone === null && t < Math.min(mark.upto ?? c.frame, mark.steps.length); t++) {
    layers.set(mark.chosen[t], (layers.get(mark.chosen[t]) ?? 0) + mark.steps[t]);
  }
  const columns = cells ? cells.nearest.width : Math.round(box.width), rows = cells ? cells.nearest.length / columns : Math.round(box.height);
  const field = cells ? pileCells(cells, layers) : pileBoxes(c, forest, layers, columns, rows);
  const paper = rgb(colors.paper), sides = [rgb(colors.class0), rgb(colors.class1)], edge = pixel(blend(paper, rgb(colors.text), 0.55));
  const shades = sides.map((side) => Uint32Array.from({ length: 32 }, (_, k) => pixel(blend(paper, side, 0.1 + 0.3 * k / 31))));
  const perShade = 31 / (alone === null ? get("saturation") : 1), blank = pixel(paper);
  paint(c, columns, rows, [box.left, box.top, box.width, box.height], !!cells, (pixels) => {
    for (let y = 0, i = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++, i++) {
        const f = field[i], size = Math.abs(f);
        const border = !cells && ((x && f * field[i - 1] < 0) || (y && f * field[i - columns] < 0));
        pixels[i] = size < 1e-9 ? blank : border ? edge : shades[f > 0 ? 1 : 0][Math.min(31, (size * perShade) | 0)];
      }
    }
  });
  const outlined = alone ?? get("outlined");
  if (cells || !(outlined >= 0)) return;
  g.strokeStyle = colors[`depth${forest.cut[outlined]}`];
  g.lineWidth = 2;
  visitBoxes(c, forest, outlined, columns, rows, (_, left, right, top, bottom) => {
    g.beginPath();
    if (left > 0) { g.moveTo(box.left + left, box.top + top); g.lineTo(box.left + left, box.top + bottom); }
    if (top > 0) { g.moveTo(box.left + left, box.top + top); g.lineTo(box.left + right, box.top + top); }
    g.stroke();
  });
};

// A question ends with its condition, so a long one loses the middle of its column's name.
function elided(g, question, width) {
  const fits = Math.floor((question.length * width) / g.measureText(question).width);
  const condition = question.length - question.search(/ (≤|is not) (?!.* (≤|is not) )/);
  const tail = Math.max(condition, fits >> 1), head = Math.max(8, fits - tail - 1);
  return head + tail + 1 >= question.length ? question : `${question.slice(0, head)}…${question.slice(-tail)}`;
}

// Drawn as an outline, a question a row, so that long names fit; a leaf is a chip at the end of its row.
MARKS.tree = (c, mark, get) => {
  const { g, box, colors } = c, forest = c.assets[mark.forest], hypothesis = c.focus ?? get("hypothesis");
  if (!(hypothesis >= 0)) return;
  const root = forest.root[hypothesis], cut = forest.cut[hypothesis], lines = [];
  const list = (node, answer, parent) => {
    const children = isLeaf(forest, node, cut) ? [] : [0, 1].map((side) => root + forest.left[node] + side);
    const line = { node, answer, parent, leaves: children.map((child) => (isLeaf(forest, child, cut) ? child : null)) };
    lines.push(line);
    children.forEach((child, side) => line.leaves[side] === null && list(child, ["yes: ", "no: "][side], line));
  };
  list(root, "", null);
  const pitch = Math.min(2 * c.em, box.height / lines.length), size = Math.min(c.em, pitch * 0.85);
  g.font = `${size}px ${c.font}`;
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
  lines.forEach((line, row) => {
    const x = (line.x = box.left + 2 + forest.depth[line.node] * size * 1.2), y = (line.y = box.top + (row + 0.5) * pitch);
    if (line.parent) {
      Object.assign(g, { strokeStyle: colors.muted, lineWidth: 1 });
      g.beginPath();
      g.moveTo(line.parent.x + 3, line.parent.y + size * 0.6);
      g.lineTo(line.parent.x + 3, y);
      g.lineTo(x - 2, y);
      g.stroke();
    }
    if (!line.leaves.length) return chip(line.node, "every row", x, y);
    const space = box.right - x - (line.leaves.includes(null) ? 3.8 : 7) * size;
    const question = elided(g, `${line.answer}${mark.questions[mark.asks[line.node]]}?`, 1.15 * space), room = Math.min(g.measureText(question).width, space);
    g.fillStyle = colors.text;
    g.fillText(question, x, y, room);
    line.leaves.reduce((next, leaf, side) => (leaf === null ? next : chip(leaf, ["yes", "no"][side], next, y)), x + room + 6);
  });
};
