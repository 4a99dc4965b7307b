// The page of a diff, and its rows. print/diff/side_by_side.c writes the data.
import { element } from "./dom.js";
import { drawLine, Line } from "./lines.js";
import { drawCounts, FunctionTitles, Heading, Row } from "./rows.js";

const SIDES = [
  { column: "old", sign: "−", changeTag: "del" },
  { column: "new", sign: "+", changeTag: "ins" },
];

class DiffRow extends Row {
  // Where the two sides are equal, the old one is only a line number.
  constructor(hunk, [before, after]) {
    super(hunk.depth + 1);
    const read = (fields) => (Array.isArray(fields) ? new Line(fields, hunk.functionName) : null);
    this.hunk = hunk;
    this.differs = typeof before !== "number";
    this.new = read(after);
    this.old = this.differs ? read(before) : this.new;
    this.oldNumber = this.differs ? this.old?.number : before;
    this.lines = this.differs ? [this.old, this.new].filter(Boolean) : [this.new];
  }

  get leastDepth() {
    return Math.min(...this.lines.map((line) => line.depth));
  }

  get level() {
    return this.leastDepth - this.hunk.outdent;
  }

  lineIn(column) {
    return this[column];
  }

  // A definition may be outside all hunks, so a click only marks the uses of a value.
  targetOf(symbol, span) {
    return span.style === "jump" ? null : this;
  }

  get location() {
    return this.hunk.location;
  }

  #drawSide({ column, sign, changeTag }, pattern) {
    const line = this[column];
    if (!line) return element("div", `side ${column}`);
    return element(
      "div",
      `side ${column}`,
      element("span", "line-number", `${(column === "old" ? this.oldNumber : line.number) || ""}`),
      element("span", "sign", this.differs ? sign : ""),
      drawLine(line, this, pattern, { changeTag, outdent: this.hunk.outdent }),
    );
  }

  draw(pattern) {
    const sides = SIDES.map((side) => this.#drawSide(side, pattern));
    return element("div", this.differs ? "row differs" : "row", sides);
  }
}

export class Hunk extends Heading {
  // `titlePrefix` goes before the function's name in the bar above the rows.
  constructor({ functionName = "", title, rows }, depth, functionTitles, titlePrefix = "") {
    const functionTitle = functionTitles.of(functionName) || "outside functions";
    const path = title.slice(functionName.length).trim();
    super(depth, `${functionTitle}${functionName || !path ? " " : ": "}${path}`.trim());
    Object.assign(this, { functionName, functionTitle, path, titlePrefix });
    this.rows = rows.map((row) => new DiffRow(this, row));
    const count = (column) => this.rows.filter((row) => row.differs && row[column]).length;
    this.counts = { added: count("new"), removed: count("old") };
    this.outdent = this.rows.reduce((least, row) => Math.min(least, row.leastDepth), Infinity);
  }

  get location() {
    return {
      title: this.titlePrefix + this.functionTitle,
      details: element("span", "", this.path),
    };
  }
}

export function totalCounts(hunks) {
  const sum = (key) => hunks.reduce((total, hunk) => total + hunk.counts[key], 0);
  return { added: sum("added"), removed: sum("removed") };
}

export const rowsOfHunks = (hunks) => hunks.flatMap((hunk) => [hunk, ...hunk.rows]);

// An entry for each function, and under it one for each hunk with its first changed line.
// Line numbers are those of the new side.
function listChanges(hunks) {
  const groups = [];
  for (const hunk of hunks) {
    if (groups.at(-1)?.[0].functionName !== hunk.functionName) groups.push([]);
    groups.at(-1).push(hunk);
  }
  const member = (row) => {
    const first = row.rows.find((inner) => inner.differs);
    const before = row.rows.slice(0, row.rows.indexOf(first));
    const number = first.new?.number ?? before.at(-1)?.new.number ?? "";
    const caption = `${number} ${first.lines.at(-1).text}`;
    return { row, caption, counts: row.counts, className: "member" };
  };
  return groups.flatMap((group) => [
    {
      row: group[0],
      caption: group[0].functionTitle,
      counts: totalCounts(group),
      className: "group",
    },
    ...group.map(member),
  ]);
}

export function diffPage(data) {
  const titles = new FunctionTitles().add(data.entryPoints.flat());
  const hunks = data.hunks.map((hunk) => new Hunk(hunk, 0, titles));
  return {
    paths: data.names,
    summary: hunks.length ? drawCounts(totalCounts(hunks)) : "",
    rows: hunks.length ? rowsOfHunks(hunks) : [new Heading(0, "No difference", { isMajor: true })],
    stops: hunks,
    stopsAreChanges: true,
    contentsTitle: "Changes",
    contents: listChanges(hunks),
    startsWithContents: true,
  };
}
