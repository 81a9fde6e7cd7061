import { ShardwireError, closed, unavailable } from '../errors.js';
import { moment, msSince } from '../socket/clock.js';

/** @import { Backlog } from '../socket/backlog.js' */
/** @import { Moment } from '../socket/clock.js' */
/** @import { Answer, Frame } from '../socket/connection.js' */
/** @import { ReconnectingSocket } from '../socket/socket.js' */

const MAX_TIMEOUT_MS = 60_000;

/** How long after its timeout a call still waits for the service to say so. */
const GRACE_MS = 1_000;

/**
 * @typedef {object} Call
 * @property {string} text its frame, without `timeoutMs` and `deadlineMs`
 * @property {number} timeoutMs
 * @property {Moment} madeAt
 * @property {boolean} isSent whether it may have started
 * @property {(ok: Frame) => void} resolve
 * @property {(error: ShardwireError) => void} reject
 * @property {ReturnType<typeof setTimeout>} [timer]
 */

/** Makes calls. Each ends by its timeout, whatever happens, and none that may have started is sent again. */
export class Caller {
  #socket;
  #backlog;
  #request;
  /** @type {Set<Call>} */
  #open = new Set();
  /** @type {Map<Call, () => void>} those that wait for a socket or its clock, and how to send each */
  #unsent = new Map();
  #isAskingClock = false;

  /**
   * @param {Pick<ReconnectingSocket, 'isOpen' | 'clock' | 'retries' | 'outage'>} socket
   * @param {Backlog} backlog
   * @param {(frame: string, answer: Answer) => void} request
   */
  constructor(socket, backlog, request) {
    this.#socket = socket;
    this.#backlog = backlog;
    this.#request = request;
  }

  /**
   * @param {Frame} frame
   * @returns {Promise<Frame>} its `ok`
   */
  async call({ timeoutMs, ...frame }) {
    timeoutMs ??= 5_000;
    if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > MAX_TIMEOUT_MS) {
      throw new TypeError(`'timeoutMs' must be a whole number from 1 to ${MAX_TIMEOUT_MS}.`);
    }
    const { text, release } = this.#backlog.reserve(frame);
    /** @type {Call} */
    const call = { text, timeoutMs, madeAt: moment(), isSent: false, resolve: () => {}, reject: () => {} };
    try {
      return await new Promise((resolve, reject) => {
        this.#open.add(Object.assign(call, { resolve, reject }));
        call.timer = setTimeout(() => this.#onTimeout(call), timeoutMs);
        // Calls have no order, so each is a subject of its own, and holds up no other.
        this.#socket.retries.run(call, () => this.#attempt(call)).then(resolve, reject);
      });
    } finally {
      clearTimeout(call.timer);
      this.#open.delete(call);
      this.#unsent.delete(call);
      release();
    }
  }

  onOpen() {
    this.#sendUnsent();
  }

  /** @param {ShardwireError} cause */
  failAll(cause) {
    this.#open.forEach((call) => this.#fail(call, cause));
  }

  close() {
    this.#backlog.close();
    this.failAll(closed());
  }

  /**
   * @param {Call} call
   * @returns {Promise<Frame>}
   */
  #attempt(call) {
    return new Promise((ok, reject) => {
      const fail = (/** @type {ShardwireError} */ error) => {
        call.isSent = error.uncertain = error.status === 503 || error.status === 504;
        reject(error);
      };
      const send = () => {
        const leftMs = Math.ceil(call.timeoutMs - msSince(call.madeAt));
        if (leftMs > 0 && this.#open.has(call)) {
          call.isSent = true;
          const deadlineMs = this.#socket.clock.deadlineIn(leftMs);
          this.#request(`{"timeoutMs":${leftMs},"deadlineMs":${deadlineMs},${call.text.slice(1)}`, { ok, fail });
        } else {
          reject(this.#whyUnsent());
        }
      };
      if (this.#open.has(call)) {
        this.#unsent.set(call, send);
        this.#sendUnsent();
      } else {
        send();
      }
    });
  }

  /** Calls wait for the clock: without a deadline, a service that was frozen would give each its whole timeout anew. */
  #sendUnsent() {
    const { clock, isOpen } = this.#socket;
    if (!isOpen || this.#unsent.size === 0) {
      return;
    }
    if (clock.isKnown) {
      const sends = [...this.#unsent.values()];
      this.#unsent.clear();
      sends.forEach((send) => send());
    } else if (!this.#isAskingClock) {
      this.#isAskingClock = true;
      clock.ask(() => {
        this.#isAskingClock = false;
        if (clock.isKnown) {
          this.#sendUnsent();
        }
      });
    }
  }

  /** @param {Call} call */
  #onTimeout(call) {
    if (call.isSent) {
      const detail = `No reply came within ${call.timeoutMs} ms.`;
      call.timer = setTimeout(() => this.#fail(call, { code: 'timeout', message: detail, status: 504 }), GRACE_MS);
    } else {
      this.#fail(call, this.#whyUnsent());
    }
  }

  #whyUnsent() {
    const error = unavailable('The call could not be sent in time.');
    const cause = this.#socket.isOpen ? undefined : this.#socket.outage;
    return cause ? unavailable(`${error.message} ${cause.message}`) : error;
  }

  /**
   * @param {Call} call
   * @param {Pick<ShardwireError, 'code' | 'message' | 'status'>} cause
   */
  #fail(call, { code, message, status }) {
    this.#open.delete(call);
    this.#unsent.delete(call);
    call.reject(Object.assign(new ShardwireError({ code, detail: message, status }), { uncertain: call.isSent }));
  }
}
