import { ShardwireError, closed } from '../errors.js';
import { Events } from '../events.js';
import { normalName, randomId } from '../ids.js';
import { BACKLOG_OPTIONS, CONNECTION_OPTIONS, checkOptions, requireFunction } from '../options.js';
import { Readiness } from '../readiness.js';
import { ReconnectingSocket } from '../socket/socket.js';
import { Groups } from './groups.js';
import { Handlers } from './handlers.js';
import { Inbox } from './inbox.js';
import { Listening } from './listening.js';
import { Outbox } from './outbox.js';
import { StandingRequests } from './standing.js';

/** @import { BacklogOptions } from '../socket/backlog.js' */
/** @import { CloseReason, Frame } from '../socket/connection.js' */
/** @import { Query } from '../socket/endpoint.js' */
/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { Handler } from './handlers.js' */
/** @import { Outgoing } from './outbox.js' */

const SUPERSEDED = 4003;

/**
 * @typedef {object} PeerOptions
 * @property {string} [id] by default the token's `sub`
 * @property {boolean} [hosted] gives the peer an inbox if it has none, so that it loses nothing while away
 * @property {'default' | 'wow'} [throttle]
 */

/**
 * @typedef {{
 *   connected: boolean,
 *   gap: {group?: string},
 *   ended: {group: string, error: ShardwireError},
 *   superseded: ShardwireError,
 *   error: ShardwireError,
 * }} PeerEvents
 */

/** A player or a server that exchanges values with others through whichever gateway answers. */
export class Peer {
  /** @type {Events<PeerEvents>} */
  #events = new Events(['connected', 'gap', 'ended', 'superseded', 'error']);
  #firstReady = new Readiness();
  #handlers = new Handlers();
  #options;
  #socket;
  #outbox;
  #inbox;
  #standing;
  #groups;
  #listening;
  #id;
  #session = randomId();
  #attempt = 0;
  #hadId = false;
  /** @type {Set<string>} */
  #ignored = new Set();
  /** @type {Frame | undefined} the open socket's `ready` */
  #ready;
  #connected = false;
  #closed = false;

  /** @param {ConnectionOptions & BacklogOptions & PeerOptions} options */
  constructor(options) {
    checkOptions(options, [...CONNECTION_OPTIONS, ...BACKLOG_OPTIONS, 'id', 'hosted', 'throttle']);
    if (options.id === undefined && !options.token) {
      throw new TypeError("'id' is missing. Only a peer with a 'token' can do without.");
    }
    this.#options = options;
    this.#id = options.id;
    this.#socket = new ReconnectingSocket(options, {
      query: (refusal) => this.#query(refusal),
      open: () => {},
      frame: (frame) => this.#onFrame(frame),
      close: (reason) => this.#onClose(reason),
      refused: (error) => this.#onRefused(error),
      trouble: (error) => this.#events.warn('error', error, this.#firstReady.hasTold(error)),
    });
    this.#outbox = new Outbox(this.#socket, options);
    this.#inbox = new Inbox(this.#socket, this.#handlers);
    this.#standing = new StandingRequests(this.#socket);
    this.#groups = new Groups(this.#socket, this.#standing, this.#events);
    this.#listening = new Listening(this.#socket, this.#handlers, (error) => this.#events.warn('error', error));
  }

  /** Resolves once every gateway can reach this peer. Rejects if the gateway turns it away first. */
  get ready() {
    return this.#firstReady.promise;
  }

  get id() {
    return this.#id;
  }

  get isConnected() {
    return this.#connected;
  }

  /**
   * @template {keyof PeerEvents} Name
   * @param {Name} name
   * @param {(value: PeerEvents[Name]) => unknown} listener
   */
  on(name, listener) {
    return this.#events.on(name, listener);
  }

  /**
   * @param {string} prefix or `*` for all
   * @param {Handler} handler
   * @returns {() => void} removes the handler
   */
  handle(prefix, handler) {
    const name = normalName('prefix', prefix);
    requireFunction('handler', handler);
    this.#listening.add(name, handler);
    this.#inbox.onNewHandler();
    return () => this.#listening.remove(name, handler);
  }

  /**
   * Resolves once the value is delivered. While the outcome is unknown, it is sent again under the same key.
   *
   * @param {Outgoing} message
   * @returns {Promise<{id: string, packets: number, bytes: number, printed?: string[]}>}
   */
  async sendObject(message) {
    checkOptions(message, ['target', 'prefix', 'data', 'priority', 'interface', 'repeat', 'key']);
    const { id, packets, bytes, printed } = await this.#outbox.send(message);
    return { id, packets, bytes, ...(printed && { printed }) };
  }

  /**
   * Resolves once the peer gets every later message to this bus or one above it. Waits out outages.
   *
   * @param {string} bus its path
   */
  async join(bus) {
    this.#requireOpen();
    await this.#groups.join(bus);
  }

  /** @param {string} bus */
  leave(bus) {
    this.#groups.leave(bus);
  }

  /**
   * Replaces the list of senders whose messages are discarded.
   *
   * @param {string[]} peers
   */
  async ignore(peers) {
    this.#requireOpen();
    const names = peers.map((peer) => normalName('peers', peer));
    const held = () => (this.#ignored = new Set(names));
    await this.#standing.add('ignore', { type: 'ignore', peers: names }, { held });
  }

  /** Calls the token function again. Once it resolves, every later call is made with the new token. */
  refreshToken() {
    return this.#socket.refreshToken();
  }

  /** Rejects whatever is still unanswered, so await your sends first. */
  close() {
    this.#shutDown(closed());
    this.#events.close();
  }

  /** @param {ShardwireError} why */
  #shutDown(why) {
    this.#closed = true;
    this.#firstReady.reject(why);
    this.#standing.close(why);
    this.#outbox.failAll(why);
    this.#outbox.close();
    this.#handlers.close();
    this.#inbox.close();
    this.#socket.close(why);
  }

  #requireOpen() {
    if (this.#closed) {
      throw closed();
    }
  }

  /** @param {ShardwireError} [refusal] */
  #query(refusal) {
    const single = {
      peer: this.#options.id,
      throttle: this.#options.throttle,
      after: this.#inbox.cursor,
      // With these, neither an abandoned dial nor a peer that comes back throws out the id's present owner.
      session: this.#session,
      attempt: String(++this.#attempt),
      resume: this.#hadId ? 'true' : undefined,
    };
    const given = /** @type {Query} */ (Object.entries(single).filter(([, value]) => value !== undefined));
    return [...given, ...this.#listening.query(refusal)];
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    if (frame.type === 'object') {
      this.#onObject(frame);
    } else if (frame.group) {
      this.#groups.onFrame(frame);
    } else if (frame.type === 'ready') {
      this.#onReady(frame);
    } else if (frame.type === 'gap') {
      this.#inbox.cursor = frame.cursor;
      this.#events.warn('gap', {});
    } else if (frame.type === 'error' && frame.status !== 503) {
      this.#events.warn('error', new ShardwireError(frame));
    }
  }

  /** @param {Frame} ready */
  #onReady(ready) {
    this.#ready = ready;
    this.#id = ready.peer;
    this.#hadId = true;
    this.#inbox.cursor ??= ready.cursor;
    // Only if it has no inbox, since hosting a peer again would reset its settings.
    if (this.#options.hosted && !ready.hosted) {
      this.#host(ready);
      return;
    }
    this.#connected = true;
    this.#listening.onUsable();
    this.#standing.onUsable();
    this.#outbox.onUsable();
    this.#firstReady.resolve();
    this.#events.emit('connected', true);
  }

  /** @param {Frame} ready */
  async #host(ready) {
    try {
      await this.#socket.call('PUT', `/v1/peers/${encodeURIComponent(ready.peer)}`);
    } catch (error) {
      if (error instanceof ShardwireError && error.status !== 503) {
        this.#onRefused(error);
        this.#events.warn('error', error, this.#firstReady.hasTold(error));
      }
    }
    // The next `ready` brings a cursor, without which a loss of the new inbox would go untold.
    if (this.#ready === ready) {
      this.#socket.reconnect();
    }
  }

  /** @param {Frame} frame */
  #onObject({ id, sender, prefix, data, group, cursor }) {
    if (cursor) {
      this.#inbox.receive({ id, sender, prefix, data, cursor });
    } else if (!this.#ignored.has(sender)) {
      // A new socket hears from everybody until it has repeated the list.
      const isWanted = () => !group || this.#groups.accepts(group);
      this.#handlers.dispatch({ id, sender, prefix, data, ...(group && { group }) }, isWanted);
    }
  }

  /** @param {CloseReason} reason */
  #onClose({ code }) {
    this.#ready = undefined;
    this.#groups.onClose();
    this.#listening.onUnusable();
    this.#standing.onUnusable();
    this.#outbox.onUnusable();
    if (this.#connected) {
      this.#connected = false;
      this.#events.emit('connected', false);
    }
    if (code === SUPERSEDED) {
      // Coming back would throw the newer connection out in turn, for ever.
      const error = new ShardwireError({ code: 'superseded', detail: `Another connection took the id ${this.#id}.` });
      this.#shutDown(error);
      this.#events.warn('superseded', error);
    }
  }

  /** @param {ShardwireError} error */
  #onRefused(error) {
    this.#firstReady.reject(error);
    this.#standing.failNew(error);
    this.#outbox.failAll(error);
  }
}
