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
 * @property {number} latencyMs
 * @property {number} jitterMs
 * @property {number} loss
 * @property {boolean} down
 * @property {number} backlogMs
 */

/**
 * @typedef {object} Link how a bus treats simulated messages
 * @property {number | null} [bandwidth] in size units a second; null for no limit
 * @property {number} [latencyMs] delays a message without occupying the bus
 * @property {number} [jitterMs] the most that is added to the latency at random
 * @property {number} [loss] the chance that a message is lost, from 0 to 1
 * @property {boolean} [down]
 */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {number} partition
 * @property {number} buses
 * @property {number} speed
 * @property {number} seed
 * @property {boolean} sizeFromData
 * @property {number} nowMs
 * @property {number | null} nextMs when a simulated message next arrives or is dropped
 */

/** @typedef {{buses: (Link & {path: string})[]}} WorldTopology */
/** @typedef {{from: string, to: string, direction: string, arrivesInMs: number}} Hop */

const LINK_FIELDS = ['bandwidth', 'latencyMs', 'jitterMs', 'loss', 'down'];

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
   * @param {Link & {world?: string}} options
   * @returns {Promise<Bus>}
   */
  async create(path, options = {}) {
    checkOptions(options, ['world', ...LINK_FIELDS]);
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
   * @param {{under?: string, find?: string, limit?: number}} query `find` is a part of a name, or with a slash of a path
   * @returns {Promise<{buses: Bus[], total: number}>} parents first
   */
  async list(query = {}) {
    checkOptions(query, ['under', 'find', 'limit']);
    return this.#rest.call('GET', '/v1/buses', { query });
  }

  /**
   * @param {string} bus
   * @param {Link & {name?: string}} changes what is left out stays as it is
   * @returns {Promise<Bus>}
   */
  async update(bus, changes) {
    checkOptions(changes, ['name', ...LINK_FIELDS]);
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
    return this.#rest.call('GET', pathOfWorld(name));
  }

  /**
   * @param {string} name
   * @param {{speed?: number, seed?: number, sizeFromData?: boolean}} changes a `speed` of 0 pauses, and 1 is real time
   * @returns {Promise<World>}
   */
  async updateWorld(name, changes) {
    checkOptions(changes, ['speed', 'seed', 'sizeFromData']);
    return this.#rest.call('PATCH', pathOfWorld(name), { body: changes, isRepeatable: changes.seed === undefined });
  }

  /**
   * Moves a paused world's clock. Only `toMs` is repeated on another router if one fails.
   *
   * @param {string} name
   * @param {{ms: number} | {toMs: number} | {toNext: true}} how
   * @returns {Promise<{nowMs: number, cursor: string}>} every arrival up to `nowMs` lies before the cursor
   */
  async advance(name, how) {
    checkOptions(how, ['ms', 'toMs', 'toNext']);
    const isRepeatable = 'toMs' in how && Number.isFinite(how.toMs);
    return this.#rest.call('POST', `${pathOfWorld(name)}/advance`, { body: how, isRepeatable });
  }

  /**
   * @param {string} name
   * @returns {Promise<WorldTopology>} parents first
   */
  async exportWorld(name) {
    return this.#rest.call('GET', `${pathOfWorld(name)}/topology`);
  }

  /**
   * Creates or updates these buses, whole or not at all, and deletes none.
   *
   * @param {string} name
   * @param {WorldTopology} topology
   * @returns {Promise<WorldTopology>} all the world's trees, as they are now
   */
  async putWorld(name, topology) {
    checkOptions(topology, ['buses']);
    return this.#rest.call('PUT', `${pathOfWorld(name)}/topology`, { body: topology, isRepeatable: true });
  }
}

/** @param {string} name */
function pathOfWorld(name) {
  return `/v1/worlds/${encodeURIComponent(normalName('name', name))}`;
}

/** @param {string} bus */
function pathOf(bus) {
  return `/v1/buses/${encodeURIComponent(normalName('bus', bus))}`;
}
