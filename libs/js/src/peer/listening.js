import { EVERY_PREFIX } from './handlers.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Query } from '../socket/endpoint.js' */

/** @typedef {{prefixes: () => string[], removeAll: (prefix: string) => void}} Prefixes */

/** Keeps the gateway told of the prefixes that have a handler, either for messages or for calls. */
export class Listening {
  #socket;
  #only;
  #handlers;
  #onRefused;
  #usable = false;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'tell'>} socket
   * @param {'objects' | 'requests'} only
   * @param {Prefixes} handlers
   * @param {(error: ShardwireError) => void} onRefused
   */
  constructor(socket, only, handlers, onRefused) {
    this.#socket = socket;
    this.#only = only;
    this.#handlers = handlers;
    this.#onRefused = onRefused;
  }

  /** @param {string} prefix that has got its first handler */
  listen(prefix) {
    if (this.#usable) {
      this.#socket.tell({ type: 'listen', prefix, only: this.#only }, (error) => {
        // Kept, it would spoil the next handshake.
        this.#handlers.removeAll(prefix);
        this.#onRefused(error);
      });
    }
  }

  /** @param {string} prefix that has lost its last handler */
  unlisten(prefix) {
    this.#socket.tell({ type: 'unlisten', prefix, only: this.#only });
    // The gateway takes this one to mean every prefix.
    if (prefix === EVERY_PREFIX) {
      this.#listenToAll();
    }
  }

  /**
   * Names the prefixes in the handshake, so that no sender finds the peer there without its handlers.
   *
   * @param {ShardwireError} [refusal] of the last handshake
   * @returns {Query}
   */
  query(refusal) {
    // One bad prefix spoils the whole handshake. Named after `ready`, it is refused alone.
    if (refusal?.status === 400) {
      return [];
    }
    // In a query a comma separates prefixes. One that holds a comma is named after `ready`.
    return this.#handlers
      .prefixes()
      .filter((prefix) => !prefix.includes(','))
      .map((prefix) => [this.#only, prefix]);
  }

  onUsable() {
    this.#usable = true;
    this.#listenToAll();
  }

  onUnusable() {
    this.#usable = false;
  }

  #listenToAll() {
    this.#handlers.prefixes().forEach((prefix) => this.listen(prefix));
  }
}
