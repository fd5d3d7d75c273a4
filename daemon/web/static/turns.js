// Whatever loads or changes the list does so in turn, so that it finds the list as the last thing left it.

import { complain } from "./toast.js";

let queue = Promise.resolve();
let surprises = 0;

/** Forget what was typed ahead: it was meant for a list that did not come about, or for a dialog. */
export function dropTypedAhead() {
  surprises++;
}

export function inTurn(work) {
  queue = queue.then(work).catch((error) => {
    dropTypedAhead();
    complain(error);
  });
  return queue;
}

/** For keys pressed faster than the server answers. */
export function typedAhead(work) {
  const seen = surprises;
  inTurn(() => seen === surprises && work());
}
