// Building elements. Strings only ever become text nodes, so mail cannot become markup.

export const $ = (selector, root = document) => root.querySelector(selector);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `h("a.link", {href, onclick}, "text", child)`. Empty attributes and children are left out. */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (value || value === 0) element.setAttribute(key, value);
  }
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export const typing = () => document.activeElement.matches("input:not([type=checkbox])");

/** A click handler that ignores the rest of a double click, which would land on the next item's button. */
export const once = (act) => (event) => event.detail > 1 || act();

export const keycap = (key) => h("kbd", { "aria-hidden": "true" }, key.toUpperCase());

export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const nameOf = (person) => person.name || person.address;
