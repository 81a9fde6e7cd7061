/**
 * @typedef {object} Entry
 * @property {string} service
 * @property {string} id
 * @property {string[]} addresses
 * @property {Record<string, string>} metadata
 * @property {'up' | 'draining'} status the one that counts: the override if there is one, or else the owner's
 * @property {'draining'} [statusOverride] while an operator has drained it
 * @property {'up' | 'draining'} [ownStatus] what its owner says, while there is an override
 * @property {number} ttlSeconds its lease; 0 if it lives as long as a session, or for ever
 * @property {string} epoch in which it was last written
 * @property {number} revision at which it was last written
 */

/** @typedef {{kind: 'added' | 'updated' | 'removed', entry: Entry}} Change a removal has the entry as it last was */
/** @typedef {{epoch: string, revision: number}} Cursor */
/** @typedef {{service: string, id: string}} InstanceId */

/**
 * @typedef {object} Sync
 * @property {'snapshot' | 'delta'} mode
 * @property {string} epoch
 * @property {number} revision
 * @property {number} graceMs
 * @property {Entry[]} entries
 * @property {InstanceId[]} tombstones
 * @property {boolean} more
 * @property {boolean} [stale]
 */

/** The naming client's rules: syncs, connection events and elapsed time go in, net changes come out. */
export class RegistryView {
  /** @type {Cursor | undefined} */
  cursor;
  isCurrent = false;

  /** @type {Map<string, Map<string, Entry>>} */
  #entries = new Map();
  /** @type {Set<Entry>} those last heard of under an earlier epoch than the cursor's */
  #unconfirmed = new Set();
  /** @type {Sync[]} */
  #parts = [];
  #graceMs = 0;
  #graceSpentMs = 0;

  services() {
    return [...this.#entries.keys()].sort();
  }

  /** @param {string} service */
  instances(service) {
    return [...(this.#entries.get(service)?.values() ?? [])].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** @param {InstanceId} instance */
  find({ service, id }) {
    return this.#entries.get(service)?.get(id);
  }

  /** @param {InstanceId} instance */
  isUnconfirmed(instance) {
    const entry = this.find(instance);
    return entry !== undefined && this.#unconfirmed.has(entry);
  }

  /**
   * @param {Sync} sync or one part of it
   * @returns {Change[]}
   */
  onSync(sync) {
    this.#parts.push(sync);
    if (sync.more) {
      return [];
    }
    const parts = this.#parts.splice(0);
    const changes = parts.flatMap((part) => [
      ...part.entries.flatMap((entry) => this.#put(entry)),
      ...part.tombstones.flatMap((tombstone) => this.#remove(tombstone)),
    ]);
    const missed = sync.mode === 'snapshot' ? this.#judgeMissing(sync.epoch, parts) : [];
    this.cursor = { epoch: sync.epoch, revision: sync.revision };
    this.#graceMs = sync.graceMs;
    this.isCurrent = !sync.stale;
    return changes.concat(missed);
  }

  onStale() {
    this.isCurrent = false;
  }

  onDisconnected() {
    this.isCurrent = false;
    this.#parts = [];
  }

  /**
   * Lets time pass. It counts against the grace only if a registration would have been heard of meanwhile.
   *
   * @param {number} elapsedMs
   * @returns {Change[]}
   */
  advance(elapsedMs) {
    if (!this.isCurrent || this.#parts.length > 0) {
      return [];
    }
    this.#graceSpentMs += elapsedMs;
    return [...this.#unconfirmed]
      .filter((entry) => this.#graceSpentMs >= Math.max(this.#graceMs, entry.ttlSeconds * 1000))
      .flatMap((entry) => this.#remove(entry));
  }

  /**
   * @param {string} epoch
   * @param {Sync[]} parts
   */
  #judgeMissing(epoch, parts) {
    const listed = new Set(parts.flatMap((part) => part.entries));
    const missing = [...this.#entries.values()]
      .flatMap((instances) => [...instances.values()])
      .filter((entry) => !listed.has(entry));
    if (this.cursor?.epoch === epoch) {
      // This epoch knew these, so their absence is a removal whose tombstone we missed.
      return missing.filter((entry) => !this.#unconfirmed.has(entry)).flatMap((entry) => this.#remove(entry));
    }
    this.#graceSpentMs = 0;
    this.#unconfirmed = new Set(missing);
    return [];
  }

  /**
   * @param {Entry} entry
   * @returns {Change[]}
   */
  #put(entry) {
    const before = this.find(entry);
    const instances = this.#entries.get(entry.service) ?? new Map();
    this.#entries.set(entry.service, instances.set(entry.id, entry));
    if (!before) {
      return [{ kind: 'added', entry }];
    }
    this.#unconfirmed.delete(before);
    return meaning(before) === meaning(entry) ? [] : [{ kind: 'updated', entry }];
  }

  /**
   * @param {InstanceId} instance
   * @returns {Change[]}
   */
  #remove({ service, id }) {
    const instances = this.#entries.get(service);
    const entry = instances?.get(id);
    if (!instances || !entry) {
      return [];
    }
    instances.delete(id);
    if (instances.size === 0) {
      this.#entries.delete(service);
    }
    this.#unconfirmed.delete(entry);
    return [{ kind: 'removed', entry }];
  }
}

/**
 * What a caller of the instance depends on, whenever it was written.
 *
 * @param {Entry} entry
 */
function meaning({ addresses, metadata, status, ownStatus }) {
  const pairs = Object.entries(metadata).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify([addresses, pairs, status, ownStatus]);
}
