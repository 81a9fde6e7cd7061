import { ShardwireError, cancelled } from '../errors.js';
import { normalName } from '../ids.js';

/** @import { Events } from '../events.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { PeerEvents } from './peer.js' */
/** @import { StandingRequests } from './standing.js' */

/** The groups that a peer is in, on this socket and every later one. */
export class Groups {
  #socket;
  #standing;
  #events;
  /** @type {Set<{group: string, isLeft: boolean}>} the calls to `join` that have yet to end */
  #joining = new Set();
  /** @type {Set<{group: string}>} those that the gateway may not know to be left, so their messages still come */
  #leaving = new Set();
  /** @type {Map<string, string>} for each group whose bus has moved, the path that the bus has now */
  #movedTo = new Map();
  /** @type {Set<string>} the buses whose messages were discarded during the latest leaves */
  #discarded = new Set();

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'request' | 'retries'>} socket
   * @param {StandingRequests} standing
   * @param {Events<PeerEvents>} events
   */
  constructor(socket, standing, events) {
    this.#socket = socket;
    this.#standing = standing;
    this.#events = events;
  }

  /** @param {string} bus */
  async join(bus) {
    const call = { group: groupName(bus), isLeft: false };
    this.#joining.add(call);
    try {
      await this.#socket.retries.run(call, () => (call.isLeft ? Promise.reject(leftEarly()) : this.#hold(call.group)));
    } finally {
      this.#joining.delete(call);
    }
  }

  /** @param {string} bus the path by which the group was joined, or the one that its messages have had since a move */
  leave(bus) {
    const path = groupName(bus);
    const joined = this.#joined();
    const movedHere = joined.includes(path) ? [] : joined.filter((group) => this.#movedTo.get(group) === path);
    [path, ...movedHere].forEach((group) => this.#leave(group));
  }

  /** @param {string} group */
  #leave(group) {
    this.#joining.forEach((call) => (call.isLeft ||= call.group === group));
    this.#movedTo.delete(group);
    if (this.#standing.remove(group, leftEarly())) {
      if (this.#leaving.size === 0) {
        this.#discarded.clear();
      }
      const leaving = { group };
      const done = () => void this.#leaving.delete(leaving);
      this.#leaving.add(leaving);
      this.#socket.request({ type: 'leave', bus: group }, { ok: done, fail: done });
    }
  }

  /**
   * Whether to hand a message over. Until a leave is answered, that takes a group which it reaches and is still joined.
   *
   * @param {string} bus to which it was sent
   */
  accepts(bus) {
    if (this.#leaving.size === 0 || this.#joined().some((group) => reaches(bus, this.#movedTo.get(group) ?? group))) {
      return true;
    }
    this.#discarded.add(bus);
    return false;
  }

  /** @param {Frame} frame news of the group that it names */
  onFrame(frame) {
    const { type, group } = frame;
    if (!this.#joined().includes(group)) {
      return;
    }
    if (type === 'gap') {
      this.#events.warn('gap', { group });
    } else if (type === 'moved') {
      this.#onMoved(group, frame.bus);
    } else if (type === 'error') {
      const error = new ShardwireError(frame);
      this.#movedTo.delete(group);
      this.#standing.remove(group, error);
      this.#events.warn('ended', { group, error });
    }
  }

  /** The next socket joins each group by its path again. */
  onClose() {
    this.#movedTo.clear();
    this.#discarded.clear();
  }

  /**
   * @param {string} group
   * @param {string} path that its bus has now
   */
  #onMoved(group, path) {
    // It was left and joined again, and this is still news of the bus that was left.
    if ([...this.#leaving].some((leaving) => leaving.group === group)) {
      return;
    }
    this.#movedTo.set(group, path);
    // Two groups share one copy of a message, which may have come through the left one just before this news.
    if ([...this.#discarded].some((bus) => reaches(bus, path))) {
      this.#events.warn('gap', { group });
    }
  }

  /** @param {string} group */
  #hold(group) {
    return this.#standing.add(
      group,
      { type: 'join', bus: group },
      {
        // Nothing keeps a group's messages for a member that is away.
        restored: () => this.#events.warn('gap', { group }),
        lost: (error) => this.#events.warn('ended', { group, error }),
      },
    );
  }

  #joined() {
    return this.#standing.keys().filter((key) => key.startsWith('/'));
  }
}

/**
 * Whether a message to a bus reaches the members at a path.
 *
 * @param {string} bus
 * @param {string} path
 */
function reaches(bus, path) {
  return path === bus || path.startsWith(`${bus}/`);
}

function leftEarly() {
  return cancelled('The group was left before it was joined.');
}

/**
 * A path as the gateway writes it: a slash at its start, and none at its end.
 *
 * @param {string} bus
 */
export function groupName(bus) {
  return `/${normalName('bus', bus).replace(/^\/|\/$/g, '')}`;
}
