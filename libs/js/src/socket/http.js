import { closed } from '../errors.js';
import { callWithin } from './endpoint.js';
import { Replicas } from './replicas.js';
import { Retries } from './retries.js';
import { TokenCache } from './token.js';

/** @import { ConnectionOptions } from './socket.js' */

/** What `Rest` needs, for a client that has no socket. It stays with a replica until that one fails a call. */
export class Http {
  hasReplica = true;
  outage = undefined;

  #replicas;
  #replica;
  #tokens;
  #silenceMs;

  /** @param {Omit<ConnectionOptions, 'WebSocket'>} options */
  constructor({ url, token, silenceMs = 10_000 }) {
    this.#replicas = new Replicas(url);
    this.#replica = this.#replicas.next();
    this.#tokens = new TokenCache(token, silenceMs);
    this.#silenceMs = silenceMs;
    this.retries = new Retries(this.#tokens.isRenewable ? () => this.#refreshToken() : undefined);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {string} [body]
   * @param {AbortSignal} [signal]
   */
  async call(method, path, body, signal) {
    const replica = this.#replica;
    try {
      return await callWithin(this.#silenceMs, replica + path, this.#tokens, { method, body, signal });
    } catch (/** @type {any} */ error) {
      if (error.status === 503 && replica === this.#replica) {
        this.#replica = this.#replicas.next();
      } else if (error.status === 401) {
        this.#tokens.forget();
      }
      throw error;
    }
  }

  close() {
    this.retries.close(closed());
    this.#tokens.close();
  }

  async #refreshToken() {
    this.#tokens.forget();
    await this.#tokens.get();
  }
}
