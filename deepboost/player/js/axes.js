// Scales, ticks and the legend of one panel.

import { at, clamp, eased } from "./channels.js";
import { setStroke, traceCross, tracePoint } from "./pen.js";
import { words } from "./words.js";

const WARPS = {
  linear: [(v) => v, (v) => v],
  sqrt: [(v) => Math.sign(v) * Math.sqrt(Math.abs(v)), (v) => Math.sign(v) * v * v],
  log: [(v) => Math.log10(Math.max(v, 1e-300)), (v) => 10 ** v],
};

function rangeOf({ isPlaying, now }, axis) {
  if (!axis) return [0, 1];
  if (axis.close && (axis.is_always_close || !isPlaying)) return eased(axis.close, now);
  const [low, high] = axis.range;
  return [low, axis.fits ? Math.max(high, 1.1 * Math.max(...at(axis.fits, now))) : high];
}

export function makeScale(c, axis, from, to) {
  const [low, high] = rangeOf(c, axis);
  const [warp, unwarp] = WARPS[axis?.scale ?? "linear"];
  const origin = warp(low),
    ratio = (to - from) / (warp(high) - origin || 1);
  const scale = (value) => clamp(from + (warp(value) - origin) * ratio, -1e5, 1e5);
  return Object.assign(scale, { axis, low, high, invert: (pixel) => unwarp(origin + (pixel - from) / ratio) });
}

function ticksOf({ axis, low, high }, room) {
  if (axis.ticks) return axis.ticks;
  const label = (v) =>
    (axis.format === "%"
      ? `${+(100 * v).toPrecision(6)}%`
      : axis.scale === "log" && v >= 1e4 && v < 1e15
        ? v.toLocaleString("en", { notation: "compact" })
        : v && (Math.abs(v) < 1e-4 || Math.abs(v) >= 1e6)
          ? (+v.toPrecision(4)).toExponential()
          : String(+v.toPrecision(6))
    ).replaceAll("-", "−");
  const values = [];
  if (axis.scale === "log") {
    const first = Math.floor(Math.log10(low)),
      decades = Math.log10(high / low),
      stride = Math.ceil(decades / room) || 1;
    const within = decades * 3 <= room + 1 ? [1, 2, 5] : decades * 2 <= room + 1 ? [1, 3] : [1];
    for (let power = first; power <= Math.log10(high); power += stride)
      values.push(...within.map((k) => k * 10 ** power));
  } else if (axis.scale === "sqrt") {
    values.push(0, ...[0.1, 0.5, 1].flatMap((v) => [v, -v]));
  } else {
    const rough = Math.max((high - low) / room, axis.format === "d" ? 1 : 1e-300),
      unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((k) => k * unit >= rough);
    for (let k = Math.ceil(low / step - 1e-9); k <= high / step + 1e-9 && values.length < 50; k++)
      values.push(k * step);
  }
  return values
    .filter((v) => v >= low - 1e-9 * Math.abs(low) && v <= high + 1e-9 * Math.abs(high))
    .map((v) => [v, label(v)]);
}

// The room for an axis's title and its ticks' names. It does not depend on the frame, so that the plot holds still.
export function leftGutter({ g, em }, { label, ticks }) {
  const names = ticks ? Math.max(-4, ...ticks.map(([, name]) => g.measureText(name).width)) : 2.5 * em;
  return names + 6 + (label ? 1.2 * em : 0);
}

export function drawAxes(c) {
  const { g, box, em, colors } = c;
  g.lineWidth = 1;
  g.strokeStyle = colors.grid;
  g.fillStyle = colors.muted;
  const title = (label, x, y, turn, room) => {
    g.save();
    g.translate(x, y);
    g.rotate(turn);
    g.textAlign = "center";
    g.fillText(label, 0, 0, room);
    g.restore();
  };
  g.beginPath();
  if (c.x.axis) {
    g.textAlign = "center";
    for (const [value, label] of ticksOf(c.x, Math.max(2.5, box.width / (4 * em)))) {
      const x = Math.round(c.x(value)) + 0.5,
        half = g.measureText(label).width / 2;
      if (!c.x.axis.ticks) {
        g.moveTo(x, box.top);
        g.lineTo(x, box.bottom);
      }
      g.fillText(label, clamp(x, half, c.width - half), box.bottom + 0.85 * em);
    }
    title(
      c.x.axis.label,
      box.left + box.width / 2,
      box.bottom + (c.x.axis.ticks?.length === 0 ? 0.85 : 1.9) * em,
      0,
      box.width + 2 * em,
    );
  }
  if (c.y.axis) {
    g.textAlign = "right";
    for (const [value, label] of ticksOf(c.y, Math.max(2.5, box.height / (2.2 * em)))) {
      const y = Math.round(c.y(value)) + 0.5;
      if (!c.y.axis.ticks) {
        g.moveTo(box.left, y);
        g.lineTo(box.right, y);
      }
      g.fillText(label, box.left - 4, y, c.y.axis.ticks ? box.left : 2.6 * em);
    }
    const middle = box.top + box.height / 2;
    title(
      c.y.axis.label,
      box.left - leftGutter(c, c.y.axis) + 0.6 * em,
      middle,
      -Math.PI / 2,
      2 * Math.min(middle, c.height - middle),
    );
  }
  g.stroke();
}

// Returns the height that it took.
export function drawLegend(c, marks) {
  const { g, em, colors } = c;
  let x = 2,
    y = 0.6 * em,
    any = false;
  g.textAlign = "left";
  for (const mark of marks.filter((m) => m.legend)) {
    const name = words(mark.legend, c.now);
    const room = Math.min(g.measureText(name).width, c.width - 3 * em),
      swatch = ["line", "rule", "segments"].includes(mark.kind) ? 1.3 * em : 0.8 * em;
    if (any && x + swatch + room + 4 > c.width) {
      x = 2;
      y += 1.2 * em;
    }
    any = true;
    Object.assign(g, { fillStyle: colors[mark.color], strokeStyle: colors[mark.color] });
    g.beginPath();
    if (mark.kind === "points") {
      (mark.cross ? traceCross : tracePoint)(g, x + swatch / 2, y, (mark.cross ? 0.25 : 0.33) * em, mark.shape);
      g.lineWidth = 1.5;
      if (mark.hollow || mark.cross) g.stroke();
      else g.fill();
    } else if (swatch > em) {
      setStroke(g, mark);
      g.moveTo(x, y);
      g.lineTo(x + swatch, y);
      g.stroke();
      g.setLineDash([]);
    } else g.fillRect(x, y - swatch / 2, swatch, swatch);
    g.fillStyle = colors.text;
    g.fillText(name, x + swatch + 4, y, room);
    x += swatch + room + 4 + 0.7 * em;
  }
  return any ? y + 0.85 * em : 0.45 * em;
}
