import { closed } from '../errors.js';
import { Backlog, queueFull } from '../socket/backlog.js';
import { OutgoingTransients } from '../transient/outgoing.js';
import { Lane } from './lane.js';
import { groupName } from './paths.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { BacklogOptions } from '../socket/backlog.js' */

const RETRY_PAUSE_MS = 250;

/**
 * @typedef {object} Outgoing
 * @property {string} [target] a peer's id, or a bus's path for a group; only the `network` interface needs one
 * @property {string} prefix
 * @property {unknown} data any JSON value
 * @property {'ALERT' | 'NORMAL' | 'BULK'} [priority]
 */

/**
 * @typedef {object} Queued
 * @property {'network' | 'relay' | 'print'} [interface]
 * @property {boolean} [repeat] false sends it once at most, which needs no Redis between unhosted peers
 * @property {string} [key] for repeating it yourself; the client's own repeats need none
 * @property {false} [transient]
 */

/**
 * @typedef {object} Transient
 * @property {true} transient it enters no inbox or history, and arrives at most once
 * @property {string} [replaces] a slot, in which it takes the place of an older message that still waits
 */

export const TRANSIENT_FIELDS = ['target', 'prefix', 'data', 'priority', 'transient', 'replaces'];

/** @param {{transient?: boolean, replaces?: string}} message */
export function checkReplaces(message) {
  if (!message?.transient && message?.replaces !== undefined) {
    throw new TypeError("'replaces' needs 'transient: true'.");
  }
}

/** Holds each send until it is answered, and repeats it under the same number while its outcome is unknown. */
export class Outbox {
  #socket;
  #backlog;
  #transients;
  #lastSeq = 0;
  /** @type {Map<string, Lane>} a message that must be repeated holds up only its own lane */
  #lanes = new Map();
  #usable = false;
  #closed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {import('../socket/socket.js').ReconnectingSocket} socket
   * @param {import('./session.js').ReadySocket} readySocket
   * @param {BacklogOptions} options
   */
  constructor(socket, readySocket, options) {
    this.#socket = socket;
    this.#backlog = new Backlog(socket, options);
    this.#transients = new OutgoingTransients(readySocket, this.#backlog, socket.request.bind(socket));
  }

  /**
   * @param {Outgoing & Transient} message
   * @param {boolean} isMember of the target, as far as it knows. A server may be taking it out just now
   */
  sendTransient(message, isMember) {
    const slot = message.replaces ? `${message.target}\n${message.replaces}` : undefined;
    return this.#transients
      .send({ ...message, type: 'send' }, slot)
      .catch((error) => (isMember && error.code === 'forbidden' ? false : falseIfDropped(error)));
  }

  /** @param {Outgoing & Queued} message */
  async send({ repeat = true, ...message }) {
    const name = laneName(message);
    try {
      return await this.#backlog.hold({ ...message, type: 'send' }, (pending) => {
        const lane = this.#lanes.get(name) ?? this.#newLane(name);
        // The gateway works, but not for this target, whose messages must leave room for those to others.
        if (this.#usable && lane.isInOutage && !pending.setAside()) {
          pending.fail(queueFull());
          return;
        }
        // Without a number it could pass an earlier send that is then repeated.
        const seq = repeat || lane.lastSeq !== undefined ? ++this.#lastSeq : undefined;
        lane.add({ pending, seq, mayRepeat: repeat });
      });
    } finally {
      if (this.#lanes.get(name)?.isEmpty) {
        this.#lanes.delete(name);
      }
    }
  }

  onUsable() {
    this.#usable = true;
    this.#transients.onOpen();
    this.#retry();
  }

  onUnusable() {
    if (this.#usable) {
      this.#transients.dropAll();
    }
    this.#usable = false;
    this.#lanes.forEach((lane) => lane.onUnusable());
  }

  /** @param {ShardwireError} error */
  failAll(error) {
    this.#lanes.forEach((lane) => lane.failAll(error));
  }

  close() {
    this.#closed = true;
    this.#backlog.close();
    this.#transients.dropAll();
    this.failAll(closed());
    clearTimeout(this.#timer);
  }

  /** @param {string} name */
  #newLane(name) {
    const lane = new Lane(this.#socket, () => this.#retryLater());
    this.#lanes.set(name, lane);
    if (!this.#usable) {
      lane.onUnusable();
    }
    return lane;
  }

  #retryLater() {
    if (!this.#closed) {
      this.#timer ??= setTimeout(() => this.#retry(), RETRY_PAUSE_MS);
    }
  }

  #retry() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const lane of this.#lanes.values()) {
      if (lane.isPaused) {
        lane.retry(this.#usable);
        this.#retryLater();
      }
    }
  }
}

/**
 * That a transient message found no room or no reader is not its sender's mistake, and must not end a game loop.
 *
 * @param {ShardwireError} error
 */
export function falseIfDropped(error) {
  if (error.status === 503 || error.status === 429 || ['peer-offline', 'no-handler'].includes(error.code)) {
    return false;
  }
  throw error;
}

/**
 * The gateway keeps the order within a priority, an interface and a target, however each is spelled.
 *
 * @param {Outgoing & Queued} message
 */
function laneName({ priority, target, interface: via }) {
  const way = String(via ?? 'network').toLowerCase();
  const name = way === 'network' ? String(target).normalize('NFC') : '';
  return `${String(priority ?? 'BULK').toUpperCase()} ${way} ${name.startsWith('/') ? groupName(name) : name}`;
}
