import { guarded } from '../events.js';

/**
 * @typedef {object} Incoming
 * @property {string} id a transient message has none
 * @property {string} sender
 * @property {string} prefix
 * @property {any} data
 * @property {string} [group] the bus that it was sent to
 * @property {string} [cursor] its place in the inbox
 * @property {true} [history] it was sent before the `join` that asked for it
 * @property {true} [transient]
 * @property {string} [replaces] its slot
 * @property {number} [skipped] how many earlier ones of that slot this peer did not get
 */

/** @typedef {(data: any, sender: string, message: Incoming) => unknown} Handler */

export const EVERY_PREFIX = '*';

/** A peer's handlers by prefix. */
export class Handlers {
  /** @type {Map<string, Set<Handler>>} */
  #byPrefix = new Map();
  #closed = false;

  prefixes() {
    return [...this.#byPrefix.keys()];
  }

  /** @param {string} prefix */
  covers(prefix) {
    return this.#byPrefix.has(prefix) || this.#byPrefix.has(EVERY_PREFIX);
  }

  /**
   * @param {string} prefix
   * @param {Handler} handler
   * @returns {boolean} whether it is the prefix's first
   */
  add(prefix, handler) {
    const handlers = this.#byPrefix.get(prefix);
    this.#byPrefix.set(prefix, (handlers ?? new Set()).add(handler));
    return handlers === undefined;
  }

  /**
   * @param {string} prefix
   * @param {Handler} handler
   * @returns {boolean} whether it was the prefix's last
   */
  remove(prefix, handler) {
    const handlers = this.#byPrefix.get(prefix);
    handlers?.delete(handler);
    return handlers?.size === 0 && this.#byPrefix.delete(prefix);
  }

  /** @param {string} prefix */
  removeAll(prefix) {
    this.#byPrefix.delete(prefix);
  }

  close() {
    this.#closed = true;
  }

  /**
   * @param {Incoming} message
   * @param {() => boolean} isWanted asked before each handler, since the one before may have left the group
   * @returns {Promise<unknown> | undefined} the end of those handlers that are still at work
   */
  dispatch(message, isWanted = () => true) {
    const working = [];
    const handlers = [...new Set([message.prefix, EVERY_PREFIX])].flatMap((prefix) =>
      Array.from(this.#byPrefix.get(prefix) ?? [], (handler) => ({ prefix, handler })),
    );
    for (const { prefix, handler } of handlers) {
      const isDue = !this.#closed && this.#byPrefix.get(prefix)?.has(handler) && isWanted();
      const end = isDue && guarded(() => handler(message.data, message.sender, message));
      if (end) {
        working.push(end);
      }
    }
    return working.length > 0 ? Promise.all(working) : undefined;
  }
}
