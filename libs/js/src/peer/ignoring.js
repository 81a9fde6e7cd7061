/** @import { Query } from '../socket/endpoint.js' */
/** @import { StandingRequests } from './standing.js' */

const KEY = 'ignore';

/** The senders that a peer ignores. A new socket hears from everybody until it has repeated the list. */
export class Ignoring {
  #socket;
  #standing;
  /** @type {Set<string>} */
  #senders = new Set();
  /** Whether the gateway waits for a list, and shows the peer as offline meanwhile. */
  #isAwaited = false;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'reconnect'>} socket
   * @param {StandingRequests} standing
   */
  constructor(socket, standing) {
    this.#socket = socket;
    this.#standing = standing;
  }

  /** @param {string} sender */
  has(sender) {
    return this.#senders.has(sender);
  }

  /** @param {string[]} peers */
  async replace(peers) {
    const held = () => {
      this.#senders = new Set(peers);
      this.#isAwaited = false;
    };
    try {
      await this.#standing.add(KEY, { type: 'ignore', peers }, { held, lost: () => this.#onRefused() });
    } catch (error) {
      this.#onRefused();
      throw error;
    }
  }

  /** @returns {Query} */
  query() {
    this.#isAwaited = this.#hasList();
    return this.#isAwaited ? [['ignoring', 'true']] : [];
  }

  /** An empty list would end the gateway's wait too, but would wipe the one that a hosted peer has stored. */
  #onRefused() {
    if (this.#isAwaited && !this.#hasList()) {
      this.#socket.reconnect();
    }
  }

  #hasList() {
    return this.#standing.keys().includes(KEY);
  }
}
