// Unpack what Python sent (see scene.py), and read a channel at a frame.

const ARRAYS = {
  float32: Float32Array, float64: Float64Array, int8: Int8Array, uint8: Uint8Array,
  int16: Int16Array, uint16: Uint16Array, int32: Int32Array, uint32: Uint32Array,
};

function splitHeader(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return [new TextDecoder().decode(bytes.subarray(8, 8 + length)), bytes.subarray(8 + length)];
}

function unpack(bytes) {
  const [json, rest] = splitHeader(bytes);
  const { buffer } = new Uint8Array(rest); // a copy, because the original may be unaligned
  return JSON.parse(json, (_, value) => value?.is !== "array" ? value
    : Object.assign(new ARRAYS[value.type](buffer, value.at, value.length), { width: value.width }));
}

const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);
const item = (value, i) => (isList(value) ? value[i] : value);

function at(channel, frame) {
  switch (channel?.is) {
    case "Each": {
      const { values } = channel, width = values.width;
      if (width === 0) return [];
      const row = Math.min(frame, values.length / (width ?? 1) - 1);
      return width ? values.subarray(row * width, (row + 1) * width) : values[row];
    }
    case "Ragged": {
      const row = Math.min(frame, channel.starts.length - 1);
      return channel.values.subarray(channel.starts[row], channel.stops[row]);
    }
    case "Pick": {
      const index = at(channel.index, frame);
      return isList(index) ? Array.from(index, (i) => channel.options[i]) : channel.options[index];
    }
    case "Scaled": {
      const times = at(channel.times, frame);
      return Float64Array.from(at(channel.values, frame), (value) => value * times + channel.plus);
    }
    default:
      return channel;
  }
}

function show(value, format) {
  if (typeof value !== "number") return value ?? "";
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "–" : value > 0 ? "∞" : "−∞";
  const size = Math.abs(value);
  const digits = format === "%" ? `${(100 * value).toFixed(1)}%`
    : format === "d" || (size >= 1000 && size < 1e9) ? Math.round(value).toLocaleString("en")
    : value === 0 ? "0" : size < 1e-4 || size >= 1e9 ? value.toExponential(2) : size >= 100 ? value.toFixed(0) : value.toPrecision(3);
  return digits.replaceAll("-", "−");
}

function slotText(values, slot, frame, i) {
  const [name, format] = slot.split(":");
  return show(item(at(values[name], frame), i), format);
}

function words(source, frame, i = 0) {
  if (source?.template === undefined) return item(at(source, frame), i) ?? "";
  return item(at(source.template, frame), i).replace(/\{([\w:%]+)\}/g, (_, slot) => slotText(source.values, slot, frame, i));
}

function element(tag, className, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), className ? { className } : {}, properties));
}

function setText(node, content) {
  if (node.textContent !== content) node.textContent = content;
}

// Users' words only ever reach the page as text. The markup of a formula is the product's own.
function write(node, source, frame) {
  const markup = at(source?.math, frame);
  if (node.markup !== markup) node.innerHTML = markup ?? "";
  node.markup = markup;
  if (!markup) return setText(node, words(source, frame));
  for (const slot of node.querySelectorAll("[data-slot]")) setText(slot, slotText(source.values, slot.dataset.slot, frame, 0));
}
