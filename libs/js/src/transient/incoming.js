import { Pace } from '../pace.js';

const MAX_WAITING = 4_096;

/**
 * Hands one reader its messages that have `replaces`. They wait while the handler is at work on the same slot, or keeps
 * the thread busy, and meanwhile a newer one takes an older one's place.
 *
 * @template {{skipped?: number}} Message
 */
export class IncomingTransients {
  #deliver;
  #pace = new Pace(() => this.#deliverWaiting());
  /** @type {Map<string, Message>} oldest first, by slot */
  #waiting = new Map();
  /** @type {Map<string, Promise<unknown>>} the end of the latest handler of each slot that is at work */
  #working = new Map();

  /** @param {(message: Message) => Promise<unknown> | undefined} deliver neither throws nor rejects */
  constructor(deliver) {
    this.#deliver = deliver;
  }

  /**
   * @param {string} slot with its publisher
   * @param {Message} message
   */
  add(slot, message) {
    const replaced = this.#waiting.get(slot);
    if (replaced) {
      message.skipped = (message.skipped ?? 0) + (replaced.skipped ?? 0) + 1;
      // It goes to the end, since in the older one's place it would pass messages that were sent before it.
      this.#waiting.delete(slot);
    }
    this.#waiting.set(slot, message);
    this.#deliverWaiting(MAX_WAITING);
  }

  /** Delivers all now. Call it before any other message, or a player's last position could follow his leaving. */
  flush() {
    this.#deliverWaiting(0);
  }

  clear() {
    this.#waiting.clear();
  }

  /** @param {number} mostLeft how many may go on waiting for a handler that is not ready */
  #deliverWaiting(mostLeft = Infinity) {
    for (const [slot, message] of this.#waiting) {
      if (this.#waiting.size <= mostLeft && (this.#pace.isOnBreak || this.#working.has(slot))) {
        return;
      }
      this.#waiting.delete(slot);
      const end = this.#pace.run(() => this.#deliver(message));
      if (end) {
        this.#holdSlot(slot, end);
      }
    }
  }

  /**
   * @param {string} slot
   * @param {Promise<unknown>} end
   */
  async #holdSlot(slot, end) {
    this.#working.set(slot, end);
    await end;
    if (this.#working.get(slot) === end) {
      this.#working.delete(slot);
      this.#deliverWaiting();
    }
  }
}
