import { Deferred } from '../deferred.js';
import { guarded } from '../events.js';

/** @import { Frame } from '../socket/connection.js' */

/**
 * @typedef {object} Message
 * @property {string} id
 * @property {string} cursor
 * @property {string} topic
 * @property {string} sender the path of the bus on which it was published
 * @property {string} bus the path of the bus on which it was received
 * @property {number} size 0 for real data
 * @property {any} data
 */

/**
 * @typedef {object} SubscribeOptions
 * @property {string} bus a path or an id
 * @property {string} [pattern] every topic by default
 * @property {string} [after] a cursor to start from; without it, new messages only
 */

/**
 * @typedef {object} Subscription
 * @property {string} bus as it was given
 * @property {string} pattern
 * @property {string | undefined} cursor as `after`, it lets another client go on from here
 * @property {() => void} unsubscribe
 */

/** What a client must remember to resume one subscription on any router. */
export class Resumable {
  /** @type {Deferred<Subscription>} */
  acknowledged = new Deferred();
  isEstablished = false;
  /** It is being made again from its cursor, so frames that are still on their way would come twice. */
  isRenewing = false;

  #bus;
  #handler;

  /**
   * @param {SubscribeOptions} options
   * @param {(message: Message) => unknown} handler
   * @param {() => void} unsubscribe
   */
  constructor({ bus, pattern = '>', after }, handler, unsubscribe) {
    this.#bus = bus;
    this.#handler = handler;
    /** @type {Subscription} */
    this.subscription = {
      bus,
      pattern,
      cursor: after?.trim().toLowerCase() === 'now' ? undefined : after,
      unsubscribe,
    };
  }

  /** @param {string} sub */
  frame(sub) {
    const { pattern, cursor } = this.subscription;
    return { type: 'subscribe', sub, bus: this.#bus, pattern, after: cursor };
  }

  /** @param {Frame} ok */
  onSubscribed(ok) {
    // The id stays true when the bus moves or another takes its path.
    this.#bus = ok.bus;
    // This cursor is the log's end. Taking it while a replay is due would skip the replay at the next fault.
    this.subscription.cursor ??= ok.cursor;
    this.isEstablished = true;
    this.isRenewing = false;
    this.acknowledged.resolve(this.subscription);
  }

  /** @param {Frame} frame a message, a gap or a fresh cursor */
  onFrame({ type, id, cursor, topic, sender, bus, size, data }) {
    this.subscription.cursor = cursor;
    if (type === 'message') {
      guarded(() => this.#handler({ id, cursor, topic, sender, bus, size, data }));
    }
  }
}
