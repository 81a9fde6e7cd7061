const MIN_RENEWAL_MS = 250;
const MAX_RENEWAL_MS = 3_600_000;

/** For a token that does not say how long it has left. */
const BLIND_RENEWAL_MS = 30_000;

/** @typedef {string | (() => string | undefined | Promise<string | undefined>)} TokenSource */

/** Keeps the user's token for half of its remaining life, so that an outage does not flood their login service. */
export class TokenCache {
  #source;
  #patienceMs;
  /** @type {Set<ReturnType<typeof setTimeout>>} */
  #deadlines = new Set();
  /** @type {string | undefined} */
  #token;
  #dueAtMs = 0;

  /**
   * @param {TokenSource | undefined} source
   * @param {number} patienceMs after which a function that has not answered counts as failed
   */
  constructor(source, patienceMs) {
    this.#source = source;
    this.#patienceMs = patienceMs;
  }

  get isRenewable() {
    return typeof this.#source === 'function';
  }

  get dueInMs() {
    return Math.max(MIN_RENEWAL_MS, this.#dueAtMs - Date.now());
  }

  async get() {
    if (Date.now() >= this.#dueAtMs) {
      await new Promise((resolve, reject) => {
        const end = () => {
          clearTimeout(deadline);
          this.#deadlines.delete(deadline);
        };
        const deadline = setTimeout(() => {
          end();
          reject(new Error(`no answer within ${this.#patienceMs} ms`));
        }, this.#patienceMs);
        this.#deadlines.add(deadline);
        this.#fetch().finally(end).then(resolve, reject);
      });
    }
    return this.#token;
  }

  forget() {
    this.#dueAtMs = 0;
  }

  close() {
    this.#deadlines.forEach((deadline) => clearTimeout(deadline));
  }

  /** A token that comes late is kept too, so that a slow login service still lets the client in. */
  async #fetch() {
    const token = typeof this.#source === 'function' ? await this.#source() : this.#source;
    this.#token = token?.trim() || undefined;
    this.#dueAtMs = Date.now() + renewalDelayMs(this.#token);
  }
}

/** @param {string | undefined} token */
function renewalDelayMs(token) {
  const { exp, iat = 0 } = claimsOf(token);
  if (exp === undefined) {
    return BLIND_RENEWAL_MS;
  }
  // A player's clock may be hours off, in either direction. The token's whole lifetime bounds the error.
  const lifetimeMs = (exp - iat) * 1000;
  const leftMs = exp * 1000 - Date.now();
  return leftMs > 0 ? Math.min(leftMs / 2, lifetimeMs / 2, MAX_RENEWAL_MS) : Math.min(lifetimeMs / 2, BLIND_RENEWAL_MS);
}

/**
 * @param {string | undefined} token
 * @returns {{exp?: number, iat?: number}}
 */
function claimsOf(token = '') {
  try {
    return JSON.parse(atob(token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/')));
  } catch {
    // Judging a token is the service's business.
    return {};
  }
}
