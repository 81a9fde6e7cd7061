import { ShardwireError, unavailable } from '../errors.js';

/** @import { Frame } from './connection.js' */

/** A gateway that lost track of a message may never learn its fate, and those behind it must get their turn. */
const LINK_LOST_RETRY_MS = 5_000;

/**
 * @typedef {object} Item
 * @property {string} text its frame
 * @property {number} giveUpAtMs on the wall clock, which runs on while a laptop sleeps
 * @property {(ok: Frame) => void} resolve
 * @property {(error: ShardwireError) => void} reject
 * @property {boolean} [inFlight]
 * @property {ShardwireError} [unknown] why an earlier attempt's outcome is unknown
 */

/**
 * Unanswered messages that keep their order. After an unknown outcome it pauses, tries its oldest alone, and sends the
 * rest once that is answered, so a service that is only just coming back does not take a later one first.
 */
export class Lane {
  #socket;
  #onPause;
  /** @type {Set<Item>} */
  #items = new Set();
  #paused = false;
  /** @type {Item | undefined} the oldest, while it is in flight alone */
  #scout;

  /**
   * @param {Pick<import('./socket.js').ReconnectingSocket, 'request'>} socket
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

  /** @param {Item} item */
  add(item) {
    this.#items.add(item);
    if (!this.#paused) {
      this.#transmit(item);
    }
  }

  pause() {
    this.#paused = true;
    this.#onPause();
  }

  /** @param {boolean} maySend */
  retry(maySend) {
    const items = [...this.#items];
    // One that was never sent and waits behind a long transfer is not waiting out an outage.
    items
      .filter((item) => !item.inFlight && item.giveUpAtMs <= Date.now() && (item.unknown || !this.#scout))
      .forEach((item) => this.#fail(item, item.unknown ?? unavailable('The service was out of reach for too long.')));
    const [oldest] = this.#items;
    if (maySend && oldest && !items.some((item) => item.inFlight)) {
      this.#scout = oldest;
      this.#transmit(oldest);
    }
  }

  /** @param {ShardwireError} error */
  failAll(error) {
    this.#items.forEach((item) => this.#fail(item, error));
  }

  /** @param {Item} item */
  #transmit(item) {
    item.inFlight = true;
    this.#socket.request(item.text, {
      ok: (ok) => {
        this.#items.delete(item);
        item.resolve(ok);
        this.#onAnswered(item);
      },
      fail: (error) => {
        item.inFlight = false;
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
    if (item === this.#scout) {
      this.#scout = undefined;
      this.#paused = false;
      this.#items.forEach((next) => this.#transmit(next));
    }
  }

  /**
   * @param {Item} item
   * @param {ShardwireError} error
   */
  #onUnknown(item, error) {
    item.unknown = error;
    if (error.code === 'link-lost') {
      item.giveUpAtMs = Math.min(item.giveUpAtMs, Date.now() + LINK_LOST_RETRY_MS);
    }
    this.#scout = undefined;
    this.pause();
  }

  /**
   * @param {Item} item
   * @param {ShardwireError} cause
   */
  #fail(item, { code, message, status }) {
    this.#items.delete(item);
    const error = new ShardwireError({ code, detail: message, status });
    error.uncertain = Boolean(item.inFlight || item.unknown);
    item.reject(error);
  }
}
