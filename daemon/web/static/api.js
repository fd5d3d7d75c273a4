// Talking to the server. The token is kept in local storage, which, unlike a cookie, belongs to this port alone.

import { $ } from "./dom.js";

/** Move a token from the address into storage, so that it is not bookmarked or shared by accident. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "/");
}

export class Unreachable extends Error {}

const PATIENCE_MS = 60_000; // longer than the server waits for a locked database
const NOT_ANSWERING = "Smart To-Do is not answering";

/** GET, or POST when there is a body. Throws an error whose message is for the user. */
export async function api(path, body, { slow } = {}) {
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal: slow ? null : AbortSignal.timeout(PATIENCE_MS),
  }).catch(({ name }) => {
    if (name === "TimeoutError") throw new Error(NOT_ANSWERING);
    throw new Unreachable("Smart To-Do is not running. Start it with `smart-todo open`");
  });
  const locked = response.status === 401;
  $("#locked").hidden = !locked;
  $("#app").hidden = locked;
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw Object.assign(new Error(answer?.error ?? NOT_ANSWERING), { status: response.status });
}
