// Shows the rows that are not folded away. They are cut into chunks, and only those near the view
// are drawn, so a page of any size stays quick. The others are empty boxes of about their height.
import { closest, countLeading, element } from "./dom.js";

const CHUNK_ROWS = 48;
const ROW_HEIGHT = 18; // as in the style sheet, for a line that does not wrap
const FEW_CHUNKS = 8; // so many are all drawn
const OUTDENT_STEP = 8; // levels

export class View extends EventTarget {
  current = null; // the row that the keys act on
  showsDirectives = false;
  #pattern = null;
  #shown = []; // rows
  #chunks = [];
  #drawn = new Set(); // chunks
  #lastPlace = null;

  // It sends "move" whenever the scroll position, the current row or a fold has changed.
  constructor(box, rows) {
    super();
    this.box = box;
    this.rows = rows;
    this.#layOut();
    this.#update();
    box.addEventListener("scroll", () => this.#update());
    box.addEventListener("focusin", ({ target }) => this.#setCurrent(this.rowAround(target)));
    new ResizeObserver(() => this.#scrollTo(this.#lastPlace)).observe(box);
    addEventListener("beforeprint", () => this.#chunks.forEach((chunk) => this.#draw(chunk)));
  }

  // ---- Chunks ----

  #layOut() {
    // Chromium would go on showing a selection whose ends are gone, and copy only what is drawn.
    if (this.box.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
    this.#shown = [];
    for (let index = 0; index < this.rows.length;) {
      const row = this.rows[index];
      if (this.canShow(row)) this.#shown.push(row);
      index = row.folded ? row.end : index + 1;
    }
    this.#chunks = [];
    this.#drawn.clear();
    for (let first = 0; first < this.#shown.length; first += CHUNK_ROWS) {
      const chunk = { rows: this.#shown.slice(first, first + CHUNK_ROWS), box: element("div") };
      chunk.box.style.height = `${chunk.rows.length * ROW_HEIGHT}px`;
      this.#chunks.push(chunk);
    }
    this.box.replaceChildren(
      element(
        "div",
        "",
        this.#chunks.map((chunk) => chunk.box),
      ),
    );
  }

  #draw(chunk) {
    if (this.#drawn.has(chunk)) return;
    this.#drawn.add(chunk);
    chunk.box.style.height = "";
    for (const row of chunk.rows) {
      const drawn = row.draw(this.#pattern);
      drawn.dataset.row = row.index;
      drawn.tabIndex = -1;
      drawn.classList.toggle("current", row === this.current);
      chunk.box.append(drawn);
    }
  }

  #erase(chunks) {
    const heights = chunks.map((chunk) => chunk.box.getBoundingClientRect().height);
    chunks.forEach((chunk, index) => {
      this.#drawn.delete(chunk);
      chunk.box.style.height = `${heights[index]}px`;
      chunk.box.replaceChildren();
    });
  }

  // From the top of the view to that of an element.
  #offsetOf(drawn) {
    return drawn.getBoundingClientRect().top - this.box.getBoundingClientRect().top;
  }

  #chunksBetween(top, bottom) {
    const countAbove = (y) => countLeading(this.#chunks, (chunk) => this.#offsetOf(chunk.box) <= y);
    return this.#chunks.slice(Math.max(countAbove(top) - 1, 0), Math.max(countAbove(bottom), 1));
  }

  // The first and last chunks stay drawn, since "select all" ends there.
  #update() {
    const height = this.box.clientHeight;
    const inView = this.#chunksBetween(0, height);
    const steady = (inView.find((chunk) => this.#drawn.has(chunk)) ?? inView[0]).box;
    const offset = this.#offsetOf(steady);
    const near =
      this.#chunks.length > FEW_CHUNKS
        ? this.#chunksBetween(-height / 2, (height * 3) / 2)
        : this.#chunks;
    const wanted = new Set([...near, this.#chunks[0], this.#chunks.at(-1)]);
    const inUse = [document.activeElement, getSelection().anchorNode, getSelection().focusNode];
    this.#erase(
      [...this.#drawn].filter(
        (chunk) => !wanted.has(chunk) && !inUse.some((node) => chunk.box.contains(node)),
      ),
    );
    for (const chunk of wanted) this.#draw(chunk);
    this.#scrollBy(this.#offsetOf(steady) - offset);
    this.#lastPlace = this.#findPlace();
    this.#outdent(this.#lastPlace);
    this.dispatchEvent(new Event("move"));
  }

  // Deep code would leave no room, so the levels that all rows in view have are left out.
  #outdent({ index, offset }) {
    const top = this.rows[index];
    const first = this.#positionOf(top);
    const inView = this.#shown.slice(first, first + 1 + this.box.clientHeight / ROW_HEIGHT);
    const least = Math.min(...inView.map((row) => row.level));
    const outdent = `${least - (least % OUTDENT_STEP)}`;
    if (this.box.style.getPropertyValue("--outdent") === outdent) return;
    this.box.style.setProperty("--outdent", outdent);
    this.#scrollBy(this.#offsetOf(this.#needRow(top)) - offset);
  }

  // Needless scrolling would cut short a smooth scroll that is under way.
  #scrollBy(distance) {
    if (Math.abs(distance) >= 1) this.box.scrollTop += distance;
  }

  // ---- Rows ----

  canShow(row) {
    return this.showsDirectives || !row.isDirective;
  }

  rowAround(node) {
    return this.rows[closest(node, ".row")?.dataset.row] ?? null;
  }

  #drawnRow(row) {
    return row && this.box.querySelector(`[data-row="${row.index}"]`);
  }

  // Among the rows that are shown. A hidden row has the position of the one before it.
  #positionOf(row) {
    return Math.max(countLeading(this.#shown, (other) => other.index <= row.index) - 1, 0);
  }

  // The shown row that is so many rows further down, or else the first or last.
  rowAfter(row, distance) {
    const position = this.#positionOf(row) + distance;
    return this.#shown[Math.min(Math.max(position, 0), this.#shown.length - 1)];
  }

  #needRow(row) {
    const position = this.#positionOf(row);
    this.#draw(this.#chunks[Math.floor(position / CHUNK_ROWS)]);
    return this.#drawnRow(this.#shown[position]);
  }

  #isInView(row) {
    const drawn = this.#drawnRow(row);
    return (
      Boolean(drawn) &&
      this.#offsetOf(drawn) > -ROW_HEIGHT / 2 &&
      this.#offsetOf(drawn) + ROW_HEIGHT <= this.box.clientHeight + 1
    );
  }

  // The row that the reader is at: the current one if that is in view, or else the top one.
  get here() {
    return this.#isInView(this.current) ? this.current : this.rows[this.#lastPlace.index];
  }

  #setCurrent(row) {
    if (!row || row === this.current) return;
    this.#drawnRow(this.current)?.classList.remove("current");
    this.#drawnRow(row)?.classList.add("current");
    this.current = row;
    this.dispatchEvent(new Event("move"));
  }

  focus() {
    (this.#isInView(this.current) ? this.#drawnRow(this.current) : this.box).focus({
      preventScroll: true,
    });
  }

  // ---- Places. A place is a row's index, and how far below the top of the view that row is. ----

  #findPlace() {
    const [chunk] = this.#chunksBetween(1, 1);
    this.#draw(chunk);
    const above = countLeading(chunk.box.children, (drawn) => this.#offsetOf(drawn) <= 1);
    return this.#placeOf(chunk.rows[Math.max(above - 1, 0)]);
  }

  #placeOf(row) {
    return { index: row.index, offset: this.#offsetOf(this.#needRow(row)) };
  }

  // Twice, since near the end there may be room to scroll only once the rows there are drawn.
  #scrollTo({ index, offset }) {
    for (let round = 0; round < 2; round++) {
      this.#scrollBy(this.#offsetOf(this.#needRow(this.rows[index])) - offset);
      this.#update();
    }
  }

  // Draws all anew after a change to what is shown. The focus stays where it was.
  #refresh(place) {
    const hadFocus = this.box.contains(document.activeElement);
    const wasOnButton = hadFocus && document.activeElement.matches("button");
    this.#layOut();
    this.#scrollTo(place);
    if (hadFocus) this.focus();
    if (wasOnButton) this.#drawnRow(this.current)?.querySelector("button")?.focus();
  }

  #reveal(row) {
    let wasHidden = false;
    for (let outer = row.parent; outer; outer = outer.parent) {
      wasHidden ||= outer.folded;
      outer.folded = false;
    }
    if (wasHidden) this.#refresh(this.#lastPlace);
  }

  // Makes a row the current one and brings it into view. `align` is "top"; or else a row that is
  // out of view goes to the "middle", or just inside the nearest "edge".
  goTo(row, align = "middle") {
    const hadFocus = this.box.contains(document.activeElement);
    this.#reveal(row);
    if (align === "top" || !this.#isInView(row)) {
      const height = this.box.clientHeight;
      const isBelow = row.index > this.#lastPlace.index;
      const edge = isBelow ? Math.max(height - this.#needRow(row).offsetHeight, 0) : 0;
      this.#scrollTo({ index: row.index, offset: { top: 0, middle: height / 3, edge }[align] });
    }
    this.#setCurrent(row);
    if (hadFocus && this.rowAround(document.activeElement) !== row) this.focus();
  }

  // ---- Changing what is shown ----

  setFolded(row, folded) {
    this.#setCurrent(row);
    row.folded = folded;
    this.#refresh(this.#placeOf(row));
  }

  // Folding closes the outermost rows only, so that opening one shows all that it holds.
  setAllFolded(folded) {
    for (const row of this.rows) row.folded = folded && row.opens && !row.parent;
    this.#refresh(folded ? this.#foldedPlace() : this.#placeOf(this.here));
  }

  #foldedPlace() {
    let row = this.here;
    while (row.parent) row = row.parent;
    return { index: row.index, offset: this.box.clientHeight / 3 };
  }

  setShowsDirectives(shows) {
    this.showsDirectives = shows;
    this.#refresh(this.#placeOf(this.here));
  }

  // Marks the matches of a search. Null for none.
  setPattern(pattern) {
    if (pattern === this.#pattern) return;
    this.#pattern = pattern;
    this.#refresh(this.#lastPlace);
  }

  // ---- States, for the browser's history ----

  save() {
    const folded = this.rows.filter((row) => row.folded).map((row) => row.index);
    const place = this.#findPlace();
    return { place, folded, current: this.current?.index, rowCount: this.rows.length };
  }

  // Returns false for a state from before the page was made anew with other rows.
  restore(state) {
    if (state?.rowCount !== this.rows.length) return false;
    const folded = new Set(state.folded);
    for (const row of this.rows) row.folded = folded.has(row.index);
    this.current = this.rows[state.current] ?? null;
    this.#refresh(state.place);
    return true;
  }
}
