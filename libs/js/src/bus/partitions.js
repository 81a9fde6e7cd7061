/** Longer than a cluster's failover. Each client waits up to twice this, so that they do not all move together. */
const FIRST_PATIENCE_MS = 30_000;
const OVER_AFTER_MS = 5_000;
const PROBE_MS = 500;

/**
 * Decides when to leave a router that serves only some of its partitions. Nearly always the others are away for every
 * router, and moving would only disturb the worlds that work. But the fault may be in this router's link to one Redis,
 * so the client tries another now and then, ever more rarely.
 */
export class PartitionOutage {
  #move;
  #patienceMs = 0;
  #moveAtMs = 0;
  #lastRefusalMs = -Infinity;

  /** @param {() => void} move */
  constructor(move) {
    this.#move = move;
  }

  /** The run of refusals is broken. */
  onServed() {
    this.#lastRefusalMs = -Infinity;
  }

  onRefusal() {
    const nowMs = performance.now();
    const isNewOutage = nowMs - this.#lastRefusalMs > OVER_AFTER_MS;
    this.#lastRefusalMs = nowMs;
    if (isNewOutage) {
      this.#patienceMs = FIRST_PATIENCE_MS * (1 + Math.random());
      this.#moveAtMs = nowMs + this.#patienceMs;
    } else if (nowMs >= this.#moveAtMs) {
      this.#patienceMs *= 2;
      this.#moveAtMs = nowMs + this.#patienceMs;
      this.#move();
    }
  }
}

/**
 * The subscriptions that wait for a partition on one socket. They take turns to ask for all, since thousands of refusals
 * would hold up the socket's other requests.
 */
export class RefusedSubscriptions {
  #subscribe;
  /** @type {Map<number, Set<string>>} labels by partition */
  #refusedIn = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {(label: string, onServed?: () => void) => void} subscribe calls `onServed` on any answer but a 503 */
  constructor(subscribe) {
    this.#subscribe = subscribe;
  }

  /**
   * @param {number} partition
   * @param {string} label
   */
  add(partition, label) {
    this.#refusedIn.set(partition, (this.#refusedIn.get(partition) ?? new Set()).add(label));
    this.#probeLater();
  }

  /** @param {string} label */
  remove(label) {
    this.#refusedIn.forEach((labels) => labels.delete(label));
  }

  clear() {
    this.#refusedIn.clear();
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #probeLater() {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#refusedIn.forEach((labels) => this.#probe(labels));
    }, PROBE_MS);
  }

  /** @param {Set<string>} labels */
  #probe(labels) {
    const [first] = labels;
    if (labels.delete(first)) {
      this.#probeLater();
      this.#subscribe(first, () => {
        const others = [...labels];
        labels.clear();
        others.forEach((label) => this.#subscribe(label));
      });
    }
  }
}
