import { ShardwireError, closed } from '../errors.js';
import { randomId } from '../ids.js';
import { Lane } from './lane.js';

/** @import { Frame } from './connection.js' */

const MAX_QUEUED_BYTES = 16 * 1024 * 1024;
const RETRY_PAUSE_MS = 250;

/** A service remembers a key for five minutes. A later repeat could take effect twice. */
const MAX_RETRY_MS = 240_000;

/**
 * @typedef {object} OutboxOptions
 * @property {number} [retryMs] how long a message waits out an outage; 60,000 by default, and at most 240,000
 * @property {number} [maxMessageBytes] the service's limit, if it is not 1 MiB
 */

/** Holds each message until it is answered, and repeats it under the same key while its outcome is unknown. */
export class Outbox {
  #socket;
  #retryMs;
  #maxMessageBytes;
  #keyPrefix = randomId();
  #lastKey = 0;
  /** @type {Map<string, Lane>} */
  #lanes = new Map();
  #queuedBytes = 0;
  #usable = false;
  #closed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Pick<import('./socket.js').ReconnectingSocket, 'request'>} socket
   * @param {OutboxOptions} options
   */
  constructor(socket, { retryMs = 60_000, maxMessageBytes = 1024 * 1024 }) {
    this.#socket = socket;
    this.#retryMs = Math.min(retryMs, MAX_RETRY_MS);
    this.#maxMessageBytes = maxMessageBytes;
  }

  /**
   * @param {Frame} frame
   * @param {string} laneName a message that must be repeated holds up only its own lane
   * @returns {Promise<Frame>} its `ok`
   */
  async send(frame, laneName = '') {
    const text = JSON.stringify({ ...frame, key: frame.key ?? `${this.#keyPrefix}-${++this.#lastKey}` });
    const bytes = new TextEncoder().encode(text).length;
    this.#admit(bytes);
    const lane = this.#lanes.get(laneName) ?? this.#newLane(laneName);
    const giveUpAtMs = Date.now() + this.#retryMs;
    this.#queuedBytes += bytes;
    try {
      return await new Promise((resolve, reject) => lane.add({ text, giveUpAtMs, resolve, reject }));
    } finally {
      this.#queuedBytes -= bytes;
      if (this.#lanes.get(laneName)?.isEmpty) {
        this.#lanes.delete(laneName);
      }
    }
  }

  onUsable() {
    this.#usable = true;
    this.#retry();
  }

  onUnusable() {
    this.#usable = false;
    this.#lanes.forEach((lane) => lane.pause());
  }

  /** @param {ShardwireError} error */
  failAll(error) {
    this.#lanes.forEach((lane) => lane.failAll(error));
  }

  close() {
    this.#closed = true;
    this.failAll(closed());
    clearTimeout(this.#timer);
  }

  /** @param {number} bytes */
  #admit(bytes) {
    if (this.#closed) {
      throw closed();
    }
    // Far enough past its limit a service closes the socket, and repeating the message would close the next one too.
    if (bytes > this.#maxMessageBytes) {
      const detail = `The message has ${bytes} bytes, and the limit is ${this.#maxMessageBytes}.`;
      throw new ShardwireError({ code: 'too-large', detail, status: 413 });
    }
    if (this.#queuedBytes > 0 && this.#queuedBytes + bytes > MAX_QUEUED_BYTES) {
      const detail = '16 MiB of messages are unanswered. Await earlier ones before sending more.';
      throw new ShardwireError({ code: 'queue-full', detail, status: 429 });
    }
  }

  /** @param {string} name */
  #newLane(name) {
    const lane = new Lane(this.#socket, () => this.#retryLater());
    this.#lanes.set(name, lane);
    if (!this.#usable) {
      lane.pause();
    }
    return lane;
  }

  #retryLater() {
    if (!this.#closed) {
      this.#timer ??= setTimeout(() => this.#retry(), RETRY_PAUSE_MS);
    }
  }

  #retry() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const lane of this.#lanes.values()) {
      if (lane.isPaused) {
        lane.retry(this.#usable);
        this.#retryLater();
      }
    }
  }
}
