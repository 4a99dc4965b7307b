// The page of a module, or of some of its functions. print/html/module_page.c writes the data.
import { element, shortNames } from "./dom.js";
import { drawText } from "./lines.js";
import { Listing } from "./listing.js";
import { FunctionTitles, Heading } from "./rows.js";

class SourceNote {
  constructor(path, label, source) {
    Object.assign(this, { path, label, source });
  }

  get text() {
    return `${this.label} ${this.source}`;
  }

  draw(pattern) {
    const label = element("span", "place", drawText(this.label, pattern));
    label.title = this.path;
    return element("div", "note source", label, this.source && " ", drawText(this.source, pattern));
  }
}

function addSources(listing, { locations, files, texts }) {
  const names = shortNames(files);
  for (const [number, file, line, text] of locations) {
    const note = new SourceNote(files[file], `${names[file]}:${line}`, texts[text] ?? "");
    listing.rowOfLine(number).note = note;
  }
  listing.hasNotes = locations.length > 0;
  let path = "";
  for (const row of listing.rows) {
    path = row.note?.path ?? (row.line.depth ? path : "");
    row.file = path;
  }
}

export function modulePage(data) {
  const listing = new Listing(new FunctionTitles().add(data.entryPoints), { hasAnchors: true });
  let rows = listing.add(data.lines, 0);
  const functions = rows.filter((row) => row.isFunction);
  if (data.references.length) {
    const heading = new Heading(0, "Declarations and functions that are used above", {
      isMajor: true,
    });
    rows = rows.concat(heading, listing.add(data.references, 1));
  }
  addSources(listing, data);
  return {
    paths: [data.name],
    rows,
    stops: functions,
    contentsTitle: "Functions",
    contents: functions.map((row) => ({ row, caption: row.functionTitle })),
  };
}
