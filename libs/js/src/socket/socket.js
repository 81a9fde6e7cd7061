import { ShardwireError, closed, unavailable } from '../errors.js';
import { stringifyFrame } from '../values/stringify.js';
import { ServiceClock } from './clock.js';
import { Close, Connection } from './connection.js';
import { callWithin, socketUrl, whyRefused } from './endpoint.js';
import { Renewal } from './renewal.js';
import { MAX_BACKOFF_MS, Replicas } from './replicas.js';
import { Retries } from './retries.js';
import { TokenCache } from './token.js';

/** @import { Answer, CloseReason, Frame, WebSocketClass } from './connection.js' */
/** @import { Query } from './endpoint.js' */

const MAX_PATIENCE = 8;
const TOKEN_EXPIRED = 4002;

/**
 * @typedef {object} ConnectionOptions
 * @property {string | string[]} url the service's address, or those of its replicas
 * @property {import('./token.js').TokenSource} [token] a function is asked again halfway to the token's expiry,
 *   and when a call is forbidden
 * @property {WebSocketClass} [WebSocket] for a runtime that has no global one
 * @property {number} [silenceMs] after which a link that answers no ping counts as dead; 10,000 by default
 */

/**
 * @typedef {object} Listener
 * @property {(refusal?: ShardwireError) => Query} [query] asked before each dial, with why the last one was refused
 * @property {boolean} [needsNewSocket] whether a token that grants more is of use only on a new socket
 * @property {() => void} open
 * @property {(frame: Frame) => void} frame any but the answer to a request
 * @property {(reason: CloseReason) => void} close an open socket closed; its unanswered requests fail right after
 * @property {(error: ShardwireError) => void} refused a replica would not let us in; dialling goes on
 * @property {(error: ShardwireError) => void} trouble once for each outage or new kind of refusal
 */

/**
 * A socket to whichever replica answers. It queues nothing while disconnected: what to send again is the protocol's
 * business.
 */
export class ReconnectingSocket {
  /** @type {ShardwireError | undefined} the last reason why the service was out of reach, until it answers again */
  outage;
  retries;
  clock = new ServiceClock((frame, answer) => this.request(frame, answer));

  #replicas;
  #tokens;
  #renewal;
  #WebSocket;
  #silenceMs;
  #listener;
  /** @type {Connection | undefined} */
  #connection;
  #replica = '';
  #replicaAnswers = false;
  /** @type {ShardwireError | undefined} the last since a socket opened */
  #refusal;
  /** Stretches the silence after a silent close, in case one large frame on a slow link was the cause. */
  #patience = 1;
  /** @type {Set<string>} */
  #reportedCodes = new Set();
  /** @type {ReturnType<typeof setTimeout> | undefined} the next dial */
  #timer;
  #closed = false;

  /**
   * @param {ConnectionOptions} options
   * @param {Listener} listener
   */
  constructor({ url, token, WebSocket = globalThis.WebSocket, silenceMs = 10_000 }, listener) {
    this.#replicas = new Replicas(url);
    if (typeof WebSocket !== 'function') {
      throw new TypeError(
        'This runtime has no WebSocket. Use Node 22 or later, start Node 20 with --experimental-websocket, ' +
          "or pass a class such as the ws package's as the 'WebSocket' option.",
      );
    }
    this.#tokens = new TokenCache(token, silenceMs);
    this.#renewal = new Renewal(this.#tokens, this, (error) => this.#report(error));
    this.retries = new Retries(this.#tokens.isRenewable ? () => this.refreshToken() : undefined);
    this.#WebSocket = WebSocket;
    this.#silenceMs = silenceMs;
    this.#listener = listener;
    // Not at once, so that the caller can add listeners first.
    this.#timer = setTimeout(() => this.#dial(), 0);
  }

  get isOpen() {
    return this.#connection?.wasOpen ?? false;
  }

  /** Whether a replica is there for REST calls. One that refuses the socket may take them, as for `bus:admin` alone. */
  get hasReplica() {
    return this.#replicaAnswers;
  }

  /**
   * @param {Frame | string} frame
   * @param {Answer} answer
   */
  request(frame, answer) {
    let text;
    try {
      text = typeof frame === 'string' ? frame : stringifyFrame(frame);
    } catch (error) {
      answer.fail(/** @type {ShardwireError} */ (error));
      return;
    }
    if (this.#connection?.wasOpen) {
      this.#connection.request(text, answer);
    } else {
      answer.fail(unavailable('Not connected.'));
    }
  }

  /**
   * For a frame that, if it is lost, the next socket makes up for.
   *
   * @param {Frame} frame
   * @param {(error: ShardwireError) => void} onRefused
   */
  tell(frame, onRefused = () => {}) {
    this.request(frame, { ok: () => {}, fail: (error) => error.status !== 503 && onRefused(error) });
  }

  /**
   * Makes a REST call to the replica that the socket last reached.
   *
   * @param {string} method
   * @param {string} path
   * @param {string} [body]
   * @param {AbortSignal} [signal]
   */
  call(method, path, body, signal) {
    return callWithin(this.#silenceMs, this.#replica + path, this.#tokens, { method, body, signal });
  }

  async refreshToken() {
    if (this.#closed) {
      throw closed();
    }
    await this.#renewal.refresh(!this.#listener.needsNewSocket);
  }

  /** @returns {boolean} whether the next dial may have another */
  forgetToken() {
    this.#tokens.forget();
    return this.#tokens.isRenewable;
  }

  /** Leaves this replica for the next. */
  reconnect() {
    if (this.isOpen) {
      this.#connection?.close(Close.RECONNECTING);
    }
  }

  /** @param {ShardwireError} why */
  close(why = closed()) {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.retries.close(why);
    this.#tokens.close();
    this.#connection?.close(Close.NORMAL);
  }

  async #dial() {
    const replica = this.#replicas.next();
    let token;
    try {
      token = await this.#tokens.get();
    } catch (error) {
      this.outage = /** @type {ShardwireError} */ (error);
      this.#redial();
      this.#report(this.outage);
      return;
    }
    try {
      if (!this.#closed) {
        this.#connect(replica, token);
      }
    } catch (cause) {
      // As a browser does for ws:// on an https:// page. The text may hold the URL, and so the token.
      const detail = `This runtime refuses a WebSocket to ${replica} (${/** @type {Error} */ (cause).name}).`;
      this.#redial();
      this.#refuse(new ShardwireError({ code: 'not-allowed', detail }));
    }
  }

  /**
   * @param {string} replica
   * @param {string | undefined} token
   */
  #connect(replica, token) {
    const query = this.#listener.query?.(this.#refusal) ?? [];
    const url = socketUrl(replica, query, token);
    let openedAtMs = 0;
    const connection = new Connection(this.#WebSocket, url, this.#silenceMs * this.#patience, {
      open: () => {
        if (token !== this.#tokens.latest) {
          // It was refreshed during the handshake, and the calls that wait count on the new one.
          connection.close(Close.RECONNECTING);
          return;
        }
        openedAtMs = Date.now();
        this.#replica = replica;
        this.#replicaAnswers = true;
        this.#refusal = undefined;
        this.#reportedCodes.clear();
        this.#renewal.onOpen(token);
        this.#listener.open();
      },
      frame: (frame) => this.#listener.frame(frame),
      pong: () => (this.#patience = 1),
      outage: (error) => (this.outage = error),
      close: (reason) => {
        this.#connection = undefined;
        if (reason === Close.SILENT) {
          this.#patience = Math.min(MAX_PATIENCE, 2 * this.#patience);
        }
        if (openedAtMs > 0) {
          this.#onClose(reason, Date.now() - openedAtMs);
        } else if (connection.wasOpen) {
          this.#redial();
        } else if (!this.#closed) {
          this.#onDialFailed(replica, query, token, reason);
        }
      },
    });
    this.#connection = connection;
  }

  /**
   * @param {CloseReason} reason
   * @param {number} livedMs
   */
  #onClose(reason, livedMs) {
    this.#replicas.onClosed(livedMs);
    if (reason.code === TOKEN_EXPIRED) {
      this.#tokens.forget();
    }
    this.#replicaAnswers = false;
    this.clock.forget();
    this.#renewal.onClose();
    this.#redial();
    this.#listener.close(reason);
  }

  /**
   * @param {string} replica
   * @param {Query} query
   * @param {string | undefined} token
   * @param {CloseReason} reason
   */
  async #onDialFailed(replica, query, token, reason) {
    // An unanswered dial may have waited in a crowd, all of whom would now ask at once.
    const error =
      reason === Close.SILENT
        ? unavailable(`${replica} has not answered, and is being tried again.`)
        : await whyRefused(replica, query, token, AbortSignal.timeout(MAX_BACKOFF_MS / 2));
    if (this.#closed) {
      return;
    }
    const { isOutage } = this.#replicas;
    this.#redial();
    if (!this.isOpen && (error.status !== 503 || replica === this.#replica)) {
      this.#replica = replica;
      this.#replicaAnswers = error.status !== 503;
    }
    if (error.status === 503) {
      this.outage = error;
      if (isOutage) {
        this.#report(error);
      }
      return;
    }
    // The first may have been of an old token, which the next attempt replaces.
    const isRepeated = this.#refusal !== undefined;
    this.#refusal = error;
    this.#tokens.forget();
    if (isRepeated) {
      this.#refuse(error);
    }
  }

  /** @param {ShardwireError} error */
  #refuse(error) {
    this.#listener.refused(error);
    this.#report(error);
  }

  #redial() {
    clearTimeout(this.#timer);
    if (!this.#closed) {
      this.#timer = setTimeout(() => this.#dial(), this.#replicas.nextDelayMs());
    }
  }

  /** @param {ShardwireError} error */
  #report(error) {
    if (!this.#reportedCodes.has(error.code) && !this.#closed) {
      this.#reportedCodes.add(error.code);
      this.#listener.trouble(error);
    }
  }
}
