import { Deferred } from '../deferred.js';
import { cancelled, closed } from '../errors.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Answer, Frame } from '../socket/connection.js' */
/** @import { Cursor, InstanceId } from './view.js' */

const RETRY_MS = 2_000;

/**
 * @typedef {object} Registration
 * @property {string} service
 * @property {string} id
 * @property {string[]} addresses each `host:port` or a URI
 * @property {Record<string, string>} [metadata]
 * @property {'up' | 'draining'} [status]
 * @property {boolean} [unique] whether it must be the only instance of its service
 */

/**
 * @typedef {object} Claim
 * @property {Registration} registration
 * @property {Deferred<void>} acknowledged
 * @property {boolean} isNew until the registry has granted it once
 * @property {boolean} superseded
 * @property {Cursor} [claimed] when it was granted; after a loss of history this decides between two returning owners
 * @property {Claim} [replaced] the granted claim that stands again if this one is refused
 * @property {ReturnType<typeof setTimeout>} [retry]
 */

/** @typedef {Cursor & {statusOverride?: 'draining'}} Overridden what is true of one version of an entry */
/** @typedef {InstanceId & {status: 'draining' | null}} Override */

/**
 * @typedef {object} Host
 * @property {(frame: Frame, answer: Answer) => void} request
 * @property {() => void} leave the replica cannot write
 * @property {(event: 'superseded' | 'reclaimed', instance: InstanceId) => void} tell
 * @property {(override: Override) => void} tellOverride
 */

/**
 * Keeps this client's registrations in the registry. Each connection lists all of them and then says `listed`, which
 * removes whatever else the session held. So the next connection puts right any request whose outcome is unknown.
 */
export class Registrar {
  #host;
  /** @type {Map<string, Claim>} */
  #claims = new Map();
  /** @type {Map<string, Overridden>} the latest news of each claimed entry that has ever been drained */
  #overrides = new Map();
  /** @type {Set<Deferred<void>>} */
  #unregistrations = new Set();
  #usable = false;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /** @param {Registration} registration */
  register(registration) {
    const earlier = this.#claims.get(keyOf(registration));
    /** @type {Claim} */
    const claim = { registration, acknowledged: new Deferred(), isNew: true, superseded: false };
    claim.replaced = earlier?.isNew ? earlier.replaced : earlier;
    if (earlier?.isNew) {
      claim.acknowledged.promise.then(earlier.acknowledged.resolve, earlier.acknowledged.reject);
    }
    this.#claims.set(keyOf(registration), claim);
    this.#send(claim);
    return claim.acknowledged.promise;
  }

  /** @param {InstanceId} instance */
  unregister({ service, id }) {
    const key = keyOf({ service, id });
    this.#claims.get(key)?.acknowledged.reject(cancelled('The entry was unregistered before it was granted.'));
    this.#claims.delete(key);
    this.#overrides.delete(key);
    /** @type {Deferred<void>} */
    const done = new Deferred();
    this.#unregistrations.add(done);
    this.#request(
      { type: 'unregister', service, id },
      {
        ok: () => this.#unregistrations.delete(done) && done.resolve(),
        fail: (error) => this.#unregistrations.delete(done) && done.reject(error),
      },
    );
    return done.promise;
  }

  onUsable() {
    this.#usable = true;
    this.#claims.forEach((claim) => this.#send(claim));
    const covered = [...this.#unregistrations];
    this.#request(
      { type: 'listed' },
      {
        ok: () => covered.forEach((done) => this.#unregistrations.delete(done) && done.resolve()),
        fail: (error) => covered.forEach((done) => this.#unregistrations.delete(done) && done.reject(error)),
      },
    );
  }

  onUnusable() {
    this.#usable = false;
  }

  /** @param {InstanceId} instance */
  onSuperseded({ service, id }) {
    const claim = this.#claims.get(keyOf({ service, id }));
    // A new claim that is still on its way will win the entry back.
    if (claim && !claim.isNew && !claim.superseded) {
      claim.superseded = true;
      claim.claimed = undefined;
      this.#host.tell('superseded', { service, id });
    }
  }

  /**
   * @param {InstanceId} instance
   * @param {Frame} news an `overridden` frame, or the answer to `register`
   */
  onOverridden({ service, id }, { statusOverride, epoch, revision }) {
    const key = keyOf({ service, id });
    const known = this.#overrides.get(key);
    const isLater = !known || epoch > known.epoch || (epoch === known.epoch && revision > known.revision);
    if (isLater && statusOverride !== known?.statusOverride && this.#claims.has(key)) {
      this.#overrides.set(key, { statusOverride, epoch, revision });
      this.#host.tellOverride({ service, id, status: statusOverride ?? null });
    }
  }

  /** @param {InstanceId} instance */
  onVacant(instance) {
    const claim = this.#claims.get(keyOf(instance));
    if (claim?.superseded) {
      this.#send(claim);
    }
  }

  /** @param {ShardwireError} error why the service turns this client away */
  failWaiting(error) {
    [...this.#claims.values()].filter((claim) => claim.isNew).forEach((claim) => this.#onRefused(claim, error));
    // They still take effect, by the list of the next connection that is let in.
    this.#unregistrations.forEach((done) => done.reject(error));
    this.#unregistrations.clear();
  }

  close() {
    this.#usable = false;
    for (const claim of this.#claims.values()) {
      clearTimeout(claim.retry);
      claim.acknowledged.reject(closed());
    }
    this.#claims.clear();
    this.#unregistrations.forEach((done) => done.reject(closed()));
  }

  /** @param {Claim} claim */
  #send(claim) {
    clearTimeout(claim.retry);
    if (this.#isWanted(claim)) {
      const reclaim = claim.isNew ? {} : { reclaim: true, claimed: claim.claimed };
      const overridden = this.#overrides.get(keyOf(claim.registration));
      this.#request(
        { ...claim.registration, ...reclaim, overridden, type: 'register' },
        { ok: (ok) => this.#onHeld(claim, ok), fail: (error) => this.#onRefused(claim, error) },
      );
    }
  }

  /**
   * @param {Claim} claim
   * @param {Frame} ok
   */
  #onHeld(claim, ok) {
    claim.claimed ??= { epoch: ok.epoch, revision: ok.revision };
    claim.replaced = undefined;
    claim.isNew = false;
    const successor = this.#claims.get(keyOf(claim.registration));
    if (successor?.isNew) {
      successor.replaced = claim;
    }
    if (claim.superseded && successor === claim) {
      claim.superseded = false;
      this.#host.tell('reclaimed', { service: claim.registration.service, id: claim.registration.id });
    }
    this.onOverridden(claim.registration, ok);
    claim.acknowledged.resolve();
  }

  /**
   * @param {Claim} claim
   * @param {ShardwireError} error
   */
  #onRefused(claim, error) {
    claim.acknowledged.reject(error);
    if (!this.#isWanted(claim)) {
      return;
    }
    if (!claim.isNew) {
      // Only a lost id is announced as vacant later. For any other obstacle we have to ask again.
      if (error.code !== 'superseded') {
        claim.retry = setTimeout(() => this.#send(claim), RETRY_MS);
      }
      this.onSuperseded(claim.registration);
    } else if (claim.replaced) {
      this.#claims.set(keyOf(claim.registration), claim.replaced);
      this.#send(claim.replaced);
    } else {
      // An earlier claim that this one overtook may have been written.
      this.unregister(claim.registration);
    }
  }

  /**
   * Leaves whatever has no certain answer to the next connection's list.
   *
   * @param {Frame} frame
   * @param {Answer} answer
   */
  #request(frame, { ok, fail }) {
    if (this.#usable) {
      this.#host.request(frame, { ok, fail: (error) => (error.status === 503 ? this.#host.leave() : fail(error)) });
    }
  }

  /** @param {Claim} claim */
  #isWanted(claim) {
    return this.#claims.get(keyOf(claim.registration)) === claim;
  }
}

/** @param {InstanceId} instance */
export function keyOf({ service, id }) {
  return `${service}\n${id}`;
}
