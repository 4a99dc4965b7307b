// The page of a pass report: the input, with what became of each instruction, and then a diff for
// each pass that changed something. print/diff/pass_report.c writes the data.
import { Hunk, rowsOfHunks, totalCounts } from "./diff.js";
import { element, linkTo, plural } from "./dom.js";
import { drawText } from "./lines.js";
import { Listing } from "./listing.js";
import { FunctionTitles, Heading } from "./rows.js";

// The passes that changed an instruction and the one that removed it, each with a link to the row.
class FateNote {
  changes = [];
  removal = null;

  // A list of plain text and of {caption, row}.
  get #parts() {
    const changes = this.changes.flatMap((change, index) => [index ? ", " : "changed by ", change]);
    if (!this.removal) return changes;
    return ["removed by ", this.removal, ...(changes.length ? ["; earlier ", ...changes] : [])];
  }

  get text() {
    return this.#parts.map((part) => part.caption ?? part).join("");
  }

  draw(pattern) {
    return element(
      "div",
      "note",
      this.#parts.map((part) =>
        part.row ? linkTo(part.row, "", drawText(part.caption, pattern)) : drawText(part, pattern),
      ),
    );
  }
}

class Report {
  sections = []; // of {heading, rows}
  hunks = [];
  idleRuns = new Map(); // the name of a pass -> how often it changed nothing
  passCount = 0;
  #titles = null;
  #input = null;

  addInput({ input, entryPoints, lines }) {
    this.#titles = new FunctionTitles().add(entryPoints);
    this.#input = new Listing(this.#titles, { titlePrefix: "input: " });
    this.#input.hasNotes = true;
    const heading = new Heading(0, "The input, and what became of each instruction", {
      isMajor: true,
    });
    heading.folded = true;
    this.sections.push({ heading, caption: "input", name: input, rows: this.#input.add(lines, 1) });
  }

  addPass({ pass, entryPoints, hunks: hunkData, fates }) {
    const caption = `${++this.passCount}. ${pass}`;
    this.#titles.add(entryPoints);
    const hunks = hunkData.map((hunk) => new Hunk(hunk, 1, this.#titles, `${caption}: `));
    const heading = new Heading(0, caption, { isMajor: true, counts: totalCounts(hunks) });
    const rows = rowsOfHunks(hunks);
    const byOldNumber = new Map(rows.map((row) => [row.oldNumber, row]));
    for (const [origin, oldNumber, isRemoved] of fates) {
      const note = (this.#input.rowOfLine(origin).note ??= new FateNote());
      const event = {
        caption: `${pass} (${this.passCount})`,
        row: byOldNumber.get(oldNumber) ?? heading,
      };
      if (isRemoved) note.removal = event;
      else note.changes.push(event);
    }
    this.sections.push({ heading, caption, rows });
    this.hunks = this.hunks.concat(hunks);
  }

  addIdleRun({ pass }) {
    this.idleRuns.set(pass, (this.idleRuns.get(pass) ?? 0) + 1);
  }
}

function drawIdleRuns(idleRuns) {
  if (!idleRuns.size) return [];
  const total = [...idleRuns.values()].reduce((sum, count) => sum + count);
  const names = [...idleRuns].map(([pass, count]) => (count > 1 ? `${pass} ×${count}` : pass));
  const summary = element("summary", "", `${plural(total, "run")} changed nothing`);
  return element(
    "details",
    "",
    summary,
    names.map((name) => element("div", "", name)),
  );
}

export function reportPage(data) {
  const report = new Report();
  for (const step of data.steps) {
    if (step.lines) report.addInput(step);
    else if (step.hunks) report.addPass(step);
    else report.addIdleRun(step);
  }
  const { sections } = report;
  const rows = sections.flatMap(({ heading, rows: inner }) => [heading, ...inner]);
  if (!report.passCount) {
    rows.push(new Heading(0, sections.length ? "No pass changed anything" : "No pass has run"));
  }
  return {
    paths: [sections[0]?.name],
    summary: "what each pass changed",
    rows,
    stops: report.hunks,
    stopsAreChanges: true,
    contentsTitle: "Passes",
    contents: sections.map(({ heading, caption }) => ({
      row: heading,
      caption,
      counts: heading.counts,
    })),
    contentsFooter: drawIdleRuns(report.idleRuns),
    startsWithContents: true,
  };
}
