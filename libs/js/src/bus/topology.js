import { normalName } from '../ids.js';
import { checkOptions } from '../options.js';

/** @import { Rest } from '../socket/rest.js' */

/**
 * @typedef {object} Bus
 * @property {string} id
 * @property {string} name
 * @property {string} path
 * @property {string} world
 * @property {string | null} parent its id
 * @property {number | null} bandwidth in size units a second
 * @property {number} backlogMs
 */

/** @typedef {{name: string, partition: number, buses: number}} World */
/** @typedef {{from: string, to: string, direction: string, arrivesInMs: number}} Hop */

/** The router's calls for buses, routes and worlds. Wherever they take a bus, it is a path or an id. */
export class Topology {
  #rest;

  /** @param {Rest} rest */
  constructor(rest) {
    this.#rest = rest;
  }

  /**
   * Creates a bus and its missing ancestors. One that exists is left as it is.
   *
   * @param {string} path
   * @param {{world?: string, bandwidth?: number}} options
   * @returns {Promise<Bus>}
   */
  async create(path, options = {}) {
    checkOptions(options, ['world', 'bandwidth']);
    const body = { ...options, path: normalName('path', path) };
    return this.#rest.call('POST', '/v1/buses', { body, isRepeatable: true });
  }

  /**
   * @param {string} bus
   * @returns {Promise<Bus>}
   */
  async get(bus) {
    return this.#rest.call('GET', pathOf(bus));
  }

  /**
   * @param {{under?: string, limit?: number}} query
   * @returns {Promise<{buses: Bus[], total: number}>} parents first
   */
  async list(query = {}) {
    checkOptions(query, ['under', 'limit']);
    return this.#rest.call('GET', '/v1/buses', { query });
  }

  /**
   * @param {string} bus
   * @param {{name?: string, bandwidth?: number | null}} changes a `bandwidth` of null removes the limit
   * @returns {Promise<Bus>}
   */
  async update(bus, changes) {
    checkOptions(changes, ['name', 'bandwidth']);
    return this.#rest.call('PATCH', pathOf(bus), { body: changes });
  }

  /**
   * @param {string} bus
   * @param {{recursive?: boolean}} options
   * @returns {Promise<void>}
   */
  async delete(bus, options = {}) {
    checkOptions(options, ['recursive']);
    await this.#rest.call('DELETE', pathOf(bus), { query: options });
  }

  /**
   * @param {{parent: string, child: string} | {a: string, b: string}} buses with `a` and `b`, the router picks the parent
   * @returns {Promise<{parent: Bus, child: Bus}>}
   */
  async attach(buses) {
    checkOptions(buses, ['parent', 'child', 'a', 'b']);
    return this.#rest.call('POST', '/v1/attach', { body: buses });
  }

  /**
   * @param {string} bus
   * @param {{name?: string}} options its name as a root
   * @returns {Promise<Bus>}
   */
  async detach(bus, options = {}) {
    checkOptions(options, ['name']);
    return this.#rest.call('POST', '/v1/detach', { body: { ...options, bus: normalName('bus', bus) } });
  }

  /**
   * @param {string} from
   * @param {{size?: number, within?: string}} options
   * @returns {Promise<Hop[]>} where a message from that bus would go
   */
  async route(from, options = {}) {
    checkOptions(options, ['size', 'within']);
    return (await this.#rest.call('GET', '/v1/routes', { query: { ...options, from: normalName('from', from) } })).hops;
  }

  /**
   * @param {{limit?: number}} query
   * @returns {Promise<{worlds: World[], total: number}>}
   */
  async worlds(query = {}) {
    checkOptions(query, ['limit']);
    return this.#rest.call('GET', '/v1/worlds', { query });
  }

  /**
   * @param {string} name
   * @returns {Promise<World>}
   */
  async world(name) {
    return this.#rest.call('GET', `/v1/worlds/${encodeURIComponent(normalName('name', name))}`);
  }
}

/** @param {string} bus */
function pathOf(bus) {
  return `/v1/buses/${encodeURIComponent(normalName('bus', bus))}`;
}
