import { closed } from '../errors.js';
import { Events } from '../events.js';
import { normalName } from '../ids.js';
import { BACKLOG_OPTIONS, CONNECTION_OPTIONS, checkOptions, requireFunction } from '../options.js';
import { TRANSIENT_FIELDS, checkReplaces } from './outbox.js';
import { groupName } from './paths.js';
import { Session } from './session.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { BacklogOptions } from '../socket/backlog.js' */
/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { CallHandler } from './calls.js' */
/** @import { JoinOptions } from './groups.js' */
/** @import { Handler } from './handlers.js' */
/** @import { Outgoing, Queued, Transient } from './outbox.js' */
/** @import { Member, Role } from './presence.js' */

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
 *   joined: {group: string, role: Role},
 *   left: {group: string},
 *   moved: {group: string, bus: string},
 *   members: {group: string, members: Member[]},
 *   presence: {peer: string, online: boolean, group?: string, role?: Role},
 *   removed: {code: 'kicked' | 'banned', reason: string, until?: string},
 *   superseded: ShardwireError,
 *   error: ShardwireError,
 * }} PeerEvents
 */

/** @typedef {{id: string, packets: number, bytes: number, printed?: string[]}} Delivery */

/** A player or a server that exchanges values with others through whichever gateway answers. */
export class Peer {
  /** @type {Events<PeerEvents>} */
  #events = new Events([
    'connected',
    'gap',
    'ended',
    'joined',
    'left',
    'moved',
    'members',
    'presence',
    'removed',
    'superseded',
    'error',
  ]);
  #session;

  /** @param {ConnectionOptions & BacklogOptions & PeerOptions} options */
  constructor(options) {
    checkOptions(options, [...CONNECTION_OPTIONS, ...BACKLOG_OPTIONS, 'id', 'hosted', 'throttle']);
    if (options.id === undefined && !options.token) {
      throw new TypeError("'id' is missing. Only a peer with a 'token' can do without.");
    }
    this.#session = new Session(options, this.#events);
  }

  /** Resolves once every gateway can reach this peer. Rejects if the gateway turns it away first. */
  get ready() {
    return this.#session.firstReady.promise;
  }

  get id() {
    return this.#session.id;
  }

  get isConnected() {
    return this.#session.isConnected;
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
    return this.#session.receiver.handle(name, handler);
  }

  /**
   * Answers calls. What the handler returns is the reply, and a `ResponderError` that it throws is the caller's to see.
   *
   * @param {string} prefix or `*` for all that have no handler of their own
   * @param {CallHandler} handler
   * @returns {() => void} removes the handler
   */
  serve(prefix, handler) {
    const name = normalName('prefix', prefix);
    requireFunction('handler', handler);
    return this.#session.calls.serve(name, handler);
  }

  /**
   * @overload
   * @param {Outgoing & Transient} message
   * @returns {Promise<boolean>} whether the target's gateway or the router is known to have taken it
   */
  /**
   * Resolves once the value is delivered. While the outcome is unknown, it is sent again under the same key.
   *
   * @overload
   * @param {Outgoing & Queued} message
   * @returns {Promise<Delivery>}
   */
  /**
   * @param {Outgoing & (Queued | Transient)} message
   * @returns {Promise<Delivery | boolean>}
   */
  async sendObject(message) {
    this.#requireOpen();
    checkReplaces(message);
    if (message?.transient) {
      checkOptions(message, TRANSIENT_FIELDS);
      const { outbox, groups } = this.#session;
      return outbox.sendTransient(message, groups.hasMemberRoleAt(message.target ?? ''));
    }
    checkOptions(message, ['target', 'prefix', 'data', 'priority', 'interface', 'repeat', 'key', 'transient']);
    const { id, packets, bytes, printed } = await this.#session.outbox.send(message);
    return { id, packets, bytes, ...(printed && { printed }) };
  }

  /**
   * Calls a peer, or one of the servers of a bus. If it fails, `uncertain` says whether it may have run.
   *
   * @param {{target: string, prefix: string, data: unknown, timeoutMs?: number}} call its timeout is 5,000 by default
   * @returns {Promise<{data: any}>}
   */
  async request(call) {
    checkOptions(call, ['target', 'prefix', 'data', 'timeoutMs']);
    this.#requireOpen();
    const { data } = await this.#session.calls.caller.call({ ...call, type: 'request' });
    return { data };
  }

  /**
   * Resolves once the peer has the history and members that it asked for, and gets every later message to this bus or one
   * above it. Waits out outages.
   *
   * @param {string} bus its path
   * @param {JoinOptions} options
   */
  async join(bus, options = {}) {
    checkOptions(options, ['last', 'presence']);
    this.#requireOpen();
    await this.#session.groups.join(bus, { ...options });
  }

  /** @param {string} bus */
  leave(bus) {
    this.#session.groups.leave(bus);
  }

  /**
   * @param {string} group that was joined with `presence`
   * @returns {Member[]} by id; during an outage, as they last were
   */
  members(group) {
    return this.#session.presence.members(groupName(group));
  }

  /**
   * Replaces the list of peers that the event `presence` tells of. Resolves once it has told of each.
   *
   * @param {string[]} peers
   */
  async watch(peers) {
    this.#requireOpen();
    await this.#session.presence.watch(peerNames(peers));
  }

  /**
   * Replaces the list of senders whose messages and calls are discarded, and to whom this peer looks offline.
   *
   * @param {string[]} peers
   */
  async ignore(peers) {
    this.#requireOpen();
    await this.#session.ignoring.replace(peerNames(peers));
  }

  /** Calls the token function again. Once it resolves, every later call is made with the new token. */
  refreshToken() {
    return this.#session.socket.refreshToken();
  }

  /** Rejects whatever is still unanswered, so await your sends first. */
  close() {
    this.#session.close(closed());
    this.#events.close();
  }

  #requireOpen() {
    if (this.#session.isClosed) {
      throw this.#session.removedBy ?? closed();
    }
  }
}

/** @param {string[]} peers */
function peerNames(peers) {
  if (!Array.isArray(peers)) {
    throw new TypeError("Give the peers as an array of ids, such as ['Ann'].");
  }
  return peers.map((peer) => normalName('peers', peer));
}
