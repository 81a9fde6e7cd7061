import { normalName, randomId } from '../ids.js';
import { checkOptions } from '../options.js';
import { MAX_REPEAT_AGE_MS } from '../socket/backlog.js';
import { Http } from '../socket/http.js';
import { Rest } from '../socket/rest.js';
import { TRANSIENT_FIELDS, checkReplaces, falseIfDropped } from './outbox.js';
import { groupName } from './paths.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { Outgoing, Transient } from './outbox.js' */
/** @import { Member, Role } from './presence.js' */

/** @typedef {{id: string, reason: string, until?: string}} Ban */
/** @typedef {{id: string, hosted: boolean, connected: boolean, socket?: string, gateway?: string, throttle?: string}} Listed */
/** @typedef {{id: string, state: 'delivered' | 'sending', packets: number, packetsSent: number, bytes: number}} Posted */

/** What a server may do to players and groups, with the scope `peer:admin`. It needs no socket. */
export class GatewayAdmin {
  #http;
  #rest;

  /** @param {Omit<ConnectionOptions, 'WebSocket'> & {retryMs?: number}} options */
  constructor(options) {
    checkOptions(options, ['url', 'token', 'silenceMs', 'retryMs']);
    this.#http = new Http(options);
    this.#rest = new Rest(this.#http, options.retryMs && Math.min(options.retryMs, MAX_REPEAT_AGE_MS));
  }

  /**
   * @param {{after?: string, find?: string, limit?: number}} query `find` is a part of an id
   * @returns {Promise<{peers: Listed[], next?: string}>} a page, by id. Pass `next` as `after` for more
   */
  async peers(query = {}) {
    checkOptions(query, ['after', 'find', 'limit']);
    return this.#rest.call('GET', '/v1/peers', { query });
  }

  /**
   * Closes a peer's socket. It may log in again.
   *
   * @param {string} peer
   * @param {{reason?: string}} options
   * @returns {Promise<boolean>} false if it was not connected
   */
  async kick(peer, options = {}) {
    checkOptions(options, ['reason']);
    const path = `/v1/peers/${segment(peer)}/kick`;
    // A repeat could hit the player's next login, so the one attempt must not go to a gateway that is down.
    await this.#rest.call('GET', '/actuator/health/liveness');
    return this.#rest.call('POST', path, { body: options }).then(() => true, instead('peer-offline', false));
  }

  /**
   * @param {string} peer
   * @param {{reason?: string, seconds?: number}} options without `seconds`, it lasts until `unban`
   * @returns {Promise<Ban>}
   */
  async ban(peer, options = {}) {
    checkOptions(options, ['reason', 'seconds']);
    return this.#put(`/v1/bans/${segment(peer)}`, options);
  }

  /**
   * @param {string} peer
   * @returns {Promise<Ban | undefined>}
   */
  async getBan(peer) {
    return this.#rest.call('GET', `/v1/bans/${segment(peer)}`).catch(instead('not-banned', undefined));
  }

  /**
   * @param {{after?: string, limit?: number}} query
   * @returns {Promise<{bans: Ban[], next?: string}>} a page, by id. Pass `next` as `after` for more
   */
  async bans(query = {}) {
    checkOptions(query, ['after', 'limit']);
    return this.#rest.call('GET', '/v1/bans', { query });
  }

  /**
   * @param {string} peer
   * @returns {Promise<boolean>} false if it was not banned, or an attempt whose answer was lost had lifted the ban
   */
  async unban(peer) {
    const lifted = this.#rest.call('DELETE', `/v1/bans/${segment(peer)}`, { isRepeatable: true });
    return lifted.then(() => true, instead('not-banned', false));
  }

  /**
   * @param {string} group
   * @param {number} count how many of its last messages to keep, from 0 to 1,000
   * @returns {Promise<void>}
   */
  async setHistory(group, count) {
    await this.#put(pathOf(group), { history: count });
  }

  /**
   * Puts a peer in a group, or changes its role there.
   *
   * @param {string} group
   * @param {string} peer
   * @param {{role?: Role}} options
   * @returns {Promise<Member>}
   */
  async addMember(group, peer, options = {}) {
    checkOptions(options, ['role']);
    return this.#put(`${pathOf(group)}/members/${segment(peer)}`, options);
  }

  /**
   * @param {string} group
   * @param {string} peer
   * @returns {Promise<void>}
   */
  async removeMember(group, peer) {
    await this.#rest.call('DELETE', `${pathOf(group)}/members/${segment(peer)}`, { isRepeatable: true });
  }

  /**
   * @param {string} group
   * @returns {Promise<Member[]>}
   */
  async members(group) {
    return (await this.#rest.call('GET', `${pathOf(group)}/members`)).members;
  }

  /**
   * Gives a peer an inbox. One that has an inbox keeps it, and keeps its settings unless you give some.
   *
   * @param {string} peer
   * @param {{throttle?: 'default' | 'wow', ignore?: string[]}} [settings]
   * @returns {Promise<void>}
   */
  async host(peer, settings) {
    checkOptions(settings ?? {}, ['throttle', 'ignore']);
    const path = `/v1/peers/${segment(peer)}`;
    if (settings || !(await this.#rest.call('GET', path).catch(instead('not-found', undefined)))?.hosted) {
      await this.#put(path, settings ?? {});
    }
  }

  /**
   * @overload
   * @param {string} sender
   * @param {Outgoing & Transient} message
   * @returns {Promise<boolean>} whether the target's gateway or the router is known to have taken it
   */
  /**
   * Sends as a hosted peer. While the outcome is unknown, it is sent again under the same key.
   *
   * @overload
   * @param {string} sender
   * @param {Outgoing & {key?: string, transient?: false}} message
   * @returns {Promise<Posted>} whose state is `sending` if the throttle still holds it after 5 s
   */
  /**
   * @param {string} sender
   * @param {Outgoing & {key?: string, transient?: boolean}} message
   * @returns {Promise<Posted | boolean>}
   */
  async send(sender, message) {
    const path = `/v1/peers/${segment(sender)}/messages`;
    checkReplaces(message);
    if (message?.transient) {
      checkOptions(message, TRANSIENT_FIELDS);
      return this.#rest.call('POST', path, { body: message }).then(() => true, falseIfDropped);
    }
    checkOptions(message, ['target', 'prefix', 'data', 'priority', 'key', 'transient']);
    return this.#rest.call('POST', path, { body: { ...message, key: message.key ?? randomId() }, isRepeatable: true });
  }

  /** Rejects the calls that are under way. */
  close() {
    this.#rest.close();
    this.#http.close();
  }

  /**
   * @param {string} path
   * @param {object} body
   */
  #put(path, body) {
    return this.#rest.call('PUT', path, { body, isRepeatable: true });
  }
}

/** @param {string} peer */
function segment(peer) {
  if (peer === '.' || peer === '..') {
    throw new TypeError(`'${peer}' cannot name a peer in a URL.`);
  }
  return encodeURIComponent(normalName('peer', peer));
}

/** @param {string} group */
function pathOf(group) {
  return `/v1/groups/${encodeURIComponent(groupName(group))}`;
}

/**
 * @template T
 * @param {string} code of a refusal that is an ordinary answer
 * @param {T} value
 * @returns {(error: ShardwireError) => T}
 */
function instead(code, value) {
  return (error) => {
    if (error.code !== code) {
      throw error;
    }
    return value;
  };
}
