import { ShardwireError, closed, unavailable } from '../errors.js';
import { Events } from '../events.js';
import { normalName } from '../ids.js';
import { BACKLOG_OPTIONS, CONNECTION_OPTIONS, checkOptions, requireFunction } from '../options.js';
import { Backlog } from '../socket/backlog.js';
import { Rest } from '../socket/rest.js';
import { ReconnectingSocket } from '../socket/socket.js';
import { OutgoingTransients } from '../transient/outgoing.js';
import { Caller } from '../work/caller.js';
import { Responders } from '../work/responder.js';
import { PartitionOutage } from './partitions.js';
import { Producer } from './producer.js';
import { Reader } from './reader.js';
import { Server } from './server.js';
import { Queues, RetainedValues } from './stored.js';
import { Subscriptions } from './subscriptions.js';
import { Topology } from './topology.js';
import { Worker } from './worker.js';

/** @import { BacklogOptions } from '../socket/backlog.js' */
/** @import { Answer, Frame } from '../socket/connection.js' */
/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { Message } from './message.js' */
/** @import { SubscribeOptions } from './reader.js' */
/** @import { Drainable, Place, Resumable, Subscription } from './resumable.js' */
/** @import { RequestHandler, ServeOptions } from './server.js' */
/** @import { Job, JobHandler, WorkOptions } from './worker.js' */

const PUBLISH_FIELDS = ['bus', 'topic', 'data', 'size', 'within', 'key', 'headers', 'retain', 'transient', 'replaces'];
const EVERY_PARTITION = -1;

/**
 * @typedef {object} Outgoing
 * @property {string} bus a path or an id
 * @property {string} topic
 * @property {unknown} data any JSON value, which may hold bytes and BigInts
 * @property {string} [within] the highest bus that it climbs to
 * @property {Record<string, string>} [headers]
 */

/**
 * @typedef {object} Logged
 * @property {number} [size] above 0 for simulated data
 * @property {string} [key] for repeating it yourself; the client's own repeats need none
 * @property {number} [retain] how many of this topic's last values the bus keeps
 * @property {false} [transient]
 */

/**
 * @typedef {object} Transient
 * @property {true} transient it is stored nowhere, and arrives at most once
 * @property {string} [replaces] a slot, in which it takes the place of an older message that still waits
 */

/**
 * @typedef {{
 *   connected: boolean,
 *   gap: Subscription,
 *   ended: {subscription: Subscription, error: ShardwireError},
 *   lost: {subscription: Subscription, job: Job},
 *   error: ShardwireError,
 * }} BusEvents
 */

/** Messages, calls and work queues, over whichever router answers. */
export class BusClient {
  /** @type {Events<BusEvents>} */
  #events = new Events(['connected', 'gap', 'ended', 'lost', 'error']);
  #outage = new PartitionOutage(() => this.#socket.reconnect());
  #callsOutage = new PartitionOutage(() => this.#socket.reconnect());
  #socket;
  #subscriptions;
  #producer;
  #transients;
  #caller;
  #responders;
  #rest;
  #closed = false;

  /** @param {ConnectionOptions & BacklogOptions} options */
  constructor(options) {
    checkOptions(options, [...CONNECTION_OPTIONS, ...BACKLOG_OPTIONS]);
    const socket = new ReconnectingSocket(options, {
      open: () => this.#onOpen(),
      frame: (frame) => this.#onFrame(frame),
      close: () => this.#onClose(),
      refused: (error) => this.#failWaiting(error),
      trouble: (error) => this.#events.warn('error', error),
    });
    const request = this.#request.bind(this);
    // Calls and replies have room of their own, so that neither holds up publishes or the other.
    const [publishes, calls, replies] = [0, 1, 2].map(() => new Backlog(socket, options));
    this.#socket = socket;
    this.#subscriptions = new Subscriptions(socket, request, this.#events);
    this.#producer = new Producer({ request }, publishes, this.#outage);
    this.#transients = new OutgoingTransients(socket, publishes, request);
    this.#caller = new Caller(socket, calls, this.#call.bind(this));
    this.#responders = new Responders(socket, replies);
    this.#rest = new Rest(socket, options.retryMs);
    /** @readonly */
    this.topology = new Topology(this.#rest);
    /** @readonly */
    this.queues = new Queues(this.#rest);
    /** @readonly */
    this.retained = new RetainedValues(this.#rest);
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
   * Resolves once the subscription holds for every later publish, and the handler has had the retained values. Waits out
   * outages.
   *
   * @param {SubscribeOptions} options
   * @param {(message: Message) => unknown} handler
   * @returns {Promise<Subscription>}
   */
  async subscribe(options, handler) {
    requireHandler(handler, 'subscribe({ bus, pattern }, (message) => { … })');
    checkOptions(options, ['bus', 'pattern', 'after', 'retained', 'onReset', 'onRetainedEnd']);
    const asked = { ...options };
    for (const name of /** @type {const} */ (['onReset', 'onRetainedEnd'])) {
      if (asked[name] !== undefined) {
        requireFunction(`option '${name}'`, asked[name]);
      }
    }
    return this.#add((place) => new Reader(place, asked, handler));
  }

  /**
   * Answers calls. What the handler returns is the reply, and a `ResponderError` that it throws is the caller's to see.
   *
   * @param {ServeOptions} options
   * @param {RequestHandler} handler
   * @returns {Promise<Drainable>}
   */
  async serve(options, handler) {
    requireHandler(handler, 'serve({ bus, pattern }, (request) => reply)');
    checkOptions(options, ['bus', 'pattern', 'concurrency']);
    const { concurrency, ...asked } = options;
    return this.#add((place) => new Server(place, asked, handler, this.#socket, this.#responders.add(concurrency)));
  }

  /**
   * Works on a queue's jobs. A job is done when the handler returns, and goes back to the queue if it throws.
   *
   * @param {WorkOptions} options
   * @param {JobHandler} handler
   * @returns {Promise<Drainable>}
   */
  async work(options, handler) {
    requireHandler(handler, 'work({ bus, pattern, queue }, async (job) => { … })');
    checkOptions(options, ['bus', 'pattern', 'queue', 'ackSeconds', 'prefetch', 'maxAttempts']);
    const asked = { ...options, queue: normalName('queue', options.queue) };
    const reportLost = (/** @type {BusEvents['lost']} */ lost) => this.#events.emit('lost', lost);
    return this.#add((place) => new Worker(place, asked, handler, this.#socket, reportLost));
  }

  /**
   * @overload
   * @param {Outgoing & Transient} message
   * @returns {Promise<boolean>} whether the router is known to have taken it
   */
  /**
   * @overload
   * @param {Outgoing & Logged} message
   * @returns {Promise<string>} its id, once it is in the log
   */
  /**
   * @param {Outgoing & (Logged | Transient)} message
   * @returns {Promise<string | boolean>}
   */
  async publish(message) {
    checkOptions(message, PUBLISH_FIELDS);
    const frame = { ...message, type: 'publish' };
    if (message.transient) {
      // A message for other readers cannot stand in for the older one.
      const { bus, topic, within, replaces } = message;
      return this.#transients.send(frame, replaces ? `${bus}\n${topic}\n${within}\n${replaces}` : undefined);
    }
    return (await this.#producer.publish(frame)).id;
  }

  /**
   * Calls one of the servers that such a message would reach. If it fails, `uncertain` says whether it may have run.
   *
   * @param {Outgoing & {timeoutMs?: number}} call its timeout is 5,000 by default
   * @returns {Promise<{data: any, headers?: Record<string, string>}>}
   */
  async request(call) {
    checkOptions(call, ['bus', 'topic', 'data', 'within', 'headers', 'timeoutMs']);
    const { data, headers } = await this.#caller.call({ ...call, type: 'request' });
    return headers ? { data, headers } : { data };
  }

  /** Calls the token function again. Once it resolves, every later call is made with the new token. */
  refreshToken() {
    return this.#socket.refreshToken();
  }

  /** Rejects whatever is still unanswered, so await your publishes first, and drain your servers and workers. */
  close() {
    this.#closed = true;
    this.#subscriptions.close(closed());
    this.#producer.close();
    this.#transients.dropAll();
    this.#caller.close();
    this.#rest.close();
    this.#socket.close();
    this.#events.close();
  }

  /**
   * @template {Subscription} Handle
   * @param {(place: Place) => Resumable<Handle>} make
   */
  #add(make) {
    if (this.#closed) {
      throw closed();
    }
    return this.#subscriptions.add(make);
  }

  #onOpen() {
    this.#subscriptions.onOpen();
    this.#producer.onOpen();
    this.#transients.onOpen();
    this.#caller.onOpen();
    this.#events.emit('connected', true);
  }

  #onClose() {
    const why = this.#closed ? closed() : unavailable('The socket closed.');
    this.#producer.onClose();
    this.#transients.dropAll();
    this.#responders.onClose(why);
    this.#subscriptions.onClose(why);
    this.#events.emit('connected', false);
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    if (frame.sub !== undefined) {
      this.#subscriptions.onFrame(frame);
    } else if (frame.type === 'stale') {
      this.#subscriptions.onStale();
    } else if (frame.type === 'error') {
      this.#events.warn('error', new ShardwireError(frame));
    }
  }

  /**
   * A router that answers 503 and names no partition is cut off from Redis, and another may not be. A client that holds
   * jobs stays, and waits as it does for a partition.
   *
   * @param {Frame | string} frame
   * @param {Answer} answer
   */
  #request(frame, { ok, fail }) {
    this.#socket.request(frame, {
      ok,
      fail: (error, named) => {
        const mustStay = named === undefined && error.status === 503 && this.#subscriptions.holdJobs;
        const partition = mustStay ? EVERY_PARTITION : named;
        fail(error, partition);
        if (partition !== undefined) {
          this.#outage.onRefusal();
        } else if (error.status === 503) {
          this.#socket.reconnect();
        }
      },
    });
  }

  /**
   * A call's 503 is mostly about its responder, so only an unbroken run of them casts doubt on this router.
   *
   * @param {string} frame
   * @param {Answer} answer
   */
  #call(frame, { ok, fail }) {
    this.#socket.request(frame, {
      ok: (reply) => {
        ok(reply);
        this.#callsOutage.onServed();
      },
      fail: (error) => {
        fail(error);
        if (error.status !== 503) {
          this.#callsOutage.onServed();
        } else if (this.#socket.isOpen) {
          this.#callsOutage.onRefusal();
        }
      },
    });
  }

  /** @param {ShardwireError} error */
  #failWaiting(error) {
    this.#producer.failAll(error);
    this.#caller.failAll(error);
    this.#subscriptions.failWaiting(error);
  }
}

/**
 * @param {unknown} handler
 * @param {string} example
 */
function requireHandler(handler, example) {
  if (typeof handler !== 'function') {
    throw new TypeError(`Call it as ${example}.`);
  }
}
