import { closed } from '../errors.js';
import { Backlog, queueFull } from '../socket/backlog.js';
import { groupName } from './groups.js';
import { Lane } from './lane.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { BacklogOptions } from '../socket/backlog.js' */

const RETRY_PAUSE_MS = 250;

/**
 * @typedef {object} Outgoing
 * @property {string} [target] a peer's id, or a bus's path for a group; only the `network` interface needs one
 * @property {string} prefix
 * @property {unknown} data any JSON value
 * @property {'ALERT' | 'NORMAL' | 'BULK'} [priority]
 * @property {'network' | 'relay' | 'print'} [interface]
 * @property {boolean} [repeat] false sends it once at most, which needs no Redis between unhosted peers
 * @property {string} [key] for repeating it yourself; the client's own repeats need none
 */

/** Holds each send until it is answered, and repeats it under the same number while its outcome is unknown. */
export class Outbox {
  #socket;
  #backlog;
  #lastSeq = 0;
  /** @type {Map<string, Lane>} a message that must be repeated holds up only its own lane */
  #lanes = new Map();
  #usable = false;
  #closed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {import('../socket/socket.js').ReconnectingSocket} socket
   * @param {BacklogOptions} options
   */
  constructor(socket, options) {
    this.#socket = socket;
    this.#backlog = new Backlog(socket, options);
  }

  /** @param {Outgoing} message */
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
    this.#retry();
  }

  onUnusable() {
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
 * The gateway keeps the order within a priority, an interface and a target, however each is spelled.
 *
 * @param {Outgoing} message
 */
function laneName({ priority, target, interface: via }) {
  const way = String(via ?? 'network').toLowerCase();
  const name = way === 'network' ? String(target).normalize('NFC') : '';
  return `${String(priority ?? 'BULK').toUpperCase()} ${way} ${name.startsWith('/') ? groupName(name) : name}`;
}
