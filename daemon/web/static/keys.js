// The keyboard, and its help.

import { COMMANDS, run, undo } from "./commands.js";
import { closeDetail, covering, openDetail, takeFirstAction } from "./detail.js";
import { $, fill, h, typing } from "./dom.js";
import { focusCursor } from "./list.js";
import { current, loadMore, moveTo, pick, position, shownIds, state, targets } from "./state.js";
import { inTurn, typedAhead } from "./turns.js";

/** Details that cover the list hide its selection too. */
const chosen = () => (covering() ? [current()].filter(Boolean) : targets());

function step(by) {
  typedAhead(async () => {
    const last = state.groups.findLast((group) => group.items.length);
    if (by > 0 && last?.more && last.items.at(-1).id === state.cursor) await loadMore(last.name);
    const next = state.items[position() + by];
    if (next) moveTo(next.id);
    if (!covering() && !typing()) focusCursor();
  });
}

function toggle() {
  if (state.cursor) pick([state.cursor], !state.picked.has(state.cursor));
}

function escape() {
  if (!covering()) inTurn(() => pick(shownIds(), false));
  closeDetail();
}

function focusField(selector) {
  closeDetail();
  $(selector).select();
  $(selector).focus();
}

const help = () => $("#keys").showModal();

// The keys, what the help says, what they do, and how the help shows them.
const KEYS = [
  [["j", "ArrowDown"], "Next item", () => step(1), "J"],
  [["k", "ArrowUp"], "Previous item", () => step(-1), "K"],
  [["Enter"], "Open the details", () => state.cursor && openDetail()],
  [["o"], "Take the prepared action", () => typedAhead(takeFirstAction)],
  ...Object.entries(COMMANDS).map(([name, { key, label }]) => [[key], label, () => run(name, chosen)]),
  [["u"], "Undo", undo],
  [[" "], "Select", () => typedAhead(toggle), "Space"],
  [["*"], "Select all that are shown", () => typedAhead(() => pick(shownIds(), true))],
  [["Escape"], "Back, or select none", escape, "Esc"],
  [["n"], "Add a to-do", () => focusField("#add input")],
  [["/"], "Search", () => focusField("#search input")],
  [[..."123456"], "Go to a view", (key) => $("#views").children[key - 1]?.click(), "1–6"],
  [["?"], "This help", help],
];

/** Whether the focused element has its own use for the key. */
function taken({ key, target }) {
  if (typing()) return key !== "Escape";
  if (key === "Enter" || key === " ") return target.matches("a, button:not(.summary), summary, input");
  return key.startsWith("Arrow") && $("#detail").contains(target);
}

const singleKeys = $("#single-keys");
singleKeys.checked = localStorage.getItem("single-keys") !== "false";
singleKeys.onchange = () => localStorage.setItem("single-keys", singleKeys.checked);
$("#show-keys").onclick = help;

const capOf = ([key]) => (key.length > 1 ? key : key.toUpperCase());
fill(
  $("#keys dl"),
  KEYS.map(([keys, what, , cap]) => h("div", {}, h("dt", {}, what), h("dd", {}, h("kbd", {}, cap ?? capOf(keys))))),
);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if ($("dialog[open]") || $("#app").hidden || taken(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const [keys, , act] = KEYS.find(([bound]) => bound.includes(key)) ?? [];
  if (!act || (/^\S$/.test(key) && !singleKeys.checked)) return;
  event.preventDefault();
  if (key === "Escape") event.target.blur();
  // Holding a key down moves through the list, but never decides more than one item.
  if (!event.repeat || keys.at(-1).startsWith("Arrow")) act(key);
});
