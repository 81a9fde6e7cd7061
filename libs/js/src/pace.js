const MAX_BUSY_MS = 10;

/**
 * Makes handlers that keep the thread busy take a break. Only in a break can timers fire, and can the client read what
 * has come meanwhile. Quick handlers never need one.
 */
export class Pace {
  isOnBreak = false;

  #resume;
  /** The time in handlers, less the time between them. */
  #busyMs = 0;
  #endedAtMs = 0;

  /** @param {() => void} resume called after each break */
  constructor(resume) {
    this.#resume = resume;
  }

  /**
   * @template T
   * @param {() => T} handler must not throw
   */
  run(handler) {
    const startMs = performance.now();
    const result = handler();
    const earlierMs = Math.max(0, this.#busyMs - (startMs - this.#endedAtMs));
    this.#endedAtMs = performance.now();
    this.#busyMs = earlierMs + this.#endedAtMs - startMs;
    if (this.#busyMs > MAX_BUSY_MS && !this.isOnBreak) {
      this.isOnBreak = true;
      setTimeout(() => this.#endBreak(), 0);
    }
    return result;
  }

  #endBreak() {
    this.isOnBreak = false;
    this.#busyMs = 0;
    this.#resume();
  }
}
