import { ShardwireError, closed, unavailable } from '../errors.js';
import { stringifyFrame } from '../values/stringify.js';

/** @import { Frame } from './connection.js' */
/** @import { ReconnectingSocket } from './socket.js' */

const MAX_QUEUED_BYTES = 16 * 1024 * 1024;

/** The most that `ref`, `seq` and `settled`, `after`, or `timeoutMs` and `deadlineMs` add to a frame. */
const HEAD_BYTES = 80;

/** A service remembers a key or a producer for five minutes. A later repeat could take effect twice. */
export const MAX_REPEAT_AGE_MS = 240_000;

/**
 * @typedef {object} BacklogOptions
 * @property {number} [retryMs] how long a message waits out an outage; 60,000 by default
 * @property {number} [maxMessageBytes] the service's limit, if it is not 1 MiB
 */

/** Bounds a client's unanswered messages, in bytes and in time. */
export class Backlog {
  #socket;
  #retryMs;
  #maxMessageBytes;
  #queued = { bytes: 0 };
  /** Messages that wait for a part of the service have a bound of their own, so that they leave room for the rest. */
  #setAside = { bytes: 0 };
  #closed = false;

  /**
   * @param {Pick<ReconnectingSocket, 'retries' | 'outage'>} socket
   * @param {BacklogOptions} options
   */
  constructor(socket, { retryMs = 60_000, maxMessageBytes = 1024 * 1024 }) {
    this.#socket = socket;
    this.#retryMs = retryMs;
    this.#maxMessageBytes = maxMessageBytes;
  }

  /**
   * @param {Frame} frame
   * @param {(pending: Pending) => void} send takes the message over, if there is room for it. One that was
   *   forbidden comes once more, as a new message
   * @returns {Promise<Frame>} its `ok`
   */
  async hold(frame, send) {
    const { text, bytes } = this.#admit(frame);
    const spareBytes = this.#maxMessageBytes - bytes;
    let pool = this.#queued;
    pool.bytes += bytes;
    const setAside = () => {
      if (pool === this.#queued && hasRoom(this.#setAside, bytes)) {
        pool.bytes -= bytes;
        pool = this.#setAside;
        pool.bytes += bytes;
      }
      return pool === this.#setAside;
    };
    try {
      return await this.#socket.retries.run(
        frame.bus ?? frame.target,
        () =>
          new Promise((resolve, reject) =>
            send(new Pending(text, this.#retryMs, this.#socket, { resolve, reject, setAside, spareBytes })),
          ),
      );
    } finally {
      pool.bytes -= bytes;
    }
  }

  /**
   * Makes room for a frame that is never repeated, until `release`.
   *
   * @param {Frame} frame
   */
  reserve(frame) {
    const { text, bytes } = this.#admit(frame);
    this.#queued.bytes += bytes;
    return { text, release: () => void (this.#queued.bytes -= bytes) };
  }

  /**
   * Writes a frame, unless it can never be sent.
   *
   * @param {Frame} frame
   */
  measure(frame) {
    const text = stringifyFrame(frame);
    const bytes = new TextEncoder().encode(text).length + HEAD_BYTES;
    if (this.#closed) {
      throw closed();
    }
    // Far enough past its limit a service closes the socket, and repeating the message would close the next one too.
    if (bytes > this.#maxMessageBytes) {
      const detail = `The message needs ${bytes} bytes, and the limit is ${this.#maxMessageBytes}.`;
      throw new ShardwireError({ code: 'too-large', detail, status: 413 });
    }
    return { text, bytes };
  }

  close() {
    this.#closed = true;
  }

  /** @param {Frame} frame */
  #admit(frame) {
    const measured = this.measure(frame);
    if (!hasRoom(this.#queued, measured.bytes)) {
      throw queueFull();
    }
    return measured;
  }
}

/**
 * @param {{bytes: number}} pool
 * @param {number} bytes
 */
function hasRoom(pool, bytes) {
  return pool.bytes === 0 || pool.bytes + bytes <= MAX_QUEUED_BYTES;
}

export function queueFull() {
  const detail = '16 MiB of messages are unanswered. Await earlier ones before sending more.';
  return new ShardwireError({ code: 'queue-full', detail, status: 429 });
}

/** One unanswered message. Its times are on the wall clock, which runs on while a laptop sleeps. */
export class Pending {
  inFlight = false;

  #retryMs;
  #socket;
  #reject;
  #firstSentAtMs = Infinity;
  #stalledAtMs = Infinity;
  /** @type {ShardwireError | undefined} why an earlier attempt's outcome is unknown */
  #unknown;

  /**
   * @param {string} text its frame
   * @param {number} retryMs
   * @param {Pick<ReconnectingSocket, 'outage'>} socket
   * @param {object} holder
   * @param {(ok: Frame) => void} holder.resolve
   * @param {(error: ShardwireError) => void} holder.reject
   * @param {() => boolean} holder.setAside counts it among those that are held up, unless they are too many
   * @param {number} holder.spareBytes how far its frame is from the service's limit
   */
  constructor(text, retryMs, socket, { resolve, reject, setAside, spareBytes }) {
    this.text = text;
    this.resolve = resolve;
    this.setAside = setAside;
    this.spareBytes = spareBytes;
    this.#retryMs = retryMs;
    this.#socket = socket;
    this.#reject = reject;
  }

  /** Whether it may have taken effect. */
  get isUncertain() {
    return this.inFlight || this.#unknown !== undefined;
  }

  get hasWaitedTooLong() {
    return Date.now() - this.#stalledAtMs >= this.#retryMs;
  }

  get isTooOldToRepeat() {
    return Date.now() - this.#firstSentAtMs >= MAX_REPEAT_AGE_MS;
  }

  onSent() {
    this.inFlight = true;
    this.#firstSentAtMs = Math.min(this.#firstSentAtMs, Date.now());
  }

  /** @param {ShardwireError} error the answer to an attempt, which settles nothing if it is a 503 */
  onError(error) {
    this.inFlight = false;
    if (error.status === 503) {
      this.#unknown = error;
    }
  }

  /** An outage holds it up, from now on if not already. */
  stall() {
    this.#stalledAtMs = Math.min(this.#stalledAtMs, Date.now());
  }

  /** @param {number} ms of its wait that were no outage; without it, the outage is over */
  excuse(ms = Infinity) {
    this.#stalledAtMs += ms;
  }

  /** @param {ShardwireError} cause by default, whatever held it up */
  fail(cause = this.#unknown ?? this.#socket.outage ?? unavailable('The service was out of reach for too long.')) {
    const error = new ShardwireError({ code: cause.code, detail: cause.message, status: cause.status });
    error.uncertain = this.isUncertain;
    this.#reject(error);
  }
}
