/** @import { Handlers, Incoming } from './handlers.js' */

const RETRY_MS = 1_000;

/** @typedef {{message: Incoming, handled: boolean}} Letter */

/**
 * A hosted peer's place in its inbox. It acknowledges prefix by prefix, so a message that has no handler yet stays in
 * the inbox and holds up no other. The gateway's cap on an inbox bounds what waits here.
 */
export class Inbox {
  /** @type {string | undefined} of the last message received, which is where the next socket goes on */
  cursor;

  #socket;
  #handlers;
  /** @type {Letter[]} those without a handler, oldest first */
  #waiting = [];
  /** @type {Map<string, Set<Letter>>} for each prefix, all from its oldest unhandled one on */
  #open = new Map();
  /** @type {Map<string, string>} for each prefix, the cursor up to which it is handled but not acknowledged */
  #due = new Map();
  #offerDue = false;
  #inFlight = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #closed = false;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'request'>} socket
   * @param {Handlers} handlers
   */
  constructor(socket, handlers) {
    this.#socket = socket;
    this.#handlers = handlers;
  }

  /** @param {Incoming} message */
  receive(message) {
    this.cursor = message.cursor;
    const letter = { message, handled: false };
    this.#open.set(message.prefix, (this.#open.get(message.prefix) ?? new Set()).add(letter));
    if (this.#offerDue) {
      this.#waiting.push(letter);
    } else {
      this.#offer(letter);
    }
  }

  /** Hands over what waited, but only once the call that added the handler has returned. */
  onNewHandler() {
    this.#offerDue = true;
    queueMicrotask(() => {
      this.#offerDue = false;
      this.#waiting.splice(0).forEach((letter) => this.#offer(letter));
    });
  }

  close() {
    this.#closed = true;
    this.#acknowledge();
  }

  /** @param {Letter} letter */
  #offer(letter) {
    if (this.#closed || !this.#handlers.covers(letter.message.prefix)) {
      this.#waiting.push(letter);
      return;
    }
    const working = this.#handlers.dispatch(letter.message);
    if (working) {
      working.then(() => this.#onHandled(letter));
    } else {
      this.#onHandled(letter);
    }
  }

  /** @param {Letter} letter */
  #onHandled(letter) {
    letter.handled = true;
    const { prefix } = letter.message;
    const open = /** @type {Set<Letter>} */ (this.#open.get(prefix));
    for (const oldest of open) {
      if (!oldest.handled) {
        break;
      }
      open.delete(oldest);
      this.#due.set(prefix, /** @type {string} */ (oldest.message.cursor));
    }
    if (open.size === 0) {
      this.#open.delete(prefix);
    }
    this.#acknowledgeIn(0);
  }

  /**
   * One round at a time, so that a burst of messages costs few acknowledgements.
   *
   * @param {number} delayMs
   */
  #acknowledgeIn(delayMs) {
    if (this.#inFlight === 0 && this.#due.size > 0 && !this.#closed) {
      this.#timer ??= setTimeout(() => this.#acknowledge(), delayMs);
    }
  }

  #acknowledge() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#inFlight += this.#due.size;
    for (const [prefix, upTo] of [...this.#due]) {
      const answered = (/** @type {boolean} */ certain) => {
        this.#inFlight--;
        if (certain && this.#due.get(prefix) === upTo) {
          this.#due.delete(prefix);
        }
        this.#acknowledgeIn(certain ? 0 : RETRY_MS);
      };
      this.#socket.request(
        { type: 'ack', upTo, prefix },
        { ok: () => answered(true), fail: (error) => answered(error.status !== 503) },
      );
    }
  }
}
