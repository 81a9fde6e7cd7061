import { replicaUrls } from './endpoint.js';

const FIRST_BACKOFF_MS = 100;
export const MAX_BACKOFF_MS = 2_000;

/** Says which replica to dial next, and when: each at once, then with jittered backoff. */
export class Replicas {
  #urls;
  /** Starts anywhere, so that clients spread over the replicas. */
  #turn = Math.floor(Math.random() * 1024);
  #failures = 0;

  /** @param {string | string[]} url */
  constructor(url) {
    this.#urls = replicaUrls(url);
  }

  /** One replica that fails is a rolling restart; all of them, twice, is an outage. */
  get isOutage() {
    return this.#failures >= 2 * this.#urls.length;
  }

  next() {
    return this.#urls[this.#turn++ % this.#urls.length];
  }

  /** @param {number} livedMs a replica that accepts and then closes at once must not be dialled in a tight loop */
  onClosed(livedMs) {
    if (livedMs > MAX_BACKOFF_MS) {
      this.#failures = 0;
    }
  }

  /** Counts a failure, and says how long to wait after it. */
  nextDelayMs() {
    const round = this.#failures++ - this.#urls.length;
    const ceilingMs = round < 0 ? 0 : Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** round);
    // A whole round fits in the ceiling, so dead replicas do not slow the way to a live one.
    return (ceilingMs * (1 + Math.random())) / 2 / this.#urls.length;
  }
}
