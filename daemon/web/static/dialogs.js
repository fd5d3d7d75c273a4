// The dialogs for editing and snoozing.

import { $, capital, fill, h } from "./dom.js";
import { dropTypedAhead, inTurn } from "./turns.js";
import { agentName } from "./words.js";

for (const dialog of document.querySelectorAll("dialog")) {
  $("[data-close]", dialog).onclick = () => dialog.close();
}

/** The dialog stays open, with the reason, until `save` succeeds. */
function ask(dialog, save) {
  const error = $(".error", dialog);
  let saving = false;
  fill(error);
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    const fields = Object.fromEntries(new FormData(event.target, event.submitter));
    await inTurn(async () => {
      try {
        await save(fields, () => dialog.close());
      } catch (failure) {
        if (!dialog.open) throw failure;
        fill(error, capital(failure.message));
      }
    });
    saving = false;
  };
  dropTypedAhead();
  dialog.showModal();
}

/** A due date as the user would type it, in their own zone. */
function typed(due) {
  if (!due?.includes("T")) return due ?? "";
  const moment = new Date(due);
  return new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** Only fields that the user changed are saved, so that mail may still update the others. */
export function askEdit(item, agents, save) {
  const fields = $("#edit form").elements;
  const before = { title: item.title, due: typed(item.due), list: item.list, agent: item.agent };
  fill(fields.agent, agents.map((agent) => h("option", { value: agent }, capital(agentName(agent)))));
  for (const [name, value] of Object.entries(before)) fields[name].value = value;
  ask($("#edit"), (after, close) => {
    const changes = Object.entries(after).filter(([name, value]) => value !== before[name]);
    return changes.length ? save(Object.fromEntries(changes), close) : close();
  });
}

export function askSnooze(save) {
  const dialog = $("#snooze");
  $("input", dialog).value = "";
  dialog.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    const choice = [...dialog.querySelectorAll("[name=choice]")].find((it) => it.ariaKeyShortcuts === key);
    if (choice && !event.target.matches("input") && !event.ctrlKey && !event.metaKey) choice.click();
  };
  ask(dialog, ({ choice, until }, close) => save({ until: choice ?? until }, close));
}
