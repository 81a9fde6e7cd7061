import { ShardwireError, closed, unavailable } from '../errors.js';
import { stringifyFrame } from '../values/stringify.js';

/** @import { ReconnectingSocket } from './socket.js' */

const POLL_MS = 25;
const RETRY_MS = 250;

/**
 * @typedef {object} RestOptions
 * @property {Record<string, unknown>} [query] members that are undefined or null are left out
 * @property {object} [body]
 * @property {boolean} [isRepeatable] whether it may be made again if its outcome is unknown; a GET is
 * @property {(text: string) => any} [read] in place of `JSON.parse`
 */

/** REST calls to whichever replica the socket finds alive, with its token. */
export class Rest {
  #socket;
  #retryMs;
  /** @type {Set<AbortController>} one for each call under way */
  #open = new Set();
  #closed = false;

  /**
   * @param {Pick<ReconnectingSocket, 'call' | 'hasReplica' | 'retries' | 'outage'>} socket
   * @param {number} retryMs how long a call waits out an outage
   */
  constructor(socket, retryMs = 60_000) {
    this.#socket = socket;
    this.#retryMs = retryMs;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {RestOptions} options
   * @returns {Promise<any>}
   */
  async call(method, path, { query = {}, body, isRepeatable = method === 'GET', read = JSON.parse } = {}) {
    if (this.#closed) {
      throw closed();
    }
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
    const search = given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}` : '';
    const json = body && stringifyFrame(body);
    const controller = new AbortController();
    const send = () => this.#socket.call(method, path + search, json, controller.signal);
    this.#open.add(controller);
    try {
      const text = await this.#socket.retries.run(controller, () => this.#persist(send, isRepeatable));
      return text ? read(text) : undefined;
    } finally {
      this.#open.delete(controller);
    }
  }

  close() {
    this.#closed = true;
    this.#open.forEach((controller) => controller.abort());
  }

  /**
   * @param {() => Promise<string>} send
   * @param {boolean} isRepeatable
   */
  async #persist(send, isRepeatable) {
    const giveUpAtMs = Date.now() + this.#retryMs;
    /** @type {ShardwireError | undefined} why an attempt's outcome is unknown */
    let unknown;
    do {
      if (this.#socket.hasReplica) {
        try {
          return await send();
        } catch (error) {
          if (!(error instanceof ShardwireError) || error.status !== 503) {
            throw error;
          }
          unknown = error;
          if (!isRepeatable) {
            break;
          }
        }
      }
      await new Promise((resume) => setTimeout(resume, unknown ? RETRY_MS : POLL_MS));
    } while (!this.#closed && Date.now() < giveUpAtMs);
    const cause = this.#closed ? closed() : (unknown ?? this.#socket.outage ?? unavailable('No replica answers.'));
    const error = new ShardwireError({ code: cause.code, detail: cause.message, status: cause.status });
    throw Object.assign(error, { uncertain: unknown !== undefined });
  }
}
