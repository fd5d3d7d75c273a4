// The list of items, and the bar for a selection of them.

import { badges, dueBadge } from "./badges.js";
import { commandButtons, COMMANDS, run } from "./commands.js";
import { openDetail } from "./detail.js";
import { $, capital, fill, h, nameOf, once, plural } from "./dom.js";
import { icon } from "./icons.js";
import { events, loadMore, moveTo, pick, position, shownIds, state, targets } from "./state.js";
import { inTurn } from "./turns.js";
import { agentName, SECTIONS, VIEWS } from "./words.js";

const PLAIN_STATUS = { review: "suggested", unsure: "unsure", done: "done" };
const QUICK = { accept: "accept", done: "check", reopen: "reopen", dismiss: "dismiss" };
const list = $("#list");

const age = (days) => (days ? plural(days, "day") : "since today");

function pickRow(event, item) {
  const ends = [position(), state.items.findIndex(({ id }) => id === item.id)];
  const range = event.shiftKey ? state.items.slice(Math.min(...ends), Math.max(...ends) + 1) : [item];
  pick(range.map(({ id }) => id), event.target.checked);
  moveTo(item.id);
}

function quickButton(name, item) {
  const { label } = COMMANDS[name];
  const attributes = { type: "button", title: label, "aria-label": `${label}: ${item.title}`, tabindex: -1 };
  return h("button.quiet", { ...attributes, onclick: once(() => run(name, () => [item])) }, icon(QUICK[name]));
}

function row(item, group) {
  const others = group.person ? item.people.slice(1) : item.people;
  const people = others.slice(0, 2).map(nameOf).join(", ") + (others.length > 2 ? ` +${others.length - 2}` : "");
  const tick = (event) => pickRow(event, item);
  const open = () => {
    moveTo(item.id);
    openDetail();
  };
  return h(
    "li.row",
    { "data-id": item.id, class: item.open ? "" : `closed ${item.status}` },
    h("input", { type: "checkbox", title: "Select", "aria-label": `Select: ${item.title}`, onclick: tick }),
    h(
      "button.summary",
      { type: "button", onclick: open },
      h("span.title", { dir: "auto" }, item.title),
      dueBadge(item),
      h(
        "span.facts",
        {},
        item.list === "waiting" && item.open && h("span.fact", {}, `Waiting ${age(item.age_days)}`),
        people && h("bdi.fact.people", {}, group.person ? `with ${people}` : people),
        h("span.fact", {}, capital(agentName(item.agent))),
        badges(item, PLAIN_STATUS[state.view]),
      ),
    ),
    h("span.quick", {}, Object.keys(QUICK).map((name) => COMMANDS[name].fits(item) && quickButton(name, item))),
  );
}

function section(group) {
  const title = group.person ? nameOf(group.person) : SECTIONS[group.name];
  const count = `${group.items.length}${group.more || group.partial ? "+" : ""}`;
  const more = () => inTurn(() => loadMore(group.name));
  return h(
    "section",
    { class: group.name },
    title && h("h2", {}, h("bdi", {}, title), " ", h("span.count", {}, count)),
    h("ul", {}, group.items.map((item) => row(item, group))),
    group.more && h("button.quiet.more", { type: "button", onclick: more }, "Show more"),
  );
}

function emptyView() {
  const [title, text] = VIEWS[state.view].empty;
  return h("div.empty", {}, icon(state.view === "review" ? "check" : state.view), h("h2", {}, title), h("p", {}, text));
}

export function focusCursor() {
  ($(".row.current .summary") ?? $("#title")).focus({ preventScroll: true });
}

/** Only the current row is in the tab order, so that Tab leads on to its details. */
function drawMarks() {
  for (const element of list.querySelectorAll(".row")) {
    const id = Number(element.dataset.id);
    const [box, summary] = element.children;
    const here = id === state.cursor;
    element.classList.toggle("current", here);
    summary.ariaCurrent = here ? "true" : null;
    box.tabIndex = summary.tabIndex = here ? 0 : -1;
    box.checked = state.picked.has(id);
  }
  list.classList.toggle("picking", state.picked.size > 0);
}

function drawBulk() {
  const bar = $("#bulk");
  const every = shownIds();
  const choose = (label, on) => {
    const onclick = () => {
      pick(every, on);
      focusCursor();
    };
    return h("button.quiet", { type: "button", onclick }, label);
  };
  bar.hidden = !state.picked.size;
  fill(
    bar,
    !bar.hidden && [
      h("strong", { role: "status" }, `${state.picked.size} selected`),
      state.picked.size < every.length && choose(`All ${every.length}`, true),
      choose("None", false),
      h("span.commands", {}, commandButtons(targets())),
    ],
  );
}

let shownCursor = null;

/** A refresh in the background must not scroll the list away from where the user is reading. */
function revealCursor() {
  if (state.cursor !== shownCursor) $(".row.current")?.scrollIntoView({ block: "nearest" });
  shownCursor = state.cursor;
}

let shownGroups = "";

events.addEventListener("view", () => {
  const groups = state.groups.filter((group) => group.items.length);
  // Redrawing moves the focus, which a screen reader would announce at every refresh.
  const fresh = JSON.stringify([state.view, Boolean(state.data), groups]);
  if (fresh !== shownGroups) fill(list, groups.length ? groups.map(section) : state.data && emptyView());
  if (fresh !== shownGroups || !state.picked.size) drawBulk();
  shownGroups = fresh;
  drawMarks();
  revealCursor();
  if (document.activeElement === document.body) focusCursor();
});

events.addEventListener("cursor", () => {
  drawMarks();
  revealCursor();
});

events.addEventListener("picked", () => {
  drawMarks();
  drawBulk();
});
