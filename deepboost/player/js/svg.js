// A stand-in for a canvas that writes SVG, so that a saved figure comes from the code that draws the screen.

const escaped = (text) =>
  String(text)
    .replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/\p{Cc}/gu, " ");
const brief = (...numbers) => numbers.map((number) => +number.toFixed(2)).join(" ");
const ANCHORS = { left: "start", center: "middle", right: "end" };
const PEN = {
  fillStyle: "#000",
  strokeStyle: "#000",
  globalAlpha: 1,
  lineWidth: 1,
  font: "",
  textAlign: "left",
  imageSmoothingEnabled: true,
  dashes: [],
  openGroups: 0,
};

class SvgContext {
  constructor() {
    Object.assign(this, PEN, {
      parts: [],
      saved: [],
      path: "",
      ruler: document.createElement("canvas").getContext("2d"),
    });
  }

  save() {
    this.saved.push(Object.fromEntries(Object.keys(PEN).map((name) => [name, this[name]])));
    this.openGroups = 0;
  }

  restore() {
    this.parts.push("</g>".repeat(this.openGroups));
    Object.assign(this, this.saved.pop());
  }

  group(attributes) {
    this.parts.push(`<g ${attributes}>`);
    this.openGroups++;
  }

  translate(x, y) {
    this.group(`transform="translate(${brief(x, y)})"`);
  }
  rotate(angle) {
    this.group(`transform="rotate(${brief((180 * angle) / Math.PI)})"`);
  }

  clip() {
    const id = `clip${Math.random().toString(36).slice(2)}`;
    this.parts.push(`<clipPath id="${id}"><path d="${this.path}"/></clipPath>`);
    this.group(`clip-path="url(#${id})"`);
  }

  setLineDash(dashes) {
    this.dashes = dashes;
  }
  beginPath() {
    this.path = "";
  }
  closePath() {
    this.path += "Z";
  }
  moveTo(x, y) {
    if (!Number.isNaN(x + y)) this.path += `M${brief(x, y)}`;
  }
  lineTo(x, y) {
    if (!Number.isNaN(x + y)) this.path += `${this.path ? "L" : "M"}${brief(x, y)}`;
  }
  rect(x, y, width, height) {
    this.path += `M${brief(x, y)}h${brief(width)}v${brief(height)}h${brief(-width)}Z`;
  }

  // Whole circles only.
  arc(x, y, r) {
    this.path += `M${brief(x + r, y)}a${brief(r, r)} 0 1 0 ${brief(-2 * r)} 0a${brief(r, r)} 0 1 0 ${brief(2 * r)} 0Z`;
  }

  get filling() {
    return `fill="${this.fillStyle}" opacity="${this.globalAlpha}"`;
  }

  get stroking() {
    const dashes = this.dashes.length ? ` stroke-dasharray="${this.dashes.join(" ")}"` : "";
    return `fill="none" stroke="${this.strokeStyle}" stroke-width="${this.lineWidth}" opacity="${this.globalAlpha}"${dashes}`;
  }

  fill() {
    this.parts.push(`<path d="${this.path}" ${this.filling}/>`);
  }
  stroke() {
    this.parts.push(`<path d="${this.path}" ${this.stroking}/>`);
  }

  box(paint, ...where) {
    const { path } = this;
    this.beginPath();
    this.rect(...where);
    this[paint]();
    this.path = path;
  }

  fillRect(...where) {
    this.box("fill", ...where);
  }
  strokeRect(...where) {
    this.box("stroke", ...where);
  }

  measureText(text) {
    this.ruler.font = this.font;
    return this.ruler.measureText(text);
  }

  text(paint, text, x, y, room) {
    const [, weight, size, family] = this.font.match(/^(\d+ )?([\d.]+)px (.*)/);
    const font = `font-size="${size}" font-weight="${weight?.trim() ?? 400}" font-family="${escaped(family)}"`;
    // The font may be missing where the file is opened, so text is held to the width that it was laid out for.
    const width = Math.min(this.measureText(text).width, room ?? Number.POSITIVE_INFINITY);
    const place = `x="${brief(x)}" y="${brief(y + 0.32 * size)}" text-anchor="${ANCHORS[this.textAlign]}"`;
    this.parts.push(
      `<text ${place} ${font} textLength="${brief(width)}" lengthAdjust="spacingAndGlyphs" ${paint}>${escaped(text)}</text>`,
    );
  }

  fillText(...what) {
    this.text(this.filling, ...what);
  }
  strokeText(...what) {
    this.text(this.stroking, ...what);
  }

  drawImage(canvas, x, y, width, height) {
    const place = `x="${x}" y="${y}" width="${width}" height="${height}" preserveAspectRatio="none"`;
    const crisp = this.imageSmoothingEnabled ? "" : ' style="image-rendering:pixelated"';
    this.parts.push(`<image ${place} opacity="${this.globalAlpha}" href="${canvas.toDataURL()}"${crisp}/>`);
  }
}

function wrapped(g, text, width) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && g.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

// A title, the picture that `draw` makes, its captions, and a line that names its data and settings.
export function figureAsSvg({ size, title, captions, source }, { em, font, colors }, draw) {
  const g = new SvgContext();
  let y = em;
  const addLines = (text, lineFont, fillStyle) => {
    Object.assign(g, { font: `${lineFont}px ${font}`, fillStyle });
    for (const line of wrapped(g, text, size.width)) {
      g.fillText(line, em, y + 0.7 * em);
      y += 1.4 * em;
    }
  };
  addLines(title, `600 ${1.15 * em}`, colors.text);
  g.save();
  g.translate(em, y + 0.3 * em);
  draw(g);
  g.restore();
  y += size.height + 0.6 * em;
  for (const caption of captions) addLines(caption, em, colors.text);
  addLines(source, 0.85 * em, colors.muted);
  const [width, height] = [size.width + 2 * em, y + 0.6 * em].map(Math.ceil);
  const paper = `<rect width="${width}" height="${height}" fill="${colors.paper}"/>`;
  const opening = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" stroke-linejoin="round">`;
  return `${opening}<title>${escaped(title)}</title>${paper}${g.parts.join("")}</svg>`;
}
