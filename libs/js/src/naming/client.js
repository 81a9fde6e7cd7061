import { ShardwireError, closed } from '../errors.js';
import { Events } from '../events.js';
import { normalName, randomId } from '../ids.js';
import { CONNECTION_OPTIONS, checkOptions } from '../options.js';
import { Readiness } from '../readiness.js';
import { Rest } from '../socket/rest.js';
import { ReconnectingSocket } from '../socket/socket.js';
import { quoteLongIntegers } from '../values/parse.js';
import { stringifyFrame } from '../values/stringify.js';
import { Registrar, keyOf } from './registrar.js';
import { RegistryView } from './view.js';

/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { Override, Registration } from './registrar.js' */
/** @import { Change, Cursor, Entry, InstanceId, Sync } from './view.js' */

const TICK_MS = 100;

/** Long enough for a stale replica to hand a new client what it knows. */
const LEAVE_AFTER_MS = 250;

/** A longer gap means that this process was paused, and could not have heard anybody return. */
const MAX_STEP_MS = 1_000;

/**
 * @typedef {{
 *   changes: Change[],
 *   sync: Cursor & {mode: 'snapshot' | 'delta'},
 *   current: boolean,
 *   superseded: InstanceId,
 *   reclaimed: InstanceId,
 *   overridden: Override,
 *   error: ShardwireError,
 * }} NamingEvents
 */

/** A local view of the registry, and this process's own entries in it. Both outlast any outage. */
export class NamingClient {
  /** @type {Events<NamingEvents>} */
  #events = new Events(['changes', 'sync', 'current', 'superseded', 'reclaimed', 'overridden', 'error']);
  #firstSync = new Readiness();
  #view = new RegistryView();
  #session = randomId();
  #attempt = 0;
  #watch;
  #socket;
  #registrar;
  #rest;
  #ticker;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #leaving;
  #viewTimeMs = performance.now();
  #announcedCurrent = false;
  #refusalReported = false;
  #helloWasForbidden = false;
  #closed = false;

  /** @param {ConnectionOptions & {watch?: string[]}} options without `watch`, every service but `p2p-peer` */
  constructor(options) {
    checkOptions(options, [...CONNECTION_OPTIONS, 'watch']);
    this.#watch = options.watch && [options.watch].flat();
    this.#socket = new ReconnectingSocket(options, {
      // The service takes up our session only if the token of the hello may write.
      needsNewSocket: true,
      open: () => this.#hello(),
      frame: (frame) => this.#onFrame(frame),
      close: () => this.#onClose(),
      refused: (error) => this.#onRefused(error),
      trouble: (error) => this.#events.warn('error', error, this.#firstSync.hasTold(error)),
    });
    this.#registrar = new Registrar({
      request: (frame, answer) => this.#socket.request(frame, answer),
      leave: () => this.#leave(),
      tell: (event, instance) =>
        event === 'superseded' ? this.#events.warn(event, instance) : this.#events.emit(event, instance),
      tellOverride: (override) => this.#events.emit('overridden', override),
    });
    this.#rest = new Rest(this.#socket);
    this.#ticker = setInterval(() => this.#advanceView(), TICK_MS);
  }

  /** Resolves after the first sync. Rejects if the service turns this client away first. */
  get ready() {
    return this.#firstSync.promise;
  }

  /** False while the view is only the last one known. */
  get isCurrent() {
    return this.#view.isCurrent;
  }

  get cursor() {
    return this.#view.cursor;
  }

  /**
   * @template {keyof NamingEvents} Name
   * @param {Name} name
   * @param {(value: NamingEvents[Name]) => unknown} listener
   */
  on(name, listener) {
    return this.#events.on(name, listener);
  }

  services() {
    return this.#view.services();
  }

  /** @param {string} service */
  instances(service) {
    return this.#view.instances(normalName('service', service));
  }

  /**
   * @param {string} service
   * @param {string} id
   */
  find(service, id) {
    return this.#view.find(instanceId(service, id));
  }

  /**
   * Whether the entry is kept only until the grace ends.
   *
   * @param {string} service
   * @param {string} id
   */
  isUnconfirmed(service, id) {
    return this.#view.isUnconfirmed(instanceId(service, id));
  }

  /**
   * Claims an entry, or changes it, for as long as this client lives. Waits out outages.
   *
   * @param {Registration} registration
   */
  async register(registration) {
    this.#requireOpen();
    checkOptions(registration, ['service', 'id', 'addresses', 'metadata', 'status', 'unique']);
    const instance = instanceId(registration.service, registration.id);
    // A copy, as each new socket sends it again. The service takes a number in it as its digits.
    const copy = JSON.parse(quoteLongIntegers(stringifyFrame({ ...registration, ...instance })));
    await this.#socket.retries.run(keyOf(instance), () => this.#registrar.register(copy));
  }

  /**
   * @param {string} service
   * @param {string} id
   */
  async unregister(service, id) {
    this.#requireOpen();
    const instance = instanceId(service, id);
    await this.#socket.retries.run(keyOf(instance), () => this.#registrar.unregister(instance));
  }

  /**
   * Makes any owner's entry `draining`, until `undrain` or the end of the entry.
   *
   * @param {string} service
   * @param {string} id
   */
  drain(service, id) {
    return this.#override(service, id, 'draining');
  }

  /**
   * Gives a drained entry its owner's status again.
   *
   * @param {string} service
   * @param {string} id
   */
  undrain(service, id) {
    return this.#override(service, id, null);
  }

  /** Calls the token function again. Once it resolves, every later call is made with the new token. */
  refreshToken() {
    return this.#socket.refreshToken();
  }

  /** Ends the session, which removes its entries. */
  close() {
    this.#closed = true;
    clearInterval(this.#ticker);
    this.#registrar.close();
    this.#rest.close();
    this.#firstSync.reject(closed());
    this.#socket.close();
    this.#events.close();
  }

  /**
   * @param {string} service
   * @param {string} id
   * @param {Override['status']} status
   * @returns {Promise<Entry>}
   */
  async #override(service, id, status) {
    const instance = instanceId(service, id);
    const path = `/v1/services/${encodeURIComponent(instance.service)}/instances/${encodeURIComponent(instance.id)}`;
    return this.#rest.call('PATCH', path, { body: { status }, isRepeatable: true });
  }

  #requireOpen() {
    if (this.#closed) {
      throw closed();
    }
  }

  #hello() {
    const session = { session: this.#session, attempt: ++this.#attempt };
    this.#socket.request(
      { type: 'hello', ...session, ...this.#view.cursor, watch: this.#watch, more: true },
      {
        ok: () => {
          this.#refusalReported = false;
          this.#helloWasForbidden = false;
          if (this.#leaving === undefined) {
            this.#registrar.onUsable();
          }
        },
        fail: (error) => this.#onHelloFailed(error),
      },
    );
  }

  /** @param {ShardwireError} error */
  #onHelloFailed(error) {
    this.#leave();
    const mayGetNewToken = error.code === 'forbidden' && this.#socket.forgetToken();
    const isWorthRepeating = error.status === 503 || (mayGetNewToken && !this.#helloWasForbidden);
    this.#helloWasForbidden ||= mayGetNewToken;
    if (isWorthRepeating) {
      return;
    }
    this.#onRefused(error);
    if (!this.#refusalReported) {
      this.#refusalReported = true;
      this.#events.warn('error', error, this.#firstSync.hasTold(error));
    }
  }

  /** @param {ShardwireError} error */
  #onRefused(error) {
    this.#firstSync.reject(error);
    this.#registrar.failWaiting(error);
  }

  /** @param {any} frame */
  #onFrame(frame) {
    switch (frame.type) {
      case 'sync':
        return this.#onSync(frame);
      case 'stale':
        this.#advanceView();
        this.#view.onStale();
        this.#leave();
        return this.#announceCurrent();
      case 'superseded':
        return this.#registrar.onSuperseded(frame);
      case 'overridden':
        return this.#registrar.onOverridden(frame, frame);
      case 'vacant':
        return this.#registrar.onVacant(frame);
      case 'error':
        return this.#events.warn('error', new ShardwireError(frame));
    }
  }

  /** @param {Sync} sync */
  #onSync(sync) {
    this.#advanceView();
    this.#announce(this.#view.onSync(sync));
    if (!sync.more) {
      this.#events.emit('sync', { mode: sync.mode, epoch: sync.epoch, revision: sync.revision });
      this.#announceCurrent();
      this.#firstSync.resolve();
    }
  }

  #onClose() {
    clearTimeout(this.#leaving);
    this.#leaving = undefined;
    this.#registrar.onUnusable();
    this.#view.onDisconnected();
    this.#announceCurrent();
  }

  #leave() {
    this.#registrar.onUnusable();
    if (this.#socket.isOpen) {
      this.#leaving ??= setTimeout(() => this.#socket.reconnect(), LEAVE_AFTER_MS);
    }
  }

  #advanceView() {
    const elapsedMs = performance.now() - this.#viewTimeMs;
    this.#viewTimeMs += elapsedMs;
    this.#announce(this.#view.advance(Math.min(elapsedMs, MAX_STEP_MS)));
  }

  /** @param {Change[]} changes */
  #announce(changes) {
    if (changes.length > 0) {
      this.#events.emit('changes', changes);
    }
  }

  #announceCurrent() {
    if (this.#announcedCurrent !== this.#view.isCurrent) {
      this.#announcedCurrent = this.#view.isCurrent;
      this.#events.emit('current', this.#announcedCurrent);
    }
  }
}

/**
 * @param {string} service
 * @param {string} id
 */
function instanceId(service, id) {
  return { service: normalName('service', service), id: normalName('id', id) };
}
