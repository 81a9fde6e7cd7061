/** @import { ShardwireError } from '../errors.js' */
/** @import { Pending } from '../socket/backlog.js' */

/** A gateway that lost track of a message may never learn its fate, and those behind it must get their turn. */
const LINK_LOST_RETRY_MS = 5_000;

/** An attempt that lasts longer is a transfer under the throttle, not part of an outage. */
const SLOWEST_REFUSAL_MS = 10_000;

/** @typedef {{pending: Pending, seq?: number, mayRepeat: boolean, previous?: Item, linkLostAtMs?: number}} Item */

/**
 * Unanswered messages that keep their order. Each names the one before it, and the gateway refuses it unless that one
 * has arrived. After such a refusal or an unknown outcome the lane pauses and tries its oldest alone. Once one has been
 * delivered it sends ever more at a time, since each refusal has all behind it sent again.
 */
export class Lane {
  #socket;
  #onPause;
  /** @type {Set<Item>} */
  #items = new Set();
  /** @type {Item | undefined} */
  #newest;
  /** @type {Set<Item>} those that wait for room in the window */
  #unsent = new Set();
  #window = Infinity;
  #inFlight = 0;
  #paused = false;
  /** Whether the pause has a cause that takes time to pass. */
  #inOutage = false;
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

  get isInOutage() {
    return this.#inOutage;
  }

  /** The number of the newest unanswered message. Once one in a lane has a number, all later ones have. */
  get lastSeq() {
    return this.#lastUnanswered(this.#newest)?.seq;
  }

  /** @param {Item} item */
  add(item) {
    item.previous = this.#lastUnanswered(this.#newest);
    this.#items.add(item);
    this.#newest = item;
    if (this.#paused) {
      item.pending.stall();
    } else {
      this.#unsent.add(item);
      this.#fillWindow();
    }
  }

  onUnusable() {
    // A gateway that stops fails its queues as `link-lost`. That says nothing of the next one.
    this.#items.forEach((item) => (item.linkLostAtMs = undefined));
    this.#inOutage = true;
    this.#pause();
  }

  /** @param {boolean} maySend */
  retry(maySend) {
    this.#expire();
    if (maySend && this.#inFlight === 0) {
      this.#sendScout();
    }
  }

  /** @param {ShardwireError} error */
  failAll(error) {
    this.#items.forEach((item) => this.#fail(item, error));
  }

  #sendScout() {
    for (const item of this.#items) {
      if (!item.pending.isTooOldToRepeat) {
        break;
      }
      this.#fail(item);
    }
    [this.#scout] = this.#items;
    if (this.#scout) {
      this.#scoutSentAtMs = Date.now();
      this.#transmit(this.#scout);
    }
  }

  #fillWindow() {
    for (const item of this.#unsent) {
      if (this.#inFlight >= this.#window) {
        return;
      }
      this.#unsent.delete(item);
      this.#transmit(item);
    }
  }

  /** @param {Item | undefined} item where to start looking back */
  #lastUnanswered(item) {
    while (item && !this.#items.has(item)) {
      item = item.previous;
    }
    return item;
  }

  #pause() {
    if (!this.#paused) {
      this.#paused = true;
      this.#unsent.clear();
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
    const { text } = item.pending;
    const after = this.#lastUnanswered(item.previous)?.seq;
    const numbers = JSON.stringify({ seq: item.seq, after }).slice(0, -1);
    this.#inFlight++;
    item.pending.onSent();
    this.#socket.request(item.seq === undefined ? text : `${numbers},${text.slice(1)}`, {
      ok: (ok) => {
        this.#inFlight--;
        this.#remove(item);
        item.pending.resolve(ok);
        this.#onDelivered(item);
        this.#goOn();
      },
      fail: (error) => {
        this.#inFlight--;
        item.pending.onError(error);
        if (error.status === 503 || error.code === 'out-of-sequence') {
          this.#onUnsettled(item, error);
        } else {
          this.#inOutage &&= item !== this.#scout;
          this.#fail(item, error);
        }
        this.#goOn();
      },
    });
  }

  /** @param {Item} item */
  #onDelivered(item) {
    this.#window++;
    if (item !== this.#scout) {
      return;
    }
    this.#expire();
    this.#scout = undefined;
    this.#paused = this.#inOutage = false;
    this.#window = 2;
    this.#unsent = new Set(this.#items);
    for (const next of this.#items) {
      next.linkLostAtMs = undefined;
      next.pending.excuse();
    }
  }

  #goOn() {
    if (!this.#paused) {
      this.#fillWindow();
    } else if (!this.#inOutage && this.#inFlight === 0) {
      this.#sendScout();
    }
  }

  /**
   * @param {Item} item
   * @param {ShardwireError} error
   */
  #onUnsettled(item, error) {
    const failsNow = !item.mayRepeat && error.status === 503;
    this.#inOutage ||= item === this.#scout || (error.status === 503 && !failsNow);
    if (item === this.#scout) {
      this.#scout = undefined;
      const transferMs = Math.max(0, Date.now() - this.#scoutSentAtMs - SLOWEST_REFUSAL_MS);
      for (const { pending } of this.#items) {
        pending.excuse(transferMs);
        pending.stall();
      }
    }
    if (failsNow) {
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
    this.#remove(item);
    item.pending.fail(cause);
  }

  /** @param {Item} item */
  #remove(item) {
    this.#items.delete(item);
    this.#unsent.delete(item);
    // Otherwise the newest would keep every earlier message in memory.
    item.previous = this.#lastUnanswered(item.previous);
  }
}
