import { ResponderError, ShardwireError } from '../errors.js';
import { reportFailure } from '../events.js';
import { Runner } from './runner.js';

/** @import { Backlog } from '../socket/backlog.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { ReconnectingSocket } from '../socket/socket.js' */

/**
 * @typedef {object} CallContext
 * @property {AbortSignal} signal aborted once the caller no longer waits
 * @property {Record<string, string>} replyHeaders what the handler puts here goes with its reply
 */

/** @typedef {{data: unknown, headers?: Record<string, string>} | {error: {code: string, detail: string}}} Reply */

const expired = () => new ShardwireError({ code: 'timeout', detail: "The call's time is up.", status: 504 });

/** Any other error may hold what a player must not see, such as a database's address. */
const FAILED = { code: 'internal', detail: 'The responder failed. Its log has the cause.' };
const BUSY = { code: 'queue-full', detail: 'The responder is too busy. The call did not run.' };
const STOPPED = { code: 'unavailable', detail: 'The responder has stopped serving. The call did not run.' };

/** A caller may repeat a call that fails with one of these, so a handler that has run cannot use them. */
const NOT_RUN_CODES = [BUSY.code, STOPPED.code];

/** A client's responders. One that has stopped is kept until its last call is over, which a socket's end concerns too. */
export class Responders {
  #socket;
  #backlog;
  /** @type {Set<Responder>} */
  #all = new Set();

  /**
   * @param {ReconnectingSocket} socket
   * @param {Backlog} backlog bounds the replies that are on their way
   */
  constructor(socket, backlog) {
    this.#socket = socket;
    this.#backlog = backlog;
  }

  /** @param {number} concurrency */
  add(concurrency = 1_000) {
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new TypeError("'concurrency' must be a whole number from 1.");
    }
    const responder = new Responder(this.#socket, this.#backlog, concurrency, () => this.#all.delete(responder));
    this.#all.add(responder);
    return responder;
  }

  /** @param {ShardwireError} why */
  onClose(why) {
    this.#all.forEach((responder) => responder.onClose(why));
  }
}

/** Runs a handler for `request` frames, and sends what it returns or throws as the `reply`. */
export class Responder {
  #socket;
  #backlog;
  #runner;
  #forget;
  /** A reply counts only on the socket that was asked. */
  #socketNumber = 0;

  /**
   * @param {ReconnectingSocket} socket
   * @param {Backlog} backlog
   * @param {number} concurrency
   * @param {() => void} forget
   */
  constructor(socket, backlog, concurrency, forget) {
    this.#socket = socket;
    this.#backlog = backlog;
    this.#runner = new Runner(socket.clock, concurrency, expired);
    this.#forget = forget;
  }

  /**
   * @param {Frame} request
   * @param {(context: CallContext) => unknown} handler
   */
  answer({ id, deadlineMs }, handler) {
    const socketNumber = this.#socketNumber;
    const isAwaited = () => socketNumber === this.#socketNumber;
    this.#runner.add({
      deadlineMs,
      run: async (signal) => {
        const reply = await replyOf(handler, signal);
        if (isAwaited()) {
          this.#send(id, reply, isAwaited);
        }
      },
      skip: (why) => why.code !== 'timeout' && isAwaited() && decline(this.#socket, id, why.code === 'queue-full'),
    });
  }

  /**
   * Declines the calls that have not started. The others are still answered.
   *
   * @param {ShardwireError} why
   */
  stop(why) {
    this.#runner.skipWaiting(why);
    this.#runner.idle().then(this.#forget);
  }

  /** @param {ShardwireError} why */
  onClose(why) {
    this.#socketNumber++;
    this.#runner.abortAll(why);
  }

  /** Resolves once every call has been answered, and the service has the replies. */
  async idle() {
    await this.#runner.idle();
    await new Promise((end) => this.#socket.request({ type: 'ping' }, { ok: end, fail: end }));
  }

  /**
   * @param {string} id
   * @param {Reply} reply
   * @param {() => boolean} isAwaited
   */
  async #send(id, reply, isAwaited) {
    try {
      const { text, release } = this.#backlog.reserve({ type: 'reply', id, ...reply });
      await new Promise((ok, fail) => this.#socket.request(text, { ok, fail })).finally(release);
    } catch (/** @type {any} */ error) {
      if (isAwaited() && error.status !== 404 && error.status !== 503) {
        reportFailure(error);
        this.#socket.tell({ type: 'reply', id, error: FAILED });
      }
    }
  }
}

/**
 * Spares the caller the wait for its timeout.
 *
 * @param {ReconnectingSocket} socket
 * @param {string} id
 * @param {boolean} isBusy false if it has stopped serving
 */
export function decline(socket, id, isBusy = false) {
  socket.tell({ type: 'reply', id, error: isBusy ? BUSY : STOPPED });
}

/**
 * @param {(context: CallContext) => unknown} handler
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
async function replyOf(handler, signal) {
  const context = { signal, replyHeaders: {} };
  try {
    const data = (await handler(context)) ?? null;
    return Object.keys(context.replyHeaders).length > 0 ? { data, headers: context.replyHeaders } : { data };
  } catch (error) {
    if (error instanceof ResponderError && !NOT_RUN_CODES.includes(error.code)) {
      return { error: { code: error.code, detail: error.message } };
    }
    reportFailure(error, signal);
    return { error: FAILED };
  }
}
