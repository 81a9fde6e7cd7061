import { ShardwireError, unavailable } from '../errors.js';
import { Close, Connection } from './connection.js';
import { bearer, replicaUrls, socketUrl, whyRefused } from './endpoint.js';
import { TokenCache } from './token.js';

/** @import { Answer, CloseReason, Frame, WebSocketClass } from './connection.js' */
/** @import { Query } from './endpoint.js' */

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 2_000;
const MAX_PATIENCE = 8;
const TOKEN_EXPIRED = 4002;
const isPage = 'document' in globalThis;

/**
 * @typedef {object} ConnectionOptions
 * @property {string | string[]} url the service's address, or those of its replicas
 * @property {import('./token.js').TokenSource} [token] a function is asked again halfway to the token's expiry
 * @property {WebSocketClass} [WebSocket] for a runtime that has no global one
 * @property {number} [silenceMs] after which a link that answers no ping counts as dead; 10,000 by default
 */

/**
 * @typedef {object} Listener
 * @property {() => Query} [query] asked before each dial
 * @property {() => void} open
 * @property {(frame: Frame) => void} frame any but the answer to a request
 * @property {(reason: CloseReason) => void} close an open socket closed; its unanswered requests fail right after
 * @property {(error: ShardwireError) => void} refused a replica would not let us in; dialling goes on
 * @property {(error: ShardwireError) => void} trouble once for each outage or new kind of refusal
 */

/**
 * A socket to whichever replica answers. It tries each at once, then with jittered backoff. It queues nothing while
 * disconnected: what to send again is the protocol's business.
 */
export class ReconnectingSocket {
  #replicas;
  #tokens;
  #WebSocket;
  #silenceMs;
  #listener;
  /** @type {Connection | undefined} */
  #connection;
  /** Starts anywhere, so that clients spread over the replicas. */
  #turn = Math.floor(Math.random() * 1024);
  #replica = '';
  #failures = 0;
  #refusals = 0;
  /** Stretches the silence after a silent close, in case one large frame on a slow link was the cause. */
  #patience = 1;
  #reportedCode = '';
  /** @type {ReturnType<typeof setTimeout> | undefined} the next dial or, while open, the next renewal */
  #timer;
  #closed = false;

  /**
   * @param {ConnectionOptions} options
   * @param {Listener} listener
   */
  constructor({ url, token, WebSocket = globalThis.WebSocket, silenceMs = 10_000 }, listener) {
    this.#replicas = replicaUrls(url);
    if (typeof WebSocket !== 'function') {
      throw new TypeError(
        'This runtime has no WebSocket. Use Node 22 or later, start Node 20 with --experimental-websocket, ' +
          "or pass a class such as the ws package's as the 'WebSocket' option.",
      );
    }
    this.#tokens = new TokenCache(token, silenceMs);
    this.#WebSocket = WebSocket;
    this.#silenceMs = silenceMs;
    this.#listener = listener;
    // Not at once, so that the caller can add listeners first.
    this.#timer = setTimeout(() => this.#dial(), 0);
  }

  get isOpen() {
    return this.#connection?.wasOpen ?? false;
  }

  /**
   * @param {Frame | string} frame
   * @param {Answer} answer
   */
  request(frame, answer) {
    if (this.#connection?.wasOpen) {
      this.#connection.request(typeof frame === 'string' ? frame : JSON.stringify(frame), answer);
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
   * Makes a REST call without a body to the replica that the socket last reached.
   *
   * @param {string} method
   * @param {string} path
   */
  async call(method, path) {
    const headers = bearer(await this.#tokens.get());
    const response = await fetch(this.#replica + path, {
      method,
      headers,
      signal: AbortSignal.timeout(this.#silenceMs),
    });
    const body = await response.json();
    if (!response.ok) {
      throw new ShardwireError(body);
    }
  }

  /** Leaves this replica for the next. */
  reconnect() {
    if (this.isOpen) {
      this.#connection?.close(Close.RECONNECTING);
    }
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#tokens.close();
    this.#connection?.close(Close.NORMAL);
  }

  async #dial() {
    const replica = this.#replicas[this.#turn++ % this.#replicas.length];
    let token;
    try {
      token = await this.#tokens.get();
    } catch (cause) {
      this.#report(tokenFailure(cause));
      this.#redial();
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
    const query = this.#listener.query?.() ?? [];
    const url = socketUrl(replica, query, token);
    let openedAtMs = 0;
    const connection = new Connection(this.#WebSocket, url, this.#silenceMs * this.#patience, {
      open: () => {
        openedAtMs = Date.now();
        this.#replica = replica;
        this.#refusals = 0;
        this.#reportedCode = '';
        this.#renewLater(connection, token, this.#tokens.dueInMs);
        this.#listener.open();
      },
      frame: (frame) => {
        if (frame.type === 'pong') {
          this.#patience = 1;
        } else {
          this.#listener.frame(frame);
        }
      },
      close: (reason) => {
        this.#connection = undefined;
        if (connection.wasOpen) {
          this.#onClose(reason, Date.now() - openedAtMs);
        } else if (!this.#closed) {
          this.#onDialFailed(replica, query, token);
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
    // A replica that accepts and then closes at once must not be dialled in a tight loop.
    if (livedMs > MAX_BACKOFF_MS) {
      this.#failures = 0;
    }
    if (reason === Close.SILENT) {
      this.#patience = Math.min(MAX_PATIENCE, 2 * this.#patience);
    }
    if (reason.code === TOKEN_EXPIRED) {
      this.#tokens.forget();
    }
    this.#redial();
    this.#listener.close(reason);
  }

  /**
   * @param {string} replica
   * @param {Query} query
   * @param {string | undefined} token
   */
  async #onDialFailed(replica, query, token) {
    const refusal = await whyRefused(replica, query, token, AbortSignal.timeout(MAX_BACKOFF_MS / 2));
    if (this.#closed) {
      return;
    }
    this.#refusals = refusal ? this.#refusals + 1 : 0;
    // One replica that fails is a rolling restart; all of them, twice, is an outage.
    const isOutage = this.#failures >= 2 * this.#replicas.length;
    this.#redial();
    if (refusal) {
      this.#tokens.forget();
      // The first may have been of an old token, which the next attempt replaces.
      if (this.#refusals > 1) {
        this.#refuse(refusal);
      }
    } else if (isOutage) {
      const hint = "If it is up, check that this page's origin is in shardwire.auth.allowed-origins.";
      this.#report(unavailable(`Cannot reach ${replica}, and will keep trying.${isPage ? ` ${hint}` : ''}`));
    }
  }

  /** @param {ShardwireError} error */
  #refuse(error) {
    this.#listener.refused(error);
    this.#report(error);
  }

  #redial() {
    clearTimeout(this.#timer);
    if (this.#closed) {
      return;
    }
    const round = this.#failures++ - this.#replicas.length;
    const ceilingMs = round < 0 ? 0 : Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** round);
    // A whole round fits in the ceiling, so dead replicas do not slow the way to a live one.
    const delayMs = (ceilingMs * (1 + Math.random())) / 2 / this.#replicas.length;
    this.#timer = setTimeout(() => this.#dial(), delayMs);
  }

  /**
   * @param {Connection} connection
   * @param {string | undefined} token the one that it holds
   * @param {number} delayMs
   */
  #renewLater(connection, token, delayMs) {
    if (token && this.#tokens.isRenewable && this.#connection === connection) {
      this.#timer = setTimeout(() => this.#renew(connection, token), delayMs);
    }
  }

  /**
   * @param {Connection} connection
   * @param {string} token
   */
  async #renew(connection, token) {
    try {
      const latest = (await this.#tokens.get()) ?? token;
      if (latest !== token && this.#connection === connection) {
        // A token that may not renew this socket can still open a new one.
        this.request({ type: 'auth', token: latest }, { ok: () => {}, fail: () => this.reconnect() });
      }
      this.#renewLater(connection, latest, this.#tokens.dueInMs);
    } catch (cause) {
      this.#report(tokenFailure(cause));
      this.#renewLater(connection, token, MAX_BACKOFF_MS);
    }
  }

  /** @param {ShardwireError} error */
  #report(error) {
    if (error.code !== this.#reportedCode && !this.#closed) {
      this.#reportedCode = error.code;
      this.#listener.trouble(error);
    }
  }
}

/** @param {unknown} cause */
function tokenFailure(cause) {
  const error = new ShardwireError({ code: 'no-token', detail: `The token function failed: ${cause}` });
  return Object.assign(error, { cause });
}
