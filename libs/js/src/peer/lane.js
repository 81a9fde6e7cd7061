/** @import { ShardwireError } from '../errors.js' */
/** @import { Pending } from '../socket/backlog.js' */

/** A gateway that lost track of a message may never learn its fate, and those behind it must get their turn. */
const LINK_LOST_RETRY_MS = 5_000;

/** An attempt that lasts longer is a transfer under the throttle, not part of an outage. */
const SLOWEST_REFUSAL_MS = 10_000;

/** @typedef {{pending: Pending, mayRepeat: boolean, linkLostAtMs?: number}} Item */

/**
 * Unanswered messages that keep their order. After an unknown outcome it pauses, tries its oldest alone, and sends the
 * rest once that is answered, so a gateway that is only just coming back does not take a later one first.
 */
export class Lane {
  #socket;
  #onPause;
  /** @type {Set<Item>} */
  #items = new Set();
  #paused = false;
  /** @type {Item | undefined} the oldest, while it is in flight alone */
  #scout;
  #scoutSentAtMs = 0;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'request'>} socket
   * @param {() => void} onPause
   */
  constructor(socket, onPause) {
    this.#socket = socket;
    this.#onPause = onPause;
  }

  get isEmpty() {
    return this.#items.size === 0;
  }

  get isPaused() {
    return this.#paused;
  }

  /**
   * @param {Pending} pending
   * @param {boolean} mayRepeat
   */
  add(pending, mayRepeat) {
    const item = { pending, mayRepeat };
    this.#items.add(item);
    if (this.#paused) {
      pending.stall();
    } else {
      this.#transmit(item);
    }
  }

  onUnusable() {
    // A gateway that stops fails its queues as `link-lost`. That says nothing of the next one.
    this.#items.forEach((item) => (item.linkLostAtMs = undefined));
    this.#pause();
  }

  /** @param {boolean} maySend */
  retry(maySend) {
    this.#expire();
    const [oldest] = this.#items;
    if (maySend && oldest && ![...this.#items].some((item) => item.pending.inFlight)) {
      this.#scout = oldest;
      this.#scoutSentAtMs = Date.now();
      this.#transmit(oldest);
    }
  }

  /** @param {ShardwireError} error */
  failAll(error) {
    this.#items.forEach((item) => this.#fail(item, error));
  }

  #pause() {
    if (!this.#paused) {
      this.#paused = true;
      this.#items.forEach((item) => item.pending.stall());
    }
    this.#onPause();
  }

  #expire() {
    for (const item of this.#items) {
      const { pending, linkLostAtMs = Infinity } = item;
      // Waiting behind the scout's transfer is not waiting out an outage.
      const isOverdue = !this.#scout && (pending.hasWaitedTooLong || Date.now() - linkLostAtMs >= LINK_LOST_RETRY_MS);
      if (!pending.inFlight && (isOverdue || pending.isTooOldToRepeat)) {
        this.#fail(item);
      }
    }
  }

  /** @param {Item} item */
  #transmit(item) {
    item.pending.onSent();
    this.#socket.request(item.pending.text, {
      ok: (ok) => {
        this.#items.delete(item);
        item.pending.resolve(ok);
        this.#onAnswered(item);
      },
      fail: (error) => {
        item.pending.onError(error);
        if (error.status === 503) {
          this.#onUnknown(item, error);
        } else {
          this.#fail(item, error);
          this.#onAnswered(item);
        }
      },
    });
  }

  /** @param {Item} item */
  #onAnswered(item) {
    if (item !== this.#scout) {
      return;
    }
    this.#expire();
    this.#scout = undefined;
    this.#paused = false;
    for (const next of this.#items) {
      next.linkLostAtMs = undefined;
      next.pending.excuse();
      this.#transmit(next);
    }
  }

  /**
   * @param {Item} item
   * @param {ShardwireError} error
   */
  #onUnknown(item, error) {
    if (item === this.#scout) {
      this.#scout = undefined;
      const transferMs = Math.max(0, Date.now() - this.#scoutSentAtMs - SLOWEST_REFUSAL_MS);
      for (const { pending } of this.#items) {
        pending.excuse(transferMs);
        pending.stall();
      }
    }
    if (!item.mayRepeat) {
      this.#fail(item, error);
      return;
    }
    if (error.code === 'link-lost') {
      item.linkLostAtMs ??= Date.now();
    }
    this.#pause();
  }

  /**
   * @param {Item} item
   * @param {ShardwireError} [cause]
   */
  #fail(item, cause) {
    this.#items.delete(item);
    item.pending.fail(cause);
  }
}
