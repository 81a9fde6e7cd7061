import { requireFunction, requireKnown } from './options.js';

/**
 * Listeners by event name.
 *
 * @template {Record<string, unknown>} Values what each event hands its listeners
 */
export class Events {
  /** @type {Map<keyof Values, Set<(value: any) => unknown>>} */
  #listeners = new Map();
  #names;
  #closed = false;

  /** @param {(keyof Values)[]} names */
  constructor(names) {
    this.#names = names;
  }

  /**
   * @template {keyof Values} Name
   * @param {Name} name
   * @param {(value: Values[Name]) => unknown} listener
   * @returns {() => void} removes the listener
   */
  on(name, listener) {
    requireKnown('event', name, this.#names);
    requireFunction('listener', listener);
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /**
   * @template {keyof Values} Name
   * @param {Name} name
   * @param {Values[Name]} value
   */
  emit(name, value) {
    const listeners = this.#listeners.get(name) ?? new Set();
    for (const listener of [...listeners]) {
      // An earlier listener may have removed this one, or closed the client.
      if (listeners.has(listener) && !this.#closed) {
        guarded(() => listener(value));
      }
    }
  }

  /**
   * Emits bad news, which goes to the console if nobody listens.
   *
   * @template {keyof Values} Name
   * @param {Name} name
   * @param {Values[Name]} value
   * @param {boolean} isKnown whether the user has had it another way
   */
  warn(name, value, isKnown = false) {
    if (isKnown || this.#closed || this.#listeners.get(name)?.size) {
      this.emit(name, value);
    } else {
      console.warn(`shardwire: nothing listens to '${String(name)}':`, value);
    }
  }

  /** No listener is called after this. */
  close() {
    this.#closed = true;
  }
}

/**
 * Runs the user's code, whose failure must not cost the frames that follow.
 *
 * @param {() => unknown} callback
 * @returns {Promise<unknown> | undefined} its end, if that is still to come
 */
export function guarded(callback) {
  try {
    const result = callback();
    return result instanceof Promise ? result.catch(reportFailure) : undefined;
  } catch (error) {
    reportFailure(error);
    return undefined;
  }
}

/**
 * @param {any} error what a handler threw
 * @param {AbortSignal} [signal] the handler's. Stopping as it asks is no failure
 */
export function reportFailure(error, signal) {
  if (!signal?.aborted || (error !== signal.reason && error?.cause !== signal.reason)) {
    console.error('shardwire: a handler failed:', error);
  }
}
