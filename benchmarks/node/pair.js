/** @typedef {Record<string, unknown>} Value */

/**
 * One product's client.
 * @typedef {object} Side
 * @property {string[]} versions of the libraries that are not ours
 * @property {(url: string, pair: number, take: (value: Value) => void) => Promise<void>} receiver
 * @property {(url: string, pair: number) => Promise<(value: Value) => Promise<unknown>>} sender
 */

/** Each pair has its own range of numbers, so that a value which reaches the wrong peer fails the check. */
const NUMBERS_EACH = 100_000_000;

/** One sender's numbered values, which its receiver must get once, in order and unchanged. */
export class Pair {
  #profiles;
  #first;
  #send;
  #fail;
  #limit = 0;
  #sent = 0;
  #confirmed = 0;
  #received = 0;

  /**
   * @param {number} index
   * @param {Value[]} profiles are used in turn
   * @param {(value: Value) => Promise<unknown>} send resolves when the value is confirmed
   * @param {(cause: unknown) => void} fail
   */
  constructor(index, profiles, send, fail) {
    this.#profiles = profiles;
    this.#first = index * NUMBERS_EACH;
    this.#send = send;
    this.#fail = fail;
  }

  /** How many values are both received and confirmed. */
  get done() {
    return Math.min(this.#confirmed, this.#received);
  }

  get inFlight() {
    return this.#sent - this.done;
  }

  /** @param {number} limit how many values to keep in flight from now on */
  keep(limit) {
    this.#limit = limit;
    this.#fill();
  }

  /** @param {Value} value */
  take(value) {
    const due = this.#value(this.#received);
    if (this.#received === this.#sent || value?.n !== due.n) {
      this.#fail(new Error(`Value ${value?.n} arrived when ${due.n} was due, of ${this.#sent} sent`));
    } else if (!same(value, due)) {
      this.#fail(new Error(`A value arrived changed: ${JSON.stringify(value)}`));
    } else {
      this.#received++;
      this.#fill();
    }
  }

  #fill() {
    while (this.inFlight < this.#limit) {
      this.#send(this.#value(this.#sent++)).then(this.#onConfirmed, this.#fail);
    }
  }

  #onConfirmed = () => {
    this.#confirmed++;
    this.#fill();
  };

  /** @param {number} count how many came before it */
  #value(count) {
    const number = this.#first + count;
    return { ...this.#profiles[number % this.#profiles.length], n: `#${String(number).padStart(10, '0')}` };
  }
}

/**
 * Knows only JSON, so that checking a value costs little beside sending it.
 * @param {any} got
 * @param {any} sent
 * @returns {boolean}
 */
function same(got, sent) {
  if (typeof got !== 'object' || typeof sent !== 'object' || got === null || sent === null) {
    return got === sent;
  }
  if (Array.isArray(sent)) {
    return Array.isArray(got) && got.length === sent.length && sent.every((item, i) => same(got[i], item));
  }
  let fields = 0;
  for (const key in sent) {
    if (!same(got[key], sent[key])) {
      return false;
    }
    fields++;
  }
  return Object.keys(got).length === fields;
}
