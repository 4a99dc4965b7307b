// Making elements, and other small helpers. Text from a module only ever becomes text nodes.

const RIGHT_TO_LEFT =
  "\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc" + "\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}";
const RIGHT_TO_LEFT_WORDS = new RegExp(`([${RIGHT_TO_LEFT}]+(?: +[${RIGHT_TO_LEFT}]+)*)`, "u");

export const byId = (id) => document.getElementById(id);

// Hebrew or Arabic words are isolated, or they would reorder the signs and numbers around them.
function textNodes(text) {
  return text
    .split(RIGHT_TO_LEFT_WORDS)
    .map((part, index) =>
      index % 2 ? Object.assign(document.createElement("bdi"), { textContent: part }) : part,
    );
}

// Children are nodes, strings, or lists of those.
export function append(parent, ...children) {
  for (const child of children.flat(Infinity)) {
    if (typeof child !== "string") parent.append(child);
    else if (child) for (const node of textNodes(child)) parent.append(node);
  }
  return parent;
}

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  return append(made, children);
}

export function linkTo(row, className, ...children) {
  return Object.assign(element("a", className, children), { href: `#${row.anchor}` });
}

// The nearest element around a node, or the node itself, that matches. Null if there is none.
export function closest(node, selector) {
  return (node instanceof Element ? node : node?.parentElement)?.closest(selector) ?? null;
}

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// How many items a list starts with for which the test holds. It must hold for no later one.
export function countLeading(list, test) {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Files go by the last part of their path, unless two have the same.
export function shortNames(paths) {
  const names = paths.map((path) => path.split(/[/\\]/).at(-1));
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.map((name, index) => (counts.get(name) > 1 ? paths[index] : name));
}
