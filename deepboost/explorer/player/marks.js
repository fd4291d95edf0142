// One function for each kind of mark. `c` is the chart being drawn, and `get` reads a channel at this frame.

function setStroke(g, mark) {
  g.lineWidth = mark.width ?? 2;
  g.setLineDash(mark.dash ? [5, 4] : []);
}

function tracePoint(g, x, y, r, shape) {
  const corners = [0, 3, 4, 4][(shape ?? 0) % 4];
  if (!corners) { g.moveTo(x + r, y); g.arc(x, y, r, 0, 2 * Math.PI); return; }
  for (let k = 0; k < corners; k++) {
    const angle = (2 * Math.PI * (k + (shape % 4 === 2 ? 0.5 : 0))) / corners, reach = r * (corners === 3 ? 1.4 : 1.25);
    g[k ? "lineTo" : "moveTo"](x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  g.closePath();
}

// Text that stays inside the plot, stays clear of earlier text, and reads over whatever is under it.
function haloText(c, content, x, y, align, color, bold) {
  const { g, box, em } = c;
  g.save();
  if (bold) g.font = `600 ${g.font}`;
  const width = Math.min(g.measureText(content).width, box.width - 4);
  const left = Math.max(box.left + 2, Math.min(x - width * { left: 0, center: 0.5, right: 1 }[align], box.right - width - 2));
  const wanted = Math.max(box.top + 0.6 * em, Math.min(y, box.bottom - 0.6 * em));
  const isFree = (row) => row > box.top && row < box.bottom - 0.5 * em
    && !c.written.some(([l, r, other]) => left < r && left + width > l && Math.abs(row - other) < em);
  const row = [0, 1, -1, 2, -2].map((k) => wanted + 1.1 * em * k).find(isFree) ?? wanted;
  c.written.push([left, left + width, row]);
  Object.assign(g, { textAlign: "left", strokeStyle: c.colors.paper, lineWidth: 3, fillStyle: color, globalAlpha: 1 });
  g.setLineDash([]);
  g.strokeText(content, left, row, width);
  g.fillText(content, left, row, width);
  g.restore();
}

const countOf = (...channels) => channels.find(isList)?.length ?? 1;
const rgb = (hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));
const pixel = ([r, g, b]) => (255 << 24) | (b << 16) | (g << 8) | r;
const blend = (from, to, share) => from.map((v, k) => v + (to[k] - v) * share);

// Paint an image whose pixels `fill` writes, over a rectangle of the canvas.
function paint(c, columns, rows, [left, top, width, height], smooth, fill) {
  const scratch = (c.panel.scratch ??= document.createElement("canvas"));
  if (scratch.width !== columns || scratch.height !== rows) Object.assign(scratch, { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  fill(new Uint32Array(image.data.buffer));
  scratch.getContext("2d").putImageData(image, 0, 0);
  c.g.imageSmoothingEnabled = smooth;
  c.g.drawImage(scratch, left, top, width, height);
}

const MARKS = {
  line(c, mark, get, y) {
    const { g } = c, xs = get("x"), ys = get("y");
    const trace = (stop) => {
      g.beginPath();
      for (let i = 0, down = false; i < stop; i++) {
        const real = !Number.isNaN(xs[i] + ys[i]);
        if (real) g[down ? "lineTo" : "moveTo"](c.x(xs[i]), y(ys[i]));
        down = real;
      }
      g.stroke();
    };
    setStroke(g, mark);
    if (!mark.grows) return trace(ys.length);
    const now = Math.min(c.frame, ys.length - 1);
    trace(now + 1);
    g.beginPath();
    tracePoint(g, c.x(xs[now]), y(ys[now]), 3.5);
    g.fill();
    g.globalAlpha *= 0.25;
    g.lineWidth = 1;
    trace(ys.length);
  },

  area(c, mark, get, y) {
    const { g } = c, xs = get("x"), tops = get("y"), bottoms = get("y2") ?? 0;
    const trace = (stop) => {
      g.beginPath();
      for (let i = 0; i < stop; i++) g.lineTo(c.x(xs[i]), y(item(tops, i)));
      for (let i = stop - 1; i >= 0; i--) g.lineTo(c.x(xs[i]), y(item(bottoms, i)));
      g.fill();
    };
    trace(mark.grows ? Math.min(c.frame + 1, xs.length) : xs.length);
    g.globalAlpha *= 0.25;
    if (mark.grows) trace(xs.length);
  },

  points(c, mark, get, y) {
    const { g } = c, [xs, ys, radii, tints, shapes, rings] = ["x", "y", "radius", "color", "shape", "ring"].map(get);
    const count = countOf(xs, ys), zoom = c.em / 13;
    for (let i = 0; i < count; i++) {
      const px = c.x(item(xs, i)), py = y(item(ys, i)), r = (item(radii, i) ?? 5) * zoom, ringed = item(rings, i);
      if (Number.isNaN(px + py) || !r) continue;
      g.beginPath();
      tracePoint(g, px, py, r, item(shapes, i));
      g.fillStyle = c.colors[item(tints, i)];
      if (!mark.hollow) g.fill();
      g.strokeStyle = mark.hollow ? g.fillStyle : ringed ? c.colors.text : c.colors.paper;
      g.lineWidth = mark.hollow ? 2 : ringed ? 1.5 : 0.7;
      if (ringed || r > 2.2) g.stroke();
      if (mark.tip) c.targets.push({ mark, i, x: px, y: py, reach: r + 4 });
    }
  },

  bars(c, mark, get, y) {
    const { g } = c, [lefts, rights, tops, bottoms, tints, outlined] = ["x", "x2", "y", "y2", "color", "outline"].map(get);
    const count = countOf(tops, lefts), [start, stop, least] = mark.band ?? [], names = get("names");
    const slot = mark.band && (stop - start) / Math.max(count, least);
    for (let i = 0; i < count; i++) {
      const from = c.x(slot ? start + i * slot : item(lefts, i)), to = c.x(slot ? start + (i + 1) * slot : item(rights, i));
      const top = y(item(tops, i)), bottom = y(item(bottoms, i) ?? 0), middle = (from + to) / 2;
      if (Number.isNaN(top + middle)) continue;
      const width = to - from > 3 ? (to - from) * (mark.fill ?? 1) : to - from, height = Math.max(Math.abs(bottom - top), mark.least ?? 0);
      const upper = (top + bottom - height) / 2;
      g.fillStyle = c.colors[item(tints, i)];
      g.fillRect(middle - width / 2, upper, width, height);
      if (i === outlined) {
        Object.assign(g, { strokeStyle: c.colors.text, fillStyle: c.colors.text, lineWidth: 1.5 });
        g.strokeRect(middle - width / 2, upper, width, height);
        g.beginPath();
        tracePoint(g, middle, c.box.bottom - 0.4 * c.em, 0.4 * c.em, 1);
        g.fill();
      }
      if (names && i % Math.ceil((0.62 * c.em * `${count} `.length) / (to - from)) === 0) {
        c.later.push(() => haloText(c, `${names[i]}`, middle, c.box.top, "center", c.colors.muted));
      }
      if (mark.tip) c.targets.push({ mark, i, x: middle, reach: Math.max(to - from, 4) / 2 });
    }
  },

  segments(c, mark, get, y) {
    const { g } = c, [xs, ys, x2, y2, tints] = ["x", "y", "x2", "y2", "color"].map(get);
    setStroke(g, mark);
    g.beginPath();
    for (let i = 0, count = countOf(xs, x2); i < count; i++) {
      const [ax, ay, bx, by] = [c.x(item(xs, i)), y(item(ys, i)), c.x(item(x2, i)), y(item(y2, i))];
      g.moveTo(ax, ay);
      g.lineTo(bx, by);
      const angle = Math.atan2(by - ay, bx - ax), head = Math.min(4 * g.lineWidth + 2, Math.hypot(bx - ax, by - ay) / 2);
      for (const turn of mark.arrow ? [-0.45, 0.45] : []) {
        g.moveTo(bx, by);
        g.lineTo(bx - head * Math.cos(angle + turn), by - head * Math.sin(angle + turn));
      }
      if (isList(tints)) { g.strokeStyle = c.colors[tints[i]]; g.stroke(); g.beginPath(); }
    }
    g.stroke();
  },

  rule(c, mark, get, y) {
    const { g, box, em } = c, upright = "x" in mark, place = upright ? c.x(get("x")) : y(get("y"));
    if (!(upright ? place >= box.left - 1 && place <= box.right + 1 : place >= box.top - 1 && place <= box.bottom + 1)) return;
    setStroke(g, { width: 1, ...mark });
    g.beginPath();
    g.moveTo(...(upright ? [place, box.top] : [box.left, place]));
    g.lineTo(...(upright ? [place, box.bottom] : [box.right, place]));
    g.stroke();
    if (!mark.text) return;
    const side = get("side") ?? 1, align = side < 0 ? "right" : "left", content = words(mark.text, c.frame) + (mark.draggable && c.isLive ? ", drag me" : ""), color = g.fillStyle;
    const [tx, ty] = upright ? [place + 4 * side, box.top + (0.7 + 1.15 * (mark.row ?? 0)) * em] : [side < 0 ? box.right : box.left, place - 0.7 * em];
    c.later.push(() => haloText(c, content, tx, ty, align, color));
  },

  label(c, mark, get, y) {
    const [xs, ys, tints, dx, dy] = ["x", "y", "color", "dx", "dy"].map(get);
    for (let i = 0, count = countOf(xs, ys); i < count; i++) {
      const px = c.x(item(xs, i)) + (item(dx, i) ?? 0) * c.em, py = y(item(ys, i)) + (item(dy, i) ?? 0) * c.em;
      if (Number.isNaN(px + py)) continue;
      c.later.push(() => haloText(c, words(mark.text, c.frame, i), px, py, mark.align ?? "center", c.colors[item(tints, i) ?? "text"], mark.bold));
    }
  },

  raster(c, mark, get, y) {
    const values = get("values"), stops = mark.colors.map((name) => rgb(c.colors[name]));
    const ramp = Uint32Array.from({ length: 256 }, (_, value) => {
      const place = mark.indexed ? value % stops.length : (value / 255) * (stops.length - 1), below = Math.floor(place);
      return pixel(blend(stops[below], stops[below + 1] ?? stops[below], place - below));
    });
    const [x0, x1, y0, y1] = get("box") ?? [c.x.low, c.x.high, y.low, y.high];
    const where = [c.x(x0), y(y1), c.x(x1) - c.x(x0), y(y0) - y(y1)];
    paint(c, mark.columns, values.length / mark.columns, where, !!mark.smooth, (pixels) => values.forEach((v, i) => { pixels[i] = ramp[v]; }));
  },
};

// As many small pictures as `which` names, in the grid that makes them largest.
MARKS.gallery = (c, mark, get) => {
  const { g, box, em } = c, { pixels, columns } = mark, which = get("which"), rows = pixels.width / columns, tints = get("color");
  const sizeFor = (across) => Math.min(box.width / across - 4, ((box.height / Math.ceil(which.length / across) - 1.3 * em) * columns) / rows);
  const across = [...which.keys()].map((k) => k + 1).reduce((best, k) => (sizeFor(k) > sizeFor(best) ? k : best), 1);
  const width = sizeFor(across), height = (width * rows) / columns, paper = rgb(c.colors.paper);
  Object.assign(g, { textAlign: "center", fillStyle: c.colors.text });
  which.forEach((image, k) => {
    if (image < 0) return;
    const x = box.left + ((k % across) + 0.5) * (box.width / across), y = box.top + Math.floor(k / across) * (height + 1.3 * em), ink = rgb(c.colors[tints[k]]);
    paint(c, columns, rows, [x - width / 2, y, width, height], true, (out) => out.forEach((_, i) => {
      out[i] = pixel(blend(paper, ink, pixels[image * pixels.width + i] / 255));
    }));
    g.fillText(words(mark.text, c.frame, k), x, y + height + 0.6 * em, width + 4);
  });
};
