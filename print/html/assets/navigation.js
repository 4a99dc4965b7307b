// Links and the browser's history. Each entry keeps the place and the folds as they were left.
import { Heading } from "./rows.js";

const SAVE_DELAY = 150; // milliseconds; browsers limit how often history may be written

export class Navigation {
  #view;
  #timer = 0;

  constructor(view) {
    this.#view = view;
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.#arrive());
    view.addEventListener("move", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#save(), SAVE_DELAY);
    });
    this.#arrive();
  }

  #save() {
    history.replaceState(this.#view.save(), "");
  }

  #arrive() {
    if (this.#view.restore(history.state)) return;
    const row = this.rowAt(location.hash);
    if (row) this.#show(row);
  }

  #show(row) {
    const startsPart = row instanceof Heading || row.isFunction;
    this.#view.goTo(row, startsPart ? "top" : "middle");
    if (startsPart && row.folded) this.#view.setFolded(row, false);
  }

  rowAt(hash) {
    return hash ? this.#view.rows.find((row) => `#${row.anchor}` === hash) : null;
  }

  // Makes "back" return to the present place.
  leave(hash = location.hash) {
    this.#save();
    history.pushState(history.state, "", hash || undefined);
  }

  follow(row) {
    this.leave(`#${row.anchor}`);
    this.#show(row);
    this.#save();
  }
}
