// Starts the page: the address, the two text boxes, and staying up to date.

import "./frame.js";
import "./keys.js";
import { takeToken } from "./api.js";
import { add } from "./commands.js";
import { closeDetail } from "./detail.js";
import { $, fill, typing } from "./dom.js";
import { icon } from "./icons.js";
import { focusCursor } from "./list.js";
import { load, show, state } from "./state.js";
import { complain } from "./toast.js";
import { inTurn } from "./turns.js";
import { VIEWS } from "./words.js";

const REFRESH_MS = 15_000;
const TYPING_PAUSE_MS = 150;
const search = $("#search input");
const typed = $("#add input");

function addressedView() {
  const name = location.hash.slice(1);
  return Object.hasOwn(VIEWS, name) && name !== "search" ? name : "review";
}

function goToView() {
  takeToken();
  search.value = "";
  closeDetail();
  const view = addressedView();
  inTurn(async () => {
    await show(view);
    $("#main").scrollTop = 0;
    if (!typing()) focusCursor();
  });
}

function runSearch() {
  const query = search.value.trim();
  if (query !== state.query) return show(query ? "search" : addressedView(), query);
}

let pause;
search.oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(() => inTurn(runSearch), TYPING_PAUSE_MS);
};
search.onkeydown = (event) => {
  if (event.key === "Escape" && (search.value || state.query)) goToView();
};
search.form.onsubmit = async (event) => {
  event.preventDefault();
  await inTurn(runSearch);
  focusCursor();
};

typed.form.onsubmit = async (event) => {
  event.preventDefault();
  if (typed.readOnly || !typed.value.trim()) return;
  typed.readOnly = true;
  fill($("#adding"), "Reading…");
  try {
    await add(typed.value, () => document.activeElement === typed);
    typed.value = "";
  } catch (error) {
    complain(error);
  } finally {
    typed.readOnly = false;
    fill($("#adding"));
  }
};

// Following a link to the view in the address changes no hash, but must still end a search.
$("#views").onclick = (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  goToView();
};

const refresh = () => document.hidden || inTurn(() => load());
setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
addEventListener("hashchange", goToView);

search.before(icon("search"));
typed.before(icon("accept"));
goToView();
