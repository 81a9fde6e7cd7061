import { Deferred } from './deferred.js';

/** A client's `ready`, which knows whether its rejection has reached the user. */
export class Readiness {
  /** @type {Deferred<void>} */
  #first = new Deferred();
  #isAskedFor = false;
  /** @type {'ready' | Error | undefined} */
  #outcome;

  get promise() {
    this.#isAskedFor = true;
    return this.#first.promise;
  }

  resolve() {
    this.#outcome ??= 'ready';
    this.#first.resolve();
  }

  /** @param {Error} error */
  reject(error) {
    this.#outcome ??= error;
    this.#first.reject(error);
  }

  /** @param {Error} error */
  hasTold(error) {
    return this.#isAskedFor && this.#outcome === error;
  }
}
