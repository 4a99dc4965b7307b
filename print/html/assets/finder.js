// The search, and the marked uses of a value. Either gives a list of rows to step through.
import { byId, countLeading, plural } from "./dom.js";

// The search ignores case, and "%12" does not find "%123".
function patternFor(query) {
  const escaped = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(/[%@#]\d+$/.test(query) ? `${escaped}(?!\\d)` : escaped, "gi");
}

// One rule marks all mentions, also those in rows that are drawn later.
function markSymbol(sheet, symbol, style) {
  const rule = symbol ? `[data-symbol="${CSS.escape(symbol)}"] { ${style} }` : "";
  if (sheet.textContent !== rule) sheet.textContent = rule;
}

export class Finder extends EventTarget {
  matches = []; // rows, in order
  #view;
  #navigation;
  #field = byId("query");
  #test = null; // says whether a row matches
  #start = null; // the view's state when the typing began

  // It sends "change" when there are other matches.
  constructor(view, navigation) {
    super();
    this.#view = view;
    this.#navigation = navigation;
    this.#field.addEventListener("input", () => this.#search());
    this.#field.addEventListener("blur", () => {
      this.#start = null;
    });
    this.#field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.step(event.shiftKey ? -1 : 1);
    });
    byId("next-match").addEventListener("click", () => this.step(1));
    byId("previous-match").addEventListener("click", () => this.step(-1));
    view.addEventListener("move", () => this.#showCount());
    view.box.addEventListener("mouseover", ({ target }) =>
      markSymbol(byId("hovered"), target.closest("a")?.dataset.symbol, "background: var(--same)"),
    );
    this.#showCount();
  }

  #find(test, { pattern = null, symbol = null } = {}) {
    this.#test = test;
    markSymbol(byId("marked"), symbol, "background: var(--same); outline: 1px solid");
    this.#view.setPattern(pattern);
    this.findAgain();
  }

  // For when other rows can be shown.
  findAgain() {
    const rows = this.#test ? this.#view.rows : [];
    this.matches = rows.filter((row) => this.#view.canShow(row) && this.#test(row));
    this.#showCount();
    this.dispatchEvent(new Event("change"));
  }

  #showCount() {
    const { matches } = this;
    const current = this.#view.current;
    const before = countLeading(matches, (row) => row.index < current?.index);
    const count =
      current && matches[before] === current
        ? `${before + 1} of ${matches.length}`
        : plural(matches.length, "line");
    byId("match-count").value = this.#field.value.trim() ? count : "";
    byId("next-match").disabled = byId("previous-match").disabled = !matches.length;
  }

  // Each letter searches anew from where the typing began, and closes the folds that were opened
  // for the letters before.
  #search() {
    if (this.#start) {
      this.#view.restore(this.#start);
    } else {
      this.#navigation.leave();
      this.#start = this.#view.save();
    }
    const query = this.#field.value.trim();
    const pattern = query ? patternFor(query) : null;
    const test = (row) => row.texts.some((text) => text.search(pattern) >= 0);
    this.#find(pattern && test, { pattern });
    const from = this.#view.here.index;
    const first = this.matches.find((row) => row.index >= from) ?? this.matches[0];
    if (first) this.#view.goTo(first);
  }

  focus() {
    this.#field.focus();
    this.#field.select();
  }

  markUses(symbol, word) {
    this.#field.value = word;
    this.#find((row) => row.lines.some((line) => line.mentions(symbol, word)), { symbol });
  }

  markRows(test, label) {
    this.#field.value = label;
    this.#find(test);
  }

  clear() {
    this.markRows(null, "");
  }

  // Goes to the next match for 1 and to the one before for -1, around the ends.
  step(direction) {
    const { matches } = this;
    if (!matches.length) return;
    const { here, current } = this.#view;
    const passed = here.index + (direction > 0 && here === current ? 1 : 0);
    const next = countLeading(matches, (row) => row.index < passed);
    this.#view.goTo(matches.at((direction > 0 ? next : next - 1) % matches.length));
    this.#start = null;
  }
}
