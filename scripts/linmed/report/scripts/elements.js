// Parts of the page, built so that text always stays text and the focus is never lost.

import { integer } from "linmed/format";

export const byId = (id) => document.getElementById(id);
const present = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of present(children)) node.append(child);
  return node;
}

export const paragraph = (className, ...children) => element("p", { className }, children);
export const button = (label, onclick, more = {}) =>
  element("button", { type: "button", onclick, ...more }, label);

/** A disabled button would drop the focus, so this one is only marked. */
export const setUsable = (control, usable) => control.setAttribute("aria-disabled", !usable);
export const isUsable = (control) => control.getAttribute("aria-disabled") !== "true";

export function focusOn(node) {
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}

/** Replace the content. If the focus was in it, it goes to the same id, or else to the container. */
export function fill(container, ...children) {
  const focused = document.activeElement;
  const wasInside = container.contains(focused);
  container.replaceChildren();
  for (const child of present(children)) container.append(child);
  const shown = container.hasChildNodes() ? container : container.parentElement;
  if (wasInside && !focused.isConnected) focusOn(byId(focused.id) ?? shown);
}

export function jumpTo(node) {
  node.scrollIntoView();
  focusOn(node);
}

/** Do something that changes the height of what stands above a node, without moving the node. */
export function keepInPlace(node, act) {
  const before = node.getBoundingClientRect().top;
  act();
  scrollBy(0, node.getBoundingClientRect().top - before);
}

/** A button that copies text. Where the clipboard is refused, it selects the `source` instead. */
export function copyButton(label, source, textOf = () => source.innerText) {
  const copy = button(
    label,
    async () => {
      try {
        await navigator.clipboard.writeText(textOf());
        copy.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(source);
        copy.textContent = "Selected";
      }
    },
    { className: "small", onblur: () => (copy.textContent = label) },
  );
  return copy;
}

/** The first `most` of the items, and a button that shows the rest. */
export function expandable(items, most, show = (item) => item) {
  const list = element("span");
  // A comma shares its item's box, so that no line starts with one.
  const entry = (item, index, { length }) => [
    index ? " " : "",
    element("span", { className: "entry" }, show(item), index + 1 < length ? "," : ""),
  ];
  const showFirst = (number) => fill(list, items.slice(0, number).map(entry));
  if (items.length <= most + 1) {
    showFirst(items.length);
    return list;
  }
  const toggle = button("", () => setOpen(toggle.getAttribute("aria-expanded") !== "true"), {
    className: "link",
  });
  function setOpen(open) {
    showFirst(open ? items.length : most);
    toggle.textContent = open ? "show fewer" : `and ${integer(items.length - most)} more`;
    toggle.setAttribute("aria-expanded", open);
  }
  setOpen(false);
  return element("span", {}, list, " ", toggle);
}

/** A small table of `[name, ...numbers]` rows, of which the first is its head. */
export function numberTable([head, ...body], properties) {
  const row = (tag, [name, ...numbers]) =>
    element(
      "tr",
      {},
      element(tag, { className: "breaks" }, name),
      numbers.map((value) => element(tag, { className: "number" }, value)),
    );
  return element(
    "table",
    properties,
    row("th", head),
    body.map((cells) => row("td", cells)),
  );
}

export function swatch(colour) {
  const box = element("i", { className: "swatch" });
  box.style.color = colour;
  return box;
}

/** Fill a tab list with `{title, size}`, and return a function that marks one as open. */
export function tabList(list, tabs, open) {
  const buttons = tabs.map((tab) =>
    button(
      [tab.title, tab.size != null && element("small", {}, integer(tab.size))],
      () => open(tab),
      { role: "tab" },
    ),
  );
  list.append(...buttons);
  return (shown) => {
    for (const [index, each] of buttons.entries())
      each.setAttribute("aria-selected", tabs[index] === shown);
  };
}
