import { ShardwireError, closed } from '../errors.js';
import { Events } from '../events.js';
import { BACKLOG_OPTIONS, CONNECTION_OPTIONS, checkOptions } from '../options.js';
import { Backlog } from '../socket/backlog.js';
import { ReconnectingSocket } from '../socket/socket.js';
import { PartitionOutage, RefusedSubscriptions } from './partitions.js';
import { Producer } from './producer.js';
import { Resumable } from './subscription.js';

/** @import { BacklogOptions } from '../socket/backlog.js' */
/** @import { Answer, Frame } from '../socket/connection.js' */
/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { Message, SubscribeOptions, Subscription } from './subscription.js' */

/**
 * @typedef {object} Publish
 * @property {string} bus a path or an id
 * @property {string} topic
 * @property {unknown} data any JSON value, which may hold bytes and BigInts
 * @property {number} [size] above 0 for simulated data
 * @property {string} [within] the highest bus that it climbs to
 * @property {string} [key] for repeating it yourself; the client's own repeats need none
 */

/**
 * @typedef {{
 *   connected: boolean,
 *   gap: Subscription,
 *   ended: {subscription: Subscription, error: ShardwireError},
 *   error: ShardwireError,
 * }} BusEvents
 */

/** Subscriptions that resume, and publishes that take effect once, over whichever router answers. */
export class BusClient {
  /** @type {Events<BusEvents>} */
  #events = new Events(['connected', 'gap', 'ended', 'error']);
  /** @type {Map<string, Resumable>} by the label that the router knows them by */
  #subscriptions = new Map();
  #refused = new RefusedSubscriptions((label, onServed) => this.#subscribe(label, onServed));
  #outage = new PartitionOutage(() => this.#socket.reconnect());
  #lastLabel = 0;
  #socket;
  #producer;
  #closed = false;

  /** @param {ConnectionOptions & BacklogOptions} options */
  constructor(options) {
    checkOptions(options, [...CONNECTION_OPTIONS, ...BACKLOG_OPTIONS]);
    this.#socket = new ReconnectingSocket(options, {
      open: () => this.#onOpen(),
      frame: (frame) => this.#onFrame(frame),
      close: () => this.#onClose(),
      refused: (error) => this.#failWaiting(error),
      trouble: (error) => this.#events.warn('error', error),
    });
    const backlog = new Backlog(this.#socket, options);
    this.#producer = new Producer({ request: (frame, answer) => this.#request(frame, answer) }, backlog, this.#outage);
  }

  get isConnected() {
    return this.#socket.isOpen;
  }

  /**
   * @template {keyof BusEvents} Name
   * @param {Name} name
   * @param {(value: BusEvents[Name]) => unknown} listener
   */
  on(name, listener) {
    return this.#events.on(name, listener);
  }

  /**
   * Resolves once the subscription holds for every later publish. Waits out outages.
   *
   * @param {SubscribeOptions} options
   * @param {(message: Message) => unknown} handler
   * @returns {Promise<Subscription>}
   */
  async subscribe(options, handler) {
    if (typeof handler !== 'function') {
      throw new TypeError('Call it as subscribe({ bus, pattern }, (message) => { … }).');
    }
    checkOptions(options, ['bus', 'pattern', 'after']);
    if (this.#closed) {
      throw closed();
    }
    const asked = { ...options };
    return this.#socket.retries.run(asked, () => {
      const label = String(++this.#lastLabel);
      const resumable = new Resumable(asked, handler, () => this.#unsubscribe(label));
      this.#subscriptions.set(label, resumable);
      if (this.#socket.isOpen) {
        this.#subscribe(label);
      }
      return resumable.acknowledged.promise;
    });
  }

  /**
   * @param {Publish} message
   * @returns {Promise<string>} its id, once it is in the log
   */
  async publish(message) {
    checkOptions(message, ['bus', 'topic', 'data', 'size', 'within', 'key']);
    return (await this.#producer.publish({ ...message, type: 'publish' })).id;
  }

  /** Calls the token function again. Once it resolves, every later call is made with the new token. */
  refreshToken() {
    return this.#socket.refreshToken();
  }

  /** Rejects whatever is still unanswered, so await your publishes first. */
  close() {
    this.#closed = true;
    this.#failWaiting(closed());
    this.#subscriptions.clear();
    this.#producer.close();
    this.#socket.close();
    this.#events.close();
  }

  #onOpen() {
    this.#subscriptions.forEach((_, label) => this.#subscribe(label));
    this.#producer.onOpen();
    this.#events.emit('connected', true);
  }

  #onClose() {
    this.#refused.clear();
    this.#producer.onClose();
    this.#events.emit('connected', false);
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    const resumable = this.#subscriptions.get(frame.sub);
    if (frame.type === 'stale' && frame.sub === undefined) {
      this.#socket.reconnect();
    } else if (frame.type === 'error' && frame.sub === undefined) {
      this.#events.warn('error', new ShardwireError(frame));
    } else if (frame.type === 'error') {
      this.#end(frame.sub, new ShardwireError(frame));
    } else if (resumable && !resumable.isRenewing) {
      this.#onFrameOf(resumable, frame);
    }
  }

  /**
   * @param {Resumable} resumable
   * @param {Frame} frame
   */
  #onFrameOf(resumable, frame) {
    if (frame.type === 'stale') {
      // Only by asking does the client learn how long the partition stays away.
      resumable.isRenewing = true;
      this.#socket.tell({ type: 'unsubscribe', sub: frame.sub });
      this.#subscribe(frame.sub);
    } else if (frame.cursor) {
      resumable.onFrame(frame);
      if (frame.type === 'gap') {
        this.#events.warn('gap', resumable.subscription);
      }
    }
  }

  /**
   * @param {string} label
   * @param {() => void} onServed called on any answer but a 503
   */
  #subscribe(label, onServed = () => {}) {
    const resumable = this.#subscriptions.get(label);
    if (!resumable) {
      return;
    }
    this.#request(resumable.frame(label), {
      ok: (ok) => {
        resumable.onSubscribed(ok);
        onServed();
      },
      fail: (error, partition) => {
        if (partition !== undefined) {
          this.#refused.add(partition, label);
        } else if (error.status !== 503) {
          const detail = `The bus ${resumable.subscription.bus} no longer exists.`;
          const isGone = error.status === 404 && resumable.isEstablished;
          this.#end(label, isGone ? new ShardwireError({ code: 'bus-gone', detail, status: 410 }) : error);
          onServed();
        }
      },
    });
  }

  /**
   * A router that answers 503 and names no partition is cut off from Redis, and another may not be.
   *
   * @param {Frame | string} frame
   * @param {Answer} answer
   */
  #request(frame, { ok, fail }) {
    this.#socket.request(frame, {
      ok,
      fail: (error, partition) => {
        fail(error, partition);
        if (partition !== undefined) {
          this.#outage.onRefusal();
        } else if (error.status === 503) {
          this.#socket.reconnect();
        }
      },
    });
  }

  /** @param {string} label */
  #unsubscribe(label) {
    if (this.#subscriptions.delete(label)) {
      this.#refused.remove(label);
      this.#socket.tell({ type: 'unsubscribe', sub: label });
    }
  }

  /**
   * @param {string} label
   * @param {ShardwireError} error
   */
  #end(label, error) {
    const resumable = this.#subscriptions.get(label);
    this.#subscriptions.delete(label);
    if (resumable?.isEstablished) {
      this.#events.warn('ended', { subscription: resumable.subscription, error });
    } else {
      resumable?.acknowledged.reject(error);
    }
  }

  /** @param {ShardwireError} error */
  #failWaiting(error) {
    this.#producer.failAll(error);
    for (const [label, resumable] of this.#subscriptions) {
      if (!resumable.isEstablished) {
        this.#end(label, error);
      }
    }
  }
}
