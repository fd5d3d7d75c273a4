// What is on show, and loading it. Whoever draws listens for "view", "same", "cursor" and "picked".

import { api, Unreachable } from "./api.js";
import { dropTypedAhead } from "./turns.js";

export const events = new EventTarget();
const announce = (name) => events.dispatchEvent(new Event(name));

export const state = {
  view: "review",
  query: "",
  pages: {}, // how many pages of each section were asked for
  data: null, // the server's last answer
  fault: null, // why there is no newer one
  groups: [],
  items: [], // in the order shown
  cursor: null, // an item's id
  picked: new Set(),
};

export const current = () => state.items.find((item) => item.id === state.cursor);

export const position = () => state.items.findIndex((item) => item.id === state.cursor);

export const shownIds = () => state.items.map((item) => item.id);

/** What a command applies to. */
export const targets = () =>
  state.items.filter((item) => (state.picked.size ? state.picked.has(item.id) : item.id === state.cursor));

export function moveTo(id) {
  state.cursor = id;
  announce("cursor");
}

export function pick(ids, on) {
  for (const id of ids) state.picked[on ? "add" : "delete"](id);
  announce("picked");
}

export function show(view, query = "") {
  Object.assign(state, { view, query, pages: {}, cursor: null, items: [], picked: new Set(), data: null });
  return load();
}

export function loadMore(section) {
  state.pages[section] = (state.pages[section] ?? 1) + 1;
  return load();
}

/** Fetch the view again. The cursor goes to `prefer`, stays on its item, or takes the place of one that left. */
export async function load(prefer) {
  const query = new URLSearchParams({ q: state.query, ...state.pages });
  const [data, error] = await api(`views/${state.view}?${query}`).then(
    (answer) => [answer, null],
    (failure) => [state.data, failure],
  );
  if (error) dropTypedAhead();
  const fault = error && { message: error.message, unreachable: error instanceof Unreachable };
  if (JSON.stringify([data, fault]) === JSON.stringify([state.data, state.fault])) return announce("same");

  const at = Math.max(position(), 0);
  const nearest = [...state.items.slice(at), ...state.items.slice(0, at).reverse()].map((item) => item.id);
  const groups = (data?.sections ?? []).flatMap((section) => (section.name === "people" ? byPerson(section) : section));
  const items = groups.flatMap((group) => group.items);
  const ids = new Set(items.map((item) => item.id));
  const cursor = [prefer, ...nearest, items[0]?.id].find((id) => ids.has(id)) ?? null;
  const picked = new Set([...state.picked].filter((id) => ids.has(id)));
  Object.assign(state, { data, fault, groups, items, cursor, picked });
  announce("view");
}

function byPerson({ name, items, more }) {
  const people = new Map();
  for (const item of items) {
    const person = item.people[0] ?? { name: "No one in particular", address: "" };
    if (!people.has(person.address)) people.set(person.address, { name, person, items: [] });
    people.get(person.address).items.push(item);
  }
  return [...people.values()].map((group, at) => ({ ...group, partial: more, more: more && at === people.size - 1 }));
}
