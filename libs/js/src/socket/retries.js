import { Deferred } from '../deferred.js';

/** So that a program that keeps making a forbidden call does not flood its login service. */
const REFRESH_INTERVAL_MS = 1_000;

/**
 * @typedef {object} Call
 * @property {number} number
 * @property {() => Promise<any>} attempt
 * @property {(result: any) => void} resolve
 * @property {(error: unknown) => void} reject
 * @property {Error} [refusal] of its first attempt
 */

/**
 * @typedef {object} Line the unfinished calls about one subject
 * @property {unknown} subject
 * @property {number} running
 * @property {Call[]} waiting
 * @property {number} lastTaken the highest number of a call that took effect, or may have
 */

/**
 * Gives a call that is refused as `forbidden` one more attempt, with a token that is fetched after the refusal. Later
 * calls about the same subject wait behind it, so they keep their order. Other calls go on.
 */
export class Retries {
  #refresh;
  /** @type {Map<unknown, Line>} */
  #lines = new Map();
  #lastNumber = 0;
  /** @type {Deferred<void> | undefined} the refresh that has yet to start */
  #next;
  #nextAtMs = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Error | undefined} */
  #closedBy;

  /** @param {(() => Promise<void>) | undefined} refresh nothing if the token cannot change */
  constructor(refresh) {
    this.#refresh = refresh;
  }

  /**
   * @template T
   * @param {unknown} subject such as the bus that it publishes on
   * @param {() => Promise<T>} attempt
   * @returns {Promise<T>}
   */
  run(subject, attempt) {
    if (!this.#refresh) {
      return attempt();
    }
    const line = this.#lines.get(subject) ?? { subject, running: 0, waiting: [], lastTaken: 0 };
    this.#lines.set(subject, line);
    return new Promise((resolve, reject) => {
      const call = { number: ++this.#lastNumber, attempt, resolve, reject };
      if (line.waiting.length > 0) {
        line.waiting.push(call);
      } else {
        this.#start(line, call);
      }
    });
  }

  /** Refreshes the token. One that is under way will not do: it may have been fetched before more was granted. */
  refreshSoon() {
    if (!this.#next && this.#refresh && !this.#closedBy) {
      const next = (this.#next = new Deferred());
      const start = () => {
        this.#next = undefined;
        this.#nextAtMs = performance.now() + REFRESH_INTERVAL_MS;
        this.#refresh?.().then(next.resolve, next.reject);
      };
      this.#timer = setTimeout(start, Math.max(0, this.#nextAtMs - performance.now()));
    }
    return this.#next?.promise ?? Promise.resolve();
  }

  /** @param {Error} why */
  close(why) {
    this.#closedBy ??= why;
    clearTimeout(this.#timer);
    this.#lines.forEach((line) => line.waiting.splice(0).forEach((call) => call.reject(why)));
  }

  /**
   * @param {Line} line
   * @param {Call} call
   */
  async #start(line, call) {
    line.running++;
    try {
      call.resolve(await call.attempt());
      line.lastTaken = Math.max(line.lastTaken, call.number);
    } catch (/** @type {any} */ error) {
      if (error.uncertain) {
        line.lastTaken = Math.max(line.lastTaken, call.number);
      }
      // A call that may have taken effect on an earlier socket would take effect twice.
      if (error.code === 'forbidden' && !error.uncertain && !call.refusal && !this.#closedBy) {
        call.refusal = error;
        line.waiting.push(call);
      } else {
        call.reject(error);
      }
    }
    // Not before the last is answered, or one that was sent with the old token could be let through first.
    if (--line.running === 0) {
      this.#resume(line);
    }
  }

  /** @param {Line} line */
  async #resume(line) {
    if (line.waiting.length > 0) {
      const failure = await this.refreshSoon().catch((error) => error);
      for (const call of line.waiting.splice(0).sort((a, b) => a.number - b.number)) {
        if (call.refusal && failure) {
          call.reject(Object.assign(call.refusal, { cause: failure }));
        } else if (call.refusal && call.number < line.lastTaken) {
          // The token was renewed between the two, and another attempt would put this call after the later one.
          call.reject(call.refusal);
        } else {
          this.#start(line, call);
        }
      }
    }
    if (line.running === 0) {
      this.#lines.delete(line.subject);
    }
  }
}
