import { checkOptions } from '../options.js';
import { parsePage } from '../values/parse.js';
import { messageOf } from './message.js';

/** @import { Rest } from '../socket/rest.js' */
/** @import { Message } from './message.js' */

/**
 * @typedef {object} Queue
 * @property {string} bus
 * @property {string} queue its name
 * @property {string} pattern
 * @property {number} depth its jobs, with those that are held
 * @property {number} held
 * @property {number} members
 * @property {number} bytes
 */

/** The router's calls for work queues. */
export class Queues {
  #rest;

  /** @param {Rest} rest */
  constructor(rest) {
    this.#rest = rest;
  }

  /**
   * @param {{bus?: string, limit?: number}} query
   * @returns {Promise<{queues: Queue[], total: number}>}
   */
  async list(query = {}) {
    checkOptions(query, ['bus', 'limit']);
    return this.#rest.call('GET', '/v1/queues', { query });
  }

  /**
   * @param {{bus: string, queue: string}} query
   * @returns {Promise<void>}
   */
  async delete(query) {
    checkOptions(query, ['bus', 'queue']);
    await this.#rest.call('DELETE', '/v1/queues', { query });
  }
}

/** The router's calls for retained values. */
export class RetainedValues {
  #rest;

  /** @param {Rest} rest */
  constructor(rest) {
    this.#rest = rest;
  }

  /**
   * @param {{bus: string, pattern?: string}} query
   * @returns {Promise<Message[]>} all that reach the bus and match, oldest first
   */
  async read(query) {
    checkOptions(query, ['bus', 'pattern']);
    /** @type {Message[]} */
    const messages = [];
    for (let more = true; more;) {
      const after = messages.at(-1)?.id;
      const page = await this.#rest.call('GET', '/v1/retained', { query: { ...query, after }, read: parsePage });
      for (const message of page.messages) {
        messages.push(messageOf(message));
      }
      more = page.more;
    }
    return messages;
  }

  /**
   * @param {{bus: string, topic: string}} query the bus that they were published on
   * @returns {Promise<void>}
   */
  async clear(query) {
    checkOptions(query, ['bus', 'topic']);
    await this.#rest.call('DELETE', '/v1/retained', { query });
  }
}
