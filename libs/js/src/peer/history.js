/** @import { Incoming } from './handlers.js' */

/** Twice the longest history, which may come after as many live messages. */
const MAX_IDS = 2_000;

/** The latest messages of each group, so that none is handled both live and as history, or again after a reconnect. */
export class History {
  /** @type {Map<string, Map<string, boolean>>} for each group its ids, oldest first, and whether each came as history */
  #seen = new Map();

  /**
   * @param {string} group
   * @param {Incoming} message
   */
  isRepeat(group, { id, history }) {
    const seen = this.#seen.get(group) ?? new Map();
    if (history ? seen.has(id) : seen.get(id)) {
      return true;
    }
    this.#seen.set(group, seen.set(id, history === true));
    if (seen.size > MAX_IDS) {
      seen.delete(seen.keys().next().value);
    }
    return false;
  }

  /** @param {string} group */
  forget(group) {
    this.#seen.delete(group);
  }
}
