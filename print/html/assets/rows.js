// Every page is a flat list of rows. A row holds those after it that are deeper, and can fold them.
import { element } from "./dom.js";
import { drawText } from "./lines.js";

export class Row {
  lines = []; // the IR text that it shows
  folded = false;
  isDirective = false; // such rows are shown on request only

  // linkRows() sets these.
  index = 0;
  end = 0; // the index after the rows that it holds
  parent = null;

  constructor(depth) {
    this.depth = depth;
  }

  get anchor() {
    return `R${this.index}`;
  }

  get opens() {
    return this.end > this.index + 1;
  }

  // How many levels its text is indented by.
  get level() {
    return this.lines[0]?.depth ?? 0;
  }

  // All that a search looks at.
  get texts() {
    return this.lines.map((line) => line.text);
  }

  // The line that is copied when the selection is in this column, if any.
  lineIn() {
    return this.lines[0];
  }

  // What the bar above the rows says: what must stay in view, and then further details.
  get location() {
    return { title: "", details: [] };
  }

  drawFoldButton() {
    if (!this.opens) return element("span", "fold");
    const button = element("button", "fold");
    button.setAttribute("aria-label", "Fold");
    button.setAttribute("aria-expanded", !this.folded);
    return button;
  }
}

export class Heading extends Row {
  constructor(depth, caption, { isMajor = false, counts = null } = {}) {
    super(depth);
    Object.assign(this, { caption, isMajor, counts });
  }

  get texts() {
    return [this.caption];
  }

  get location() {
    return { title: this.caption, details: [] };
  }

  draw(pattern) {
    const caption = element("span", "caption", drawText(this.caption, pattern));
    const className = this.isMajor ? "row heading major" : "row heading";
    return element("div", className, this.drawFoldButton(), caption, drawCounts(this.counts));
  }
}

export function drawCounts(counts) {
  if (!counts) return [];
  return element(
    "span",
    "counts",
    element("span", "added", `+${counts.added}`),
    " ",
    element("span", "removed", `−${counts.removed}`),
  );
}

export function linkRows(rows) {
  let open = null; // the innermost row that may hold the next
  rows.forEach((row, index) => {
    for (; open && open.depth >= row.depth; open = open.parent) open.end = index;
    row.index = index;
    row.parent = open;
    open = row;
  });
  for (; open; open = open.parent) open.end = rows.length;
}

// What to call a function. One that has no name of its own goes by that of its entry point.
export class FunctionTitles {
  #entryPoints = new Map();

  add(entryPoints) {
    for (const [name, quoted] of entryPoints) this.#entryPoints.set(name, quoted?.slice(1, -1));
    return this;
  }

  of(name) {
    const entryPoint = this.#entryPoints.get(name);
    const isSame = [`@${entryPoint}`, `@"${entryPoint}"`].includes(name);
    return !entryPoint || isSame ? name : `${entryPoint} (${name})`;
  }
}
