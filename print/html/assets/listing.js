// The rows of a module's text, for its own page and for the input of a pass report.
import { element, linkTo, plural } from "./dom.js";
import { drawLine, Line } from "./lines.js";
import { Row } from "./rows.js";

const ENCLOSING_SHOWN = 4;

class CodeRow extends Row {
  // What stands beside the code: an object with `text` to search, and `draw(pattern)`.
  note = null;
  file = ""; // of the source that the line comes from

  constructor(listing, line, depth, functionTitle) {
    super(depth);
    Object.assign(this, { listing, line, functionTitle, lines: [line] });
    this.isDirective = line.text.startsWith("#");
  }

  get anchor() {
    return this.listing.hasAnchors ? `L${this.line.number}` : super.anchor;
  }

  get isFunction() {
    return !this.line.depth && this.line.text.startsWith("func ");
  }

  get texts() {
    return this.note ? [this.line.text, this.note.text] : [this.line.text];
  }

  targetOf(symbol, span) {
    return span.defines ? this : this.listing.definitionOf(symbol);
  }

  // Such as "if %3", "else" or "loop", for a row that opens a region.
  get regionTitle() {
    const keyword = this.line.spans.find(({ style }) => style === "jump" || style === "keyword");
    return this.line.text.slice(keyword?.start).split(/ [({]/)[0];
  }

  get location() {
    const enclosing = [];
    for (let row = this.parent; row?.line?.depth; row = row.parent) enclosing.push(row);
    const links = enclosing
      .slice(0, ENCLOSING_SHOWN)
      .reverse()
      .map((row) => ["> ", Object.assign(linkTo(row, "", row.regionTitle), { tabIndex: -1 }), " "]);
    const path = element("span", "", enclosing.length > ENCLOSING_SHOWN ? "> ... " : "", links);
    return {
      title: this.listing.titlePrefix + (this.functionTitle || "outside functions"),
      details: [path, element("span", "file", this.file)],
    };
  }

  draw(pattern) {
    const code = drawLine(this.line, this, pattern);
    if (this.folded) code.dataset.omitted = `… ${plural(this.end - this.index - 1, "line")}`;
    else if (this.isFunction && !this.opens && this.line.text.endsWith("{"))
      code.dataset.omitted = "… }";
    const number = element("span", "line-number", `${this.line.number}`);
    const side = element("div", "side", number, this.drawFoldButton(), code);
    const note = this.note?.draw(pattern) ?? (this.listing.hasNotes ? element("div", "note") : []);
    return element("div", this.isDirective ? "row directive" : "row", side, note);
  }
}

export class Listing {
  rows = [];
  hasNotes = false;
  #titles;
  #byNumber = new Map();
  #definitions = new Map(); // symbol -> row

  constructor(functionTitles, { hasAnchors = false, titlePrefix = "" } = {}) {
    this.#titles = functionTitles;
    Object.assign(this, { hasAnchors, titlePrefix });
  }

  // Adds rows for these lines, `depth` levels down, and returns them.
  add(lines, depth) {
    let scope = "";
    return lines.map((fields) => {
      const line = new Line(fields);
      const defined = line.spans.filter((span) => span.defines);
      if (!line.depth && line.text[0] !== "}")
        scope = line.text.startsWith("func ") ? defined[0].text : "";
      line.scope = scope;
      const row = new CodeRow(this, line, depth + line.depth, this.#titles.of(scope));
      for (const span of defined) this.#definitions.set(line.symbolOf(span), row);
      this.#byNumber.set(line.number, row);
      this.rows.push(row);
      return row;
    });
  }

  definitionOf(symbol) {
    return this.#definitions.get(symbol);
  }

  rowOfLine(number) {
    return this.#byNumber.get(number);
  }
}
