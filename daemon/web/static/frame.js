// What surrounds the list: the views, the heading, and the health of accounts and task lists.

import { $, capital, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { events, state } from "./state.js";
import { VIEWS } from "./words.js";

const links = Object.entries(VIEWS)
  .filter(([name]) => name !== "search")
  .map(([name, { title }]) => h("a", { href: `#${name}` }, icon(name), h("span", {}, title), " ", h("span.count")));
fill($("#views"), links);

/** Messages name commands between backticks. */
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

function drawViews() {
  const { title, about } = VIEWS[state.view];
  const counts = state.data?.counts ?? {};
  for (const link of links) {
    const name = link.hash.slice(1);
    link.ariaCurrent = name === state.view ? "page" : null;
    fill($(".count", link), counts[name] && counts[name].toLocaleString());
  }
  fill($("#title"), title);
  fill($("#subtitle"), about);
  document.title = `${title}${counts[state.view] ? ` (${counts[state.view]})` : ""} – Smart To-Do`;
}

const FAULTS = { broken: "Needs you", stale: "Out of date", retrying: "Trying again" };
const STOPPED = { name: "Smart To-Do", state: "stopped", detail: "Not running" };
const NO_ACCOUNT = { name: "No mail account", state: "new", detail: "Run `smart-todo init`" };
let shownProblems = "";

function healthLine({ kind, name, state: condition, detail }) {
  const summary = FAULTS[condition] ?? capital(detail);
  const label = kind === "task list" ? `${name} (tasks)` : name;
  return h("li", { class: condition }, h("strong", {}, label), " ", h("span", {}, withCode(summary)));
}

function drawHealth() {
  const parts = state.fault?.unreachable ? [STOPPED] : state.data?.health;
  if (parts) fill($("#health"), h("ul", {}, (parts.length ? parts : [NO_ACCOUNT]).map(healthLine)));

  const problems = [state.fault?.message, ...(parts ?? []).map((part) => part.warning)].filter(Boolean).map(capital);
  // Drawn only when they change, since a screen reader speaks them each time.
  if (problems.join() !== shownProblems) fill($("#problems"), problems.map((it) => h("p", {}, withCode(it))));
  shownProblems = problems.join();
}

events.addEventListener("view", () => {
  if (state.fault) $("#app").hidden = !$("#locked").hidden;
  drawViews();
  drawHealth();
});
