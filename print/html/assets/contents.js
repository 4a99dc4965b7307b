// The list of functions, changes or passes beside the rows, and the bar that says where one is.
import { append, byId, countLeading, element, linkTo } from "./dom.js";
import { drawCounts } from "./rows.js";

const HAS_ROOM = matchMedia("(min-width: 1100px)"); // as in the style sheet

export class Contents {
  #view;
  #entries; // of {row, caption, counts, className}, in the order of the rows
  #links;
  #current = null; // the link for where the reader is
  #box = byId("contents");

  constructor(view, page) {
    this.#view = view;
    this.#entries = page.contents;
    this.#links = page.contents.map(({ row, caption, counts, className }) => {
      const link = linkTo(row, className, element("span", "", caption), drawCounts(counts));
      return Object.assign(link, { tabIndex: -1, title: caption });
    });
    append(this.#box, this.#links, page.contentsFooter ?? []);
    byId("menu").textContent = page.contentsTitle;
    byId("menu").disabled = !this.#links.length;
    byId("menu").addEventListener("click", () =>
      this.#box.hidden ? this.focus() : this.#show(false),
    );
    this.#box.addEventListener("keydown", (event) => this.#onKey(event));
    this.#box.addEventListener("click", ({ target }) => target.closest("a") && this.leave());
    view.box.addEventListener("pointerdown", () => this.leave());
    view.addEventListener("move", () => this.#follow());
    HAS_ROOM.addEventListener("change", () => this.leave());
    this.#show(Boolean(page.startsWithContents) && HAS_ROOM.matches && this.#links.length > 0);
    this.#follow();
  }

  #show(isShown) {
    this.#box.hidden = !isShown;
    byId("menu").setAttribute("aria-expanded", isShown);
  }

  focus() {
    if (!this.#current) return;
    this.#show(true);
    this.#current.focus();
  }

  // Closes the list where it covers the rows.
  leave() {
    if (!HAS_ROOM.matches) this.#show(false);
  }

  // The list is one stop for Tab, and the arrows move within it.
  #onKey(event) {
    const index = this.#links.indexOf(event.target);
    const last = this.#links.length - 1;
    const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: last }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    this.#links[next]?.focus();
  }

  #linkFor(row) {
    const count = countLeading(this.#entries, (entry) => entry.row.index <= row.index);
    return this.#links[Math.max(count - 1, 0)];
  }

  #follow() {
    const link = this.#linkFor(this.#view.here);
    if (!link || link === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    this.#current?.setAttribute("tabindex", -1);
    this.#current = link;
    link.setAttribute("aria-current", "location");
    link.tabIndex = 0;
    link.scrollIntoView({ block: "nearest" });
  }

  // Shows beside each entry how many of these rows it has.
  countMatches(rows) {
    const counts = new Map();
    for (const row of rows) {
      if (!(row.index >= this.#entries[0]?.row.index)) continue;
      const link = this.#linkFor(row);
      counts.set(link, (counts.get(link) ?? 0) + 1);
    }
    for (const link of this.#links) {
      if (counts.has(link)) link.dataset.matches = counts.get(link);
      else delete link.dataset.matches;
    }
  }
}

export function followLocation(view) {
  let shown = null;
  const update = () => {
    if (view.here === shown) return;
    shown = view.here;
    const { title, details } = shown.location;
    byId("location").replaceChildren();
    append(byId("location"), element("b", "", title), details);
  };
  view.addEventListener("move", update);
  update();
}
