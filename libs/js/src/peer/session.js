import { ShardwireError, unavailable } from '../errors.js';
import { randomId } from '../ids.js';
import { Readiness } from '../readiness.js';
import { ReconnectingSocket } from '../socket/socket.js';
import { Calls } from './calls.js';
import { Groups } from './groups.js';
import { Ignoring } from './ignoring.js';
import { Outbox } from './outbox.js';
import { Presence } from './presence.js';
import { Receiver } from './receiver.js';
import { StandingRequests } from './standing.js';

/** @import { Events } from '../events.js' */
/** @import { BacklogOptions } from '../socket/backlog.js' */
/** @import { CloseReason, Frame } from '../socket/connection.js' */
/** @import { Query } from '../socket/endpoint.js' */
/** @import { ConnectionOptions } from '../socket/socket.js' */
/** @import { PeerEvents, PeerOptions } from './peer.js' */

/** @typedef {Pick<ReconnectingSocket, 'isOpen' | 'clock' | 'retries' | 'outage'>} ReadySocket open only after `ready` */

const SUPERSEDED = 4003;
const REMOVALS = new Map([
  [4007, 'kicked'],
  [4008, 'banned'],
]);

/** All of one peer's connections. It logs in on each, and tells the peer's parts what happens to it. */
export class Session {
  firstReady = new Readiness();
  isConnected = false;
  isClosed = false;
  /** @type {ShardwireError | undefined} the kick or ban that has closed it */
  removedBy;

  #options;
  #events;
  #standing;
  #name = randomId();
  #attempt = 0;
  #hadId = false;
  /** @type {Frame | undefined} the open socket's `ready` */
  #ready;

  /**
   * @param {ConnectionOptions & BacklogOptions & PeerOptions} options
   * @param {Events<PeerEvents>} events
   */
  constructor(options, events) {
    this.#options = options;
    this.#events = events;
    this.id = options.id;
    const socket = new ReconnectingSocket(options, {
      query: (refusal) => this.#query(refusal),
      open: () => {},
      frame: (frame) => this.#onFrame(frame),
      close: (reason) => this.#onClose(reason),
      refused: (error) => this.#onRefused(error),
      trouble: (error) => events.warn('error', error, this.firstReady.hasTold(error)),
    });
    const readySocket = onceReady(socket, () => this.isConnected);
    const warn = (/** @type {ShardwireError} */ error) => events.warn('error', error);
    this.socket = socket;
    this.#standing = new StandingRequests(socket);
    this.outbox = new Outbox(socket, readySocket, options);
    this.calls = new Calls(socket, readySocket, options, warn);
    this.ignoring = new Ignoring(socket, this.#standing);
    this.presence = new Presence(this.#standing, events);
    this.groups = new Groups(socket, this.#standing, this.presence, events);
    this.receiver = new Receiver(socket, this.groups, this.ignoring, warn);
  }

  /** @param {ShardwireError} why */
  close(why) {
    this.isClosed = true;
    this.firstReady.reject(why);
    this.#standing.close(why);
    this.outbox.failAll(why);
    this.outbox.close();
    this.calls.close(why);
    this.receiver.close();
    this.socket.close(why);
  }

  /** @param {ShardwireError} [refusal] */
  #query(refusal) {
    const single = {
      peer: this.#options.id,
      throttle: this.#options.throttle,
      after: this.receiver.inbox.cursor,
      joins: this.groups.query(),
      // With these, neither an abandoned dial nor a peer that comes back throws out the id's present owner.
      session: this.#name,
      attempt: String(++this.#attempt),
      resume: this.#hadId ? 'true' : undefined,
    };
    const given = /** @type {Query} */ (Object.entries(single).filter(([, value]) => value !== undefined));
    const prefixes = [this.receiver, this.calls].flatMap(({ listening }) => listening.query(refusal));
    return [...given, ...this.ignoring.query(), ...prefixes];
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    // A socket that only asks for an inbox is left again, which would show as a gap in each group.
    if (!this.isConnected && (frame.group || frame.type === 'joined-end')) {
      return;
    }
    if (frame.type === 'object') {
      this.receiver.onObject(frame);
      return;
    }
    this.receiver.flush();
    if (this.isClosed) {
      return;
    }
    if (frame.group) {
      this.groups.onFrame(frame);
    } else if (frame.type === 'request') {
      this.calls.onRequest(frame, this.ignoring.has(frame.sender));
    } else if (frame.type === 'presence') {
      this.presence.onWatched(frame);
    } else if (frame.type === 'ready') {
      this.#onReady(frame);
    } else if (frame.type === 'joined-end') {
      this.groups.onRolesEnd();
    } else if (frame.type === 'gap') {
      this.receiver.inbox.cursor = frame.cursor;
      this.#events.warn('gap', {});
    } else if (frame.type === 'error' && isRemoval(frame.code)) {
      this.#onRemoved(new ShardwireError(frame));
    } else if (frame.type === 'error' && frame.status !== 503) {
      this.#events.warn('error', new ShardwireError(frame));
    }
  }

  /** @param {Frame} ready */
  #onReady(ready) {
    this.#ready = ready;
    this.id = ready.peer;
    this.#hadId = true;
    this.receiver.inbox.cursor ??= ready.cursor;
    // Only if it has no inbox, since hosting a peer again would reset its settings.
    if (this.#options.hosted && !ready.hosted) {
      this.#host(ready);
      return;
    }
    this.isConnected = true;
    this.groups.hasAnyRole = ready.joining === true;
    this.receiver.listening.onUsable();
    this.#standing.onUsable();
    this.outbox.onUsable();
    this.calls.onUsable();
    this.firstReady.resolve();
    this.#events.emit('connected', true);
    if (!ready.joining) {
      this.groups.onRolesEnd();
    }
  }

  /** @param {Frame} ready */
  async #host(ready) {
    try {
      await this.socket.call('PUT', `/v1/peers/${encodeURIComponent(ready.peer)}`);
    } catch (error) {
      if (error instanceof ShardwireError && isRemoval(error.code)) {
        this.#onRemoved(error);
      } else if (error instanceof ShardwireError && error.status !== 503) {
        this.#onRefused(error);
        this.#events.warn('error', error, this.firstReady.hasTold(error));
      }
    }
    // The next `ready` brings a cursor, without which a loss of the new inbox would go untold.
    if (this.#ready === ready) {
      this.socket.reconnect();
    }
  }

  /** @param {CloseReason} reason */
  #onClose({ code }) {
    const wasConnected = this.isConnected;
    this.#ready = undefined;
    this.isConnected = false;
    this.#standing.onUnusable();
    this.outbox.onUnusable();
    this.calls.onUnusable(unavailable('The socket closed.'));
    this.receiver.listening.onUnusable();
    this.receiver.flush();
    this.groups.onClose();
    if (wasConnected) {
      this.#events.emit('connected', false);
    }
    const removal = REMOVALS.get(code);
    if (removal) {
      this.#onRemoved(new ShardwireError({ code: removal, detail: `This peer was ${removal}.`, status: 403 }));
    } else if (code === SUPERSEDED) {
      // Coming back would throw the newer connection out in turn, for ever.
      const error = new ShardwireError({ code: 'superseded', detail: `Another connection took the id ${this.id}.` });
      this.close(error);
      this.#events.warn('superseded', error);
    }
  }

  /** @param {ShardwireError} error */
  #onRemoved(error) {
    if (!this.isClosed) {
      this.removedBy = error;
      this.close(error);
      const code = /** @type {'kicked' | 'banned'} */ (error.code);
      this.#events.warn('removed', { code, reason: '', ...error.removal }, this.firstReady.hasTold(error));
    }
  }

  /** @param {ShardwireError} error */
  #onRefused(error) {
    this.firstReady.reject(error);
    this.#standing.failNew(error);
    this.outbox.failAll(error);
    this.calls.caller.failAll(error);
  }
}

/** @param {string} code */
function isRemoval(code) {
  return [...REMOVALS.values()].includes(code);
}

/**
 * What is never repeated must not be spent on a socket that may yet be turned away, or left once the peer is hosted.
 *
 * @param {ReconnectingSocket} socket
 * @param {() => boolean} isReady
 * @returns {ReadySocket}
 */
function onceReady(socket, isReady) {
  return {
    clock: socket.clock,
    retries: socket.retries,
    get isOpen() {
      return isReady();
    },
    get outage() {
      return socket.outage;
    },
  };
}
