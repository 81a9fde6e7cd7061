import { Deferred } from '../deferred.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Frame } from '../socket/connection.js' */

const RETRY_MS = 500;

/** A new socket asks for all histories at once, which can overdraw its budget for a while. */
const MAX_RETRIES_WHEN_TOO_MANY = 60;

/**
 * @typedef {object} Watcher
 * @property {() => boolean} [mustWait] while it says so the request is not sent; call `resume` afterwards
 * @property {() => void} [held] the gateway has granted it
 * @property {() => void} [restored] it holds again, after a time in which it did not
 * @property {(error: ShardwireError) => void} [lost] it held once, and has now been refused
 */

/**
 * @typedef {object} Hold what the requests with one key have achieved; each hands it on to the next
 * @property {StandingRequest} [by] the last that was granted
 * @property {boolean} interrupted whether a socket has closed since
 */

/**
 * @typedef {object} StandingRequest
 * @property {Frame} frame
 * @property {Watcher} watcher
 * @property {Deferred<void>} granted
 * @property {Hold} hold
 * @property {boolean} [isHeldBack] by its watcher's `mustWait`
 * @property {ReturnType<typeof setTimeout>} [retry]
 */

/** Requests whose effect dies with the socket, such as joining a group, and which each new socket must repeat. */
export class StandingRequests {
  #socket;
  /** @type {Map<string, StandingRequest>} */
  #requests = new Map();
  #usable = false;

  /** @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'request'>} socket */
  constructor(socket) {
    this.#socket = socket;
  }

  /**
   * @param {string} key a later request with the same key takes this one's place, unless that is refused
   * @param {Frame} frame
   * @param {Watcher} watcher
   */
  add(key, frame, watcher = {}) {
    const earlier = this.#requests.get(key);
    /** @type {StandingRequest} */
    const request = { frame, watcher, granted: new Deferred(), hold: earlier?.hold ?? { interrupted: false } };
    clearTimeout(earlier?.retry);
    request.granted.promise.then(earlier?.granted.resolve, earlier?.granted.reject ?? (() => {}));
    this.#requests.set(key, request);
    this.#send(key, request);
    return request.granted.promise;
  }

  /**
   * @param {string} key
   * @param {ShardwireError} why for whoever still waits for it to be granted
   */
  remove(key, why) {
    const request = this.#requests.get(key);
    clearTimeout(request?.retry);
    request?.granted.reject(why);
    return this.#requests.delete(key);
  }

  /** @param {string} key of a request that had to wait */
  resume(key) {
    const request = this.#requests.get(key);
    if (request?.isHeldBack) {
      this.#send(key, request);
    }
  }

  keys() {
    return [...this.#requests.keys()];
  }

  /** The frames that each new socket repeats. */
  frames() {
    return Array.from(this.#requests.values(), ({ frame }) => frame);
  }

  onUsable() {
    this.#usable = true;
    this.#requests.forEach((request, key) => this.#send(key, request));
  }

  onUnusable() {
    this.#usable = false;
    this.#requests.forEach(({ hold }) => (hold.interrupted = hold.by !== undefined));
  }

  /** @param {ShardwireError} error */
  failNew(error) {
    for (const [key, request] of [...this.#requests]) {
      if (request.hold.by !== request) {
        this.#onRefused(key, request, error);
      }
    }
  }

  /** @param {ShardwireError} error */
  close(error) {
    this.#usable = false;
    this.#requests.forEach((_, key) => this.remove(key, error));
  }

  /**
   * @param {string} key
   * @param {StandingRequest} request
   * @param {number} tooMany how often it has just been refused with 429
   */
  #send(key, request, tooMany = 0) {
    clearTimeout(request.retry);
    request.isHeldBack = request.watcher.mustWait?.();
    if (!this.#usable || request.isHeldBack) {
      return;
    }
    const isWanted = () => this.#requests.get(key) === request;
    this.#socket.request(request.frame, {
      ok: () => this.#onGranted(key, request),
      fail: (error) => {
        const mayPass = error.status === 429 && request.hold.by === request && tooMany < MAX_RETRIES_WHEN_TOO_MANY;
        if (isWanted() && (error.status === 503 || mayPass)) {
          request.retry = setTimeout(() => this.#send(key, request, mayPass ? tooMany + 1 : 0), RETRY_MS);
        } else if (isWanted()) {
          this.#onRefused(key, request, error);
        }
      },
    });
  }

  /**
   * @param {string} key
   * @param {StandingRequest} request
   */
  #onGranted(key, request) {
    const { hold, watcher, granted } = request;
    granted.resolve();
    if (this.#requests.get(key)?.hold !== hold) {
      return;
    }
    hold.by = request;
    watcher.held?.();
    if (hold.interrupted) {
      hold.interrupted = false;
      watcher.restored?.();
    }
  }

  /**
   * @param {string} key
   * @param {StandingRequest} request
   * @param {ShardwireError} error
   */
  #onRefused(key, request, error) {
    const { by } = request.hold;
    this.remove(key, error);
    if (by === request) {
      request.watcher.lost?.(error);
    } else if (by) {
      this.#requests.set(key, by);
      this.#send(key, by);
    }
  }
}
