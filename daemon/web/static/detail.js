// The current item in full: beside the list in a wide window, and over it in a narrow one.

import { actionList } from "./actions.js";
import { api } from "./api.js";
import { badges, dueBadge } from "./badges.js";
import { commandButtons } from "./commands.js";
import { conversation } from "./conversation.js";
import { $, capital, fill, h, nameOf } from "./dom.js";
import { icon } from "./icons.js";
import { current, events, state } from "./state.js";
import { agentName } from "./words.js";

const pane = $("#detail");
const narrow = matchMedia("(max-width: 1099px)");
let shown = null;
let loading = Promise.resolve();

export const covering = () => $("#main").inert;

function cover(on) {
  pane.classList.toggle("open", on);
  $("#main").inert = on;
}

export function openDetail() {
  cover(narrow.matches);
  pane.focus();
}

export function closeDetail() {
  cover(false);
  $(".row.current .summary")?.focus();
}

export async function takeFirstAction() {
  await loading;
  if (shown?.id === state.cursor) $(".action.first .go", pane)?.click();
}

function facts(item) {
  const words = item.due_text && h("span.said", {}, `“${item.due_text}”`);
  const rows = {
    Due: (item.due || words) && [dueBadge(item), words],
    [item.list === "mine" ? "For" : "From"]: item.people.map(nameOf).join(", "),
    Agent: capital(agentName(item.agent)),
  };
  return Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
}

const backButton = () => h("button.quiet.back", { type: "button", onclick: closeDetail }, icon("back"), "Back");

function replace(item, ...parts) {
  const hadFocus = pane.contains(document.activeElement);
  if (item?.id !== shown?.id) pane.scrollTop = 0;
  shown = item;
  fill(pane, backButton(), parts);
  if (hadFocus) pane.focus({ preventScroll: true });
}

/** The details of the item before must not stay, as keys would then act on an item other than the one in sight. */
const drawFault = (error) => replace(null, h("p.error", { role: "alert" }, capital(error.message)));

function draw(item) {
  if (JSON.stringify(item) === JSON.stringify(shown)) return;
  const actions = item.actions.filter((action) => action.kind !== "message"); // Each message has its own link.
  replace(
    item,
    h("p.kicker", {}, `${item.list === "mine" ? "Mine" : "Waiting on"} · #${item.id}`, badges(item)),
    h("h2", { dir: "auto" }, item.title),
    h("dl.about", {}, facts(item)),
    h("div.commands", {}, commandButtons([item])),
    actions.length > 0 && [h("h3", {}, "Prepared for you"), actionList(actions)],
    item.conversation.length > 0 && [
      h("h3", {}, "Conversation"),
      h("p.subject", { dir: "auto" }, item.subject || "No subject"),
      conversation(item.conversation),
    ],
  );
}

let latest = 0;

function refresh() {
  const ticket = ++latest;
  const id = current()?.id;
  if (!id) {
    shown = null;
    fill(pane);
    cover(false);
  } else if (!state.fault || id !== shown?.id) {
    loading = api(`items/${id}`).then(
      (item) => ticket === latest && draw(item),
      (error) => ticket === latest && drawFault(error),
    );
  }
}

// An unchanged list says nothing of the conversation, or of whether the details loaded.
for (const name of ["view", "same", "cursor"]) events.addEventListener(name, refresh);
narrow.addEventListener("change", () => cover(false));
