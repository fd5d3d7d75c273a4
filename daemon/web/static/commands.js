// What the user can do to items.

import { api } from "./api.js";
import { askEdit, askSnooze } from "./dialogs.js";
import { h, keycap, once, plural } from "./dom.js";
import { load, pick, state } from "./state.js";
import { toast } from "./toast.js";
import { inTurn, typedAhead } from "./turns.js";
import { agentName } from "./words.js";

const isOpen = (item) => item.open;

// `fits` picks the items that a command applies to, and `ask` gets what else it needs from the user.
export const COMMANDS = {
  accept: { key: "a", label: "Accept", past: "Accepted", fits: (item) => item.open && item.status !== "accepted" },
  done: { key: "d", label: "Done", past: "Finished", fits: isOpen },
  reopen: { key: "r", label: "Reopen", past: "Reopened", fits: (item) => !item.open },
  wake: { key: "w", label: "Wake", past: "Woke", fits: (item) => item.open && item.wakes_label },
  snooze: { key: "s", label: "Snooze", past: "Snoozed", fits: isOpen, ask: (items, save) => askSnooze(save) },
  edit: {
    key: "e",
    label: "Edit",
    past: "Edited",
    fits: (item, at, items) => items.length === 1,
    ask: ([item], save) => askEdit(item, state.data.agents, save),
  },
  dismiss: { key: "x", label: "Dismiss", past: "Dismissed", fits: isOpen },
  "not-a-task": { key: "t", label: "Not a task", past: "Not a task:", fits: isOpen },
};

const GONE = 410;
const steps = []; // what this tab can undo, oldest first

/** `choose` gives the items when the command's turn comes. */
export function run(name, choose) {
  typedAhead(() => {
    const command = COMMANDS[name];
    const items = choose().filter(command.fits);
    if (!items.length) return;
    const save = async (fields, close) => {
      const ids = items.map((item) => item.id);
      const { step } = await api(`decisions/${name}`, { ids, ...fields });
      close?.();
      pick(ids, false);
      await load();
      const what = ids.length > 1 ? plural(ids.length, "item") : `“${items[0].title}”`;
      offerUndo(step, `${command.past} ${what}`, ids.length);
    };
    return command.ask ? command.ask(items, save) : save();
  });
}

/** The cursor goes to the new item only if the user is `waiting`: the models may take a while to load. */
export async function add(text, waiting) {
  const { step, item } = await api("items", { text }, { slow: true });
  const facts = [agentName(item.agent), item.due_label && `due ${item.due_label}`].filter(Boolean).join(", ");
  await inTurn(async () => {
    await load(waiting() ? item.id : null);
    offerUndo(step, `Added “${item.title}” (${facts})`, 1);
  });
}

export function undo() {
  typedAhead(async () => {
    const last = steps.at(-1);
    if (!last) return toast("Nothing to undo");
    const { ids } = await api("undo", { step: last.step }).catch((error) => {
      if (error.status === GONE) steps.pop(); // After any other fault, it can be tried again.
      throw error;
    });
    steps.pop();
    await load(ids[0]);
    const left = last.count - ids.length;
    toast(`Undone${left ? `, except ${plural(left, "item")} changed elsewhere` : ""}: ${last.message}`);
  });
}

function offerUndo(step, message, count) {
  steps.push({ step, message, count });
  toast(message, { undo });
}

/** A button for each command that fits any of the items. */
export function commandButtons(items) {
  const names = Object.keys(COMMANDS).filter((name) => items.some(COMMANDS[name].fits));
  const likeliest = items.every((item) => item.open && item.looks_done) ? "done" : names[0];
  return names.map((name) => {
    const { key, label } = COMMANDS[name];
    const attributes = { type: "button", class: name === likeliest && "primary", "aria-keyshortcuts": key };
    return h("button", { ...attributes, onclick: once(() => run(name, () => items)) }, label, keycap(key));
  });
}
