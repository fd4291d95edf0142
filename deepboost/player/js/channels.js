// Unpack what Python sent (see packing.py), and read a channel (see channels.py) at a frame and a picked point.

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
};

export function unpack(bytes, withMaths = false) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const arrays = bytes.byteOffset % 8 ? bytes.slice(8 + length) : bytes.subarray(8 + length);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(8, 8 + length)), (_, value) => {
    if (value?.is === "Either") return withMaths ? value.maths : value.plain;
    if (value?.is !== "array") return value;
    return Object.assign(new ARRAYS[value.type](arrays.buffer, arrays.byteOffset + value.at, value.length), {
      width: value.width,
    });
  });
}

export const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);
export const item = (value, i) => (isList(value) ? value[i] : value);
export const countOf = (...channels) => channels.find(isList)?.length ?? 1;
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export const voteOf = (votes, tree, row) => ((votes[tree * votes.width + (row >> 3)] >> (row & 7)) & 1 ? 1 : -1);

// Each tree's α after so many rounds, in order of arrival.
export function weightsAfter({ chosen, alphas }, rounds) {
  const weights = new Map();
  for (let t = 0; t < Math.min(rounds, chosen.length); t++) weights.set(chosen[t], alphas[t]);
  return weights;
}

// `now` has a frame and a point.
export function at(channel, now) {
  switch (channel?.is) {
    case "Each": {
      const { values } = channel;
      const { width } = values;
      if (width === 0) return [];
      const row = Math.min(now.frame, values.length / (width ?? 1) - 1);
      return width ? values.subarray(row * width, (row + 1) * width) : values[row];
    }
    case "Ragged": {
      const row = Math.min(now.frame, channel.starts.length - 1);
      return channel.values.subarray(channel.starts[row], channel.stops[row]);
    }
    case "Pick": {
      const index = at(channel.index, now);
      return isList(index) ? Array.from(index, (i) => channel.options[i]) : channel.options[index];
    }
    case "Scaled": {
      const times = at(channel.times, now);
      const values = at(channel.values, now);
      const scaled = (value) => value * times + channel.plus;
      return isList(values) ? Float64Array.from(values, scaled) : scaled(values);
    }
    case "Joined":
      return channel.parts.map((part) => at(part, now)).join("");
    case "PointVote": {
      const says = [...weightsAfter(channel, now.frame)];
      return says.reduce((sum, [tree, say]) => sum + say * voteOf(channel.votes, tree, now.point), 0);
    }
    case "OfPoint":
      return item(at(channel.values, now), now.point) ?? Number.NaN;
    case "PointHistory": {
      const { values } = channel;
      return Float64Array.from(
        { length: values.length / values.width },
        (_, t) => values[t * values.width + now.point],
      );
    }
    default:
      return channel;
  }
}

// A channel of numbers, `now.share` of the way from the frame `now.from`. A new item is in its place at once.
export function eased(channel, now) {
  const end = at(channel, now);
  if (!(now.share < 1) || !channel?.is) return end;
  const start = at(channel, { ...now, frame: now.from });
  const between = (to, from) => (Number.isFinite(from) ? from + (to - from) * now.share : to);
  return isList(end) ? Float64Array.from(end, (to, i) => between(to, start[i])) : between(end, start);
}
