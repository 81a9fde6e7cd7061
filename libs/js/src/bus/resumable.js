import { Deferred } from '../deferred.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Frame } from '../socket/connection.js' */

/**
 * @typedef {object} Subscription
 * @property {string} bus as it was given
 * @property {string} pattern
 * @property {string | undefined} cursor as `after`, it lets another client go on from here
 * @property {string} [queue] a worker's
 * @property {() => void} unsubscribe
 */

/**
 * A server or a worker. `drain` stops it taking work, and resolves once what it has is done.
 *
 * @typedef {Subscription & {drain: () => Promise<void>}} Drainable
 */

/**
 * @typedef {object} Place what the client does for one subscription
 * @property {string} label by which the router knows it
 * @property {() => void} unsubscribe
 * @property {() => void} reportGap
 */

/**
 * What a client must remember to make a subscription again on any router. Readers, servers and workers extend it.
 *
 * @template {Subscription} Handle what the user gets
 */
export class Resumable {
  /** @type {Deferred<Handle>} */
  acknowledged = new Deferred();
  isEstablished = false;
  /** It is being made again, so messages that are still on their way would come twice. */
  isRenewing = false;

  /**
   * @param {Place} place
   * @param {Handle} subscription
   */
  constructor(place, subscription) {
    this.place = place;
    this.subscription = subscription;
    this.bus = subscription.bus;
  }

  /** @returns {Frame | undefined} the request that makes it, unless it is not to be made again */
  frame() {
    return { type: 'subscribe', sub: this.place.label, bus: this.bus, pattern: this.subscription.pattern };
  }

  /** @param {Frame} ok */
  onSubscribed(ok) {
    // The id stays true when the bus moves or another takes its path.
    this.bus = ok.bus;
    this.isRenewing = false;
  }

  /** Whether leaving the router now would lose work that can still be done. */
  get holdsJobs() {
    return false;
  }

  /** @param {() => void} leave called once it holds no jobs, or never if the router serves it again before that */
  whenFreeToLeave(leave) {
    leave();
  }

  /* eslint-disable no-unused-vars -- subclasses use these parameters */

  /** @param {Frame} frame */
  onFrame(frame) {}

  /**
   * The router no longer has it, and it will be made again.
   *
   * @param {ShardwireError} why
   */
  onInterrupted(why) {}

  /**
   * It is over, and its handler must not be called again.
   *
   * @param {ShardwireError} why
   */
  onEnded(why) {}

  /* eslint-enable no-unused-vars */

  establish() {
    this.isEstablished = true;
    this.acknowledged.resolve(this.subscription);
  }
}
