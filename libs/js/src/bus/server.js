import { addOrigin } from './message.js';
import { Resumable } from './resumable.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { ReconnectingSocket } from '../socket/socket.js' */
/** @import { CallContext, Responder } from '../work/responder.js' */
/** @import { Drainable, Place } from './resumable.js' */

/**
 * @typedef {object} ServeOptions
 * @property {string} bus a path or an id
 * @property {string} [pattern] every topic by default
 * @property {number} [concurrency] how many handlers may be at work; 1,000 by default
 */

/**
 * @typedef {object} Request
 * @property {string} topic
 * @property {string} sender the path of the bus on which the call was made
 * @property {any} data
 * @property {Record<string, string>} [headers]
 * @property {string} [subject] the `sub` of the caller's token
 */

/** @typedef {(request: Request, context: CallContext) => unknown} RequestHandler */

/**
 * A subscription to calls.
 *
 * @extends {Resumable<Drainable>}
 */
export class Server extends Resumable {
  #socket;
  #responder;
  #handler;
  /** @type {Promise<void> | undefined} */
  #drained;

  /**
   * @param {Place} place
   * @param {ServeOptions} options
   * @param {RequestHandler} handler
   * @param {ReconnectingSocket} socket
   * @param {Responder} responder
   */
  constructor(place, { bus, pattern = '>' }, handler, socket, responder) {
    super(place, { bus, pattern, cursor: undefined, unsubscribe: place.unsubscribe, drain: async () => {} });
    this.subscription.drain = () => (this.#drained ??= this.#drain());
    this.#socket = socket;
    this.#handler = handler;
    this.#responder = responder;
  }

  frame() {
    return this.#drained ? undefined : { ...super.frame(), type: 'serve' };
  }

  /** @param {Frame} ok */
  onSubscribed(ok) {
    super.onSubscribed(ok);
    this.establish();
  }

  /** @param {Frame} frame */
  onFrame(frame) {
    if (frame.type === 'request') {
      const { topic, sender, data } = frame;
      const request = addOrigin(/** @type {Request} */ ({ topic, sender, data }), frame);
      this.#responder.answer(frame, (context) => this.#handler(request, context));
    }
  }

  /** @param {ShardwireError} why */
  onEnded(why) {
    this.#responder.stop(why);
  }

  async #drain() {
    // No request follows the answer, and those before it are served.
    await new Promise((end) => {
      this.#socket.request({ type: 'unsubscribe', sub: this.place.label }, { ok: end, fail: end });
    });
    await this.#responder.idle();
    this.place.unsubscribe();
  }
}
