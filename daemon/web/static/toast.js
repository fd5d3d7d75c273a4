// One line of news at the foot of the page, which screen readers speak.

import { $, capital, fill, h, keycap, once } from "./dom.js";

const SECONDS = 8;
let timer;

export function toast(message, { undo, failed } = {}) {
  const button = undo && h("button.quiet", { type: "button", onclick: once(undo) }, "Undo", keycap("u"));
  fill($("#toast"), h("div", { class: failed && "failed" }, h("span", {}, capital(message)), button));
  clearTimeout(timer);
  timer = setTimeout(() => fill($("#toast")), SECONDS * 1000);
}

export const complain = (error) => toast(error.message, { failed: true });
