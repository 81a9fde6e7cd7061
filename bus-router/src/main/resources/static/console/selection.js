/** @import { Bus } from './js/src/index.js' */

/** @typedef {{bus: Bus | undefined, isOther: boolean, formerPath?: string}} Change */

/** @type {Bus | undefined} as it was at the last poll */
let selected;
/** @type {((change: Change) => void)[]} */
const listeners = [];

export function selectedBus() {
  return selected;
}

/** For the forms and lists that are shown only while there is one. */
export function requireBus() {
  if (!selected) {
    throw new Error('Select a bus first.');
  }
  return selected;
}

/** @param {Bus | undefined} bus another one, or the same as it is now */
export function select(bus) {
  const change = { bus, isOther: bus?.id !== selected?.id, formerPath: selected?.path };
  selected = bus;
  listeners.forEach((listener) => listener(change));
}

/** @param {(change: Change) => void} listener */
export function onSelection(listener) {
  listeners.push(listener);
}
