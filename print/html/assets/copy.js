// Copying gives the IR text of one column from one end of the selection to the other, with the
// lines between that are folded, hidden or not drawn.
import { closest } from "./dom.js";

function columnAt(node) {
  if (closest(node, ".note, .heading")) return "note";
  return closest(node, ".old") ? "old" : "new";
}

// How much of a line's text lies before an end of the selection.
function offsetIn(drawnRow, column, node, offset) {
  const cell = drawnRow.contains(closest(node, "code"))
    ? closest(node, "code")
    : (drawnRow.querySelector(`.${column} code`) ?? drawnRow.querySelector("code"));
  if (!cell) return 0;
  const before = document.createRange();
  before.selectNodeContents(cell);
  const order = before.comparePoint(node, offset);
  if (order) return order < 0 ? 0 : Infinity;
  before.setEnd(node, offset);
  return before.toString().length;
}

// Null if the selection holds no row.
function selectedText(view, range, column) {
  const drawn = [...view.box.querySelectorAll(".row")].filter((row) => range.intersectsNode(row));
  if (!drawn.length) return null;
  const first = view.rowAround(drawn[0]);
  const last = view.rowAround(drawn.at(-1));
  const start = offsetIn(drawn[0], column, range.startContainer, range.startOffset);
  const end = offsetIn(drawn.at(-1), column, range.endContainer, range.endOffset);
  const endsWhole = end >= (last.lineIn(column)?.text.length ?? 0);
  const rows = view.rows.slice(first.index, endsWhole && last.folded ? last.end : last.index + 1);
  const texts = rows
    .filter((row) => row.lineIn(column))
    .map((row) => {
      const line = row.lineIn(column);
      const from = row === first ? start : 0;
      const text = line.text.slice(from, row === last ? end : Infinity);
      return text && !from && rows.length > 1 ? " ".repeat(line.indent) + text : text;
    });
  return texts.join("\n") + (endsWhole && rows.length > 1 && texts.at(-1) ? "\n" : "");
}

export function handleCopying(view) {
  const { dataset } = view.box;
  dataset.column = "new";
  view.box.addEventListener("mousedown", ({ target, shiftKey, button }) => {
    if (!shiftKey && !button) dataset.column = columnAt(target);
  });
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if ((ctrlKey || metaKey) && key === "a" && dataset.column === "note") dataset.column = "new";
  });
  addEventListener("copy", (event) => {
    const selection = getSelection();
    if (selection.isCollapsed || dataset.column === "note" || closest(event.target, "input"))
      return;
    // Firefox cuts a selection into pieces around what cannot be selected.
    const range = selection.getRangeAt(0).cloneRange();
    const { endContainer, endOffset } = selection.getRangeAt(selection.rangeCount - 1);
    range.setEnd(endContainer, endOffset);
    const text = selectedText(view, range, dataset.column);
    if (text === null) return;
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  });
}
