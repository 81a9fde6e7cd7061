import { guarded } from '../events.js';
import { IncomingTransients } from '../transient/incoming.js';
import { messageOf } from './message.js';
import { Resumable } from './resumable.js';

/** @import { Frame } from '../socket/connection.js' */
/** @import { Message } from './message.js' */
/** @import { Place, Subscription } from './resumable.js' */

/**
 * @typedef {object} SubscribeOptions
 * @property {string} bus a path or an id
 * @property {string} [pattern] every topic by default
 * @property {string} [after] a cursor to start from; without it, new messages only
 * @property {boolean} [retained] whether to get the retained values first, and again after each gap
 * @property {() => unknown} [onReset] the retained values come next, and replace all that the handler has had
 * @property {() => unknown} [onRetainedEnd] they have all come
 */

/**
 * A subscription to messages, which resumes from its cursor.
 *
 * @extends {Resumable<Subscription>}
 */
export class Reader extends Resumable {
  #options;
  #handler;
  /** @type {'due' | 'coming' | undefined} how far the retained values are, until their end */
  #retained;
  /** @type {IncomingTransients<Message> | undefined} */
  #transients;
  #isEnded = false;

  /**
   * @param {Place} place
   * @param {SubscribeOptions} options
   * @param {(message: Message) => unknown} handler
   */
  constructor(place, options, handler) {
    const { bus, pattern = '>', after } = options;
    const cursor = after?.trim().toLowerCase() === 'now' ? undefined : after;
    super(place, { bus, pattern, cursor, unsubscribe: place.unsubscribe });
    this.#options = options;
    this.#handler = handler;
  }

  frame() {
    const { pattern, cursor } = this.subscription;
    const retained = this.#options.retained || undefined;
    return { type: 'subscribe', sub: this.place.label, bus: this.bus, pattern, after: cursor, retained };
  }

  /** @param {Frame} ok */
  onSubscribed(ok) {
    super.onSubscribed(ok);
    if (!this.#options.retained || this.subscription.cursor) {
      // This cursor is the log's end. Taking it while a replay is due would skip the replay at the next fault.
      this.subscription.cursor ??= ok.cursor;
      this.establish();
      return;
    }
    this.#retained = 'due';
    if (this.isEstablished) {
      // It was cut off among the retained values, and starts afresh, so other messages since then are lost.
      this.place.reportGap();
    }
  }

  /** @param {Frame} frame */
  onFrame(frame) {
    if (this.isRenewing) {
      return;
    }
    if (frame.replaces !== undefined) {
      this.#transients ??= new IncomingTransients((message) => guarded(() => this.#handler(message)));
      this.#transients.add(`${frame.publisher}\n${frame.replaces}`, messageOf(frame));
    } else if (frame.type === 'cursor') {
      this.#advance(frame);
    } else {
      this.#transients?.flush();
      this.#onInOrder(frame);
    }
  }

  onEnded() {
    this.#isEnded = true;
    this.#transients?.clear();
  }

  /** @param {Frame} frame */
  #onInOrder(frame) {
    if (this.#retained === 'due' && (frame.retained || frame.type === 'retained-end')) {
      // Not sooner, so that the user has the old values for as long as an outage keeps the new ones away.
      this.#retained = 'coming';
      this.#tell(this.#options.onReset);
    }
    if (this.#isEnded) {
      return;
    }
    if (frame.type === 'message') {
      this.#advance(frame);
      guarded(() => this.#handler(messageOf(frame)));
    } else if (frame.type === 'gap') {
      if (this.#options.retained) {
        this.#retained = 'due';
        this.subscription.cursor = undefined;
      }
      this.#advance(frame);
      this.place.reportGap();
    } else if (frame.type === 'retained-end') {
      this.#retained = undefined;
      this.#advance(frame);
      this.establish();
      this.#tell(this.#options.onRetainedEnd);
    }
  }

  /**
   * Resuming from a cursor of before the end of the retained values would skip the rest of them.
   *
   * @param {Frame} frame
   */
  #advance({ cursor }) {
    if (cursor !== undefined && this.#retained === undefined) {
      this.subscription.cursor = cursor;
    }
  }

  /** @param {(() => unknown) | undefined} listener */
  #tell(listener) {
    if (listener && !this.#isEnded) {
      guarded(listener);
    }
  }
}
