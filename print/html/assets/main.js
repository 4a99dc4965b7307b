// Builds the page from its data, and gives the clicks and keys their meaning.
//
//   module.js, diff.js, report.js   turn the data into a title, rows and a table of contents
//   rows.js, listing.js, lines.js   the rows, and how each is drawn
//   view.js                         scrolling and folding
//   navigation.js, finder.js, contents.js, copy.js   links, the search, the side bar, copying
import { Contents, followLocation } from "./contents.js";
import { handleCopying } from "./copy.js";
import { data } from "./data.js";
import { diffPage } from "./diff.js";
import { append, byId, countLeading, plural, shortNames } from "./dom.js";
import { Finder } from "./finder.js";
import { modulePage } from "./module.js";
import { Navigation } from "./navigation.js";
import { reportPage } from "./report.js";
import { linkRows } from "./rows.js";
import { View } from "./view.js";

const page = { module: modulePage, diff: diffPage, report: reportPage }[data.kind](data);
linkRows(page.rows);
showFrame();
const view = new View(byId("rows"), page.rows);
const contents = new Contents(view, page);
const navigation = new Navigation(view);
const finder = new Finder(view, navigation);
finder.addEventListener("change", () => contents.countMatches(finder.matches));
followLocation(view);
handleCopying(view);
handleButtons();
if (page.stopsAreChanges) countChanges();
addEventListener("click", onClick);
addEventListener("keydown", onKey);
view.focus();

// ---- The header ----

function hasWarning(row) {
  return row.lines.some(
    (line) => line.text.includes("diverge") && line.spans.some((span) => span.style === "warning"),
  );
}

function showFrame() {
  const paths = page.paths.map((path) => path || "module");
  document.title = shortNames(paths).join(" → ");
  append(byId("title"), document.title).title = paths.join(" → ");
  append(byId("summary"), page.summary ?? "");
  byId("changes").hidden = !page.stopsAreChanges;
  byId("directives").hidden = !page.rows.some((row) => row.isDirective);
  byId("divergence").hidden = !page.rows.some(hasWarning);
  const highest = page.rows.reduce(
    (most, row) => Math.max(most, row.lines.at(-1)?.number ?? 0, row.oldNumber ?? 0),
    0,
  );
  byId("rows").style.setProperty("--digits", `${highest}`.length);
}

function handleButtons() {
  const actions = {
    fold: () => view.setAllFolded(true),
    unfold: () => view.setAllFolded(false),
    "next-change": () => goToStop(1),
    "previous-change": () => goToStop(-1),
    divergence: () => {
      finder.markRows(hasWarning, "divergent");
      finder.step(1);
    },
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  byId("directives").addEventListener("change", ({ target }) => {
    view.setShowsDirectives(target.checked);
    finder.findAgain();
  });
}

// ---- Stops: the hunks or the functions of a page ----

// How many start at or before this row.
function stopsUpTo(index) {
  return countLeading(page.stops, (stop) => stop.index <= index);
}

function goToStop(direction) {
  const { index } = view.here;
  const stop = page.stops[direction > 0 ? stopsUpTo(index) : stopsUpTo(index - 1) - 1];
  if (stop) view.goTo(stop, "top");
}

function countChanges() {
  const total = page.stops.length;
  const update = () => {
    const number = stopsUpTo(view.here.index);
    byId("change-count").value = number ? `change ${number} of ${total}` : plural(total, "change");
  };
  view.addEventListener("move", update);
  update();
}

// ---- Clicks and keys ----

function onClick(event) {
  const row = view.rowAround(event.target);
  if (event.target.matches("button.fold")) view.setFolded(row, !row.folded);
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { symbol, hash = link.hash } = link.dataset;
  if (symbol && event.detail && !getSelection().isCollapsed) return; // the end of a drag
  const target = navigation.rowAt(hash);
  if (symbol) finder.markUses(symbol, link.textContent);
  if (target !== row) navigation.follow(target);
  if (!view.box.contains(document.activeElement)) view.focus();
}

function foldOrLeave(row) {
  if (row.opens && !row.folded) view.setFolded(row, true);
  else if (row.parent) view.goTo(row.parent);
}

// The first press of an arrow picks the row at the top, if the current one is out of view.
function moveBy(distance) {
  const { here, current } = view;
  view.goTo(view.rowAfter(here, here === current ? distance : 0), "edge");
}

function escape() {
  if (view.box.contains(document.activeElement)) finder.clear();
  contents.leave();
  view.focus();
}

// What a key does while the focus is in the rows.
function rowAction({ key, target }) {
  const row = view.here;
  const toggle = () => row.opens && view.setFolded(row, !row.folded);
  return {
    ArrowDown: () => moveBy(1),
    ArrowUp: () => moveBy(-1),
    Home: () => view.goTo(view.rowAfter(row, -Infinity)),
    End: () => view.goTo(view.rowAfter(row, Infinity)),
    ArrowLeft: () => foldOrLeave(row),
    ArrowRight: () => row.folded && view.setFolded(row, false),
    Enter: target.matches("a, button") ? () => target.click() : toggle,
  }[key];
}

function actionFor(event) {
  const { key, shiftKey, target } = event;
  const withControl = event.ctrlKey || event.metaKey;
  if (event.altKey) return null;
  // The browser's own search would see only the rows that are drawn.
  if (withControl && key === "f") return () => finder.focus();
  if (key === "F3" || (withControl && key.toLowerCase() === "g"))
    return () => finder.step(shiftKey ? -1 : 1);
  if (withControl || byId("keys").matches(":popover-open")) return null;
  if (key === "Escape") return escape;
  if (target === byId("query")) return null;
  const anywhere = {
    "/": () => finder.focus(),
    n: () => finder.step(1),
    N: () => finder.step(-1),
    j: () => goToStop(1),
    k: () => goToStop(-1),
    m: () => contents.focus(),
  }[key];
  return anywhere ?? (view.box.contains(target) && !shiftKey ? rowAction(event) : null);
}

function onKey(event) {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}
