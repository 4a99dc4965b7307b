// A line of IR text, and drawing it with its highlighting.
import { data } from "./data.js";
import { append, element } from "./dom.js";

const DEFINES = 1;
const IS_DIVERGENT = 2;
const NODE_SHIFT = 2;

// The numbers come in groups that start with the distance from the last range, and a length.
function readRanges(numbers, groupSize) {
  const ranges = [];
  for (let i = 0, end = 0; i < numbers.length; i += groupSize) {
    const start = end + numbers[i];
    end = start + numbers[i + 1];
    ranges.push({ start, end, group: i });
  }
  return ranges;
}

export class Line {
  // `scope` is the name of the function around the line, if any.
  constructor([number, depth, indent, text, spanNumbers, changedNumbers = []], scope = "") {
    Object.assign(this, { number, depth, indent, text, spanNumbers, changedNumbers, scope });
  }

  // The words that have a style. They are decoded on demand, since few lines are ever drawn.
  get spans() {
    return readRanges(this.spanNumbers, 4).map(({ start, end, group }) => {
      const details = this.spanNumbers[group + 3];
      return {
        start,
        end,
        text: this.text.slice(start, end),
        style: data.styles[this.spanNumbers[group + 2]],
        defines: Boolean(details & DEFINES),
        isDivergent: Boolean(details & IS_DIVERGENT),
        node: details >>> NODE_SHIFT,
      };
    });
  }

  // A key that is the same for all mentions of one value or control node. Null for other words.
  symbolOf(span) {
    if (span.style === "global") return span.text;
    if (span.style === "local") return `${span.text} in ${this.scope}`;
    return span.style === "jump" ? `node ${span.node}` : null;
  }

  mentions(symbol, word) {
    return (
      (symbol.startsWith("node") || this.text.includes(word)) &&
      this.spans.some((span) => this.symbolOf(span) === symbol)
    );
  }
}

// A part of a text, in which the ranges of each layer are wrapped in that layer's element.
function drawLayers(text, start, end, layers) {
  if (!layers.length || start === end) return text.slice(start, end);
  const [{ ranges, wrap }, ...inner] = layers;
  const parts = [];
  let done = start;
  for (const range of ranges) {
    if (range.end <= start || range.start >= end) continue;
    const from = Math.max(range.start, start);
    parts.push(drawLayers(text, done, from, inner));
    done = Math.min(range.end, end);
    parts.push(append(wrap(range), drawLayers(text, from, done, inner)));
  }
  parts.push(drawLayers(text, done, end, inner));
  return parts;
}

function matchLayer(text, pattern) {
  const matches = pattern ? [...text.matchAll(pattern)] : [];
  const ranges = matches.map(({ index, 0: found }) => ({
    start: index,
    end: index + found.length,
  }));
  return { ranges, wrap: () => element("mark") };
}

// Plain text, with the matches of a search marked. The pattern may be null.
export function drawText(text, pattern) {
  return drawLayers(text, 0, text.length, [matchLayer(text, pattern)]);
}

function drawSpan(line, span, row) {
  const className = span.isDivergent ? `${span.style} divergent` : span.style;
  const symbol = line.symbolOf(span);
  const target = symbol && row.targetOf(symbol, span);
  if (!target) return element("span", className);
  // It has no href, since a selection cannot start on a real link, and most lines start with one.
  const link = Object.assign(element("a", className), { role: "link", tabIndex: 0 });
  Object.assign(link.dataset, { symbol, hash: `#${target.anchor}` });
  return link;
}

// Changed words go into a `changeTag` element. `outdent` levels of indentation are left out.
export function drawLine(line, row, pattern, { changeTag = "", outdent = 0 } = {}) {
  const code = element(
    "code",
    "",
    drawLayers(line.text, 0, line.text.length, [
      { ranges: line.spans, wrap: (span) => drawSpan(line, span, row) },
      { ranges: readRanges(line.changedNumbers, 2), wrap: () => element(changeTag) },
      matchLayer(line.text, pattern),
    ]),
  );
  code.style.setProperty("--level", line.depth - outdent);
  return code;
}
