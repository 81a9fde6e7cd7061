import { ShardwireError, cancelled } from '../errors.js';
import { History } from './history.js';
import { groupName, reaches } from './paths.js';

/** @import { Events } from '../events.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { Incoming } from './handlers.js' */
/** @import { PeerEvents } from './peer.js' */
/** @import { Presence, Role } from './presence.js' */
/** @import { StandingRequests } from './standing.js' */

/**
 * @typedef {object} JoinOptions
 * @property {number} [last] how many messages of the group's history to get first
 * @property {boolean} [presence] whether to follow the group's members
 */

/** The groups that a peer has joined or been put in, on this socket and every later one. */
export class Groups {
  #socket;
  #standing;
  #presence;
  #events;
  #history = new History();
  /** @type {Map<string, Role>} in the groups that a server has put it in */
  #roles = new Map();
  /** @type {Set<string>} those of them that the gateway has not named since the last socket closed */
  #unconfirmed = new Set();
  /** @type {Set<string>} the groups whose gap from between two sockets has been reported */
  #resumed = new Set();
  /** @type {Set<{group: string, isLeft: boolean}>} the calls to `join` that have yet to end */
  #joining = new Set();
  /** @type {Set<{group: string}>} those that the gateway may not know to be left, so their messages still come */
  #leaving = new Set();
  /** @type {Map<string, string>} for each group whose bus has moved, the path that the bus has now */
  #movedTo = new Map();
  /** @type {Set<string>} the buses whose messages were discarded during the latest leaves */
  #discarded = new Set();
  /** Whether this socket's `ready` said that the peer has roles. */
  hasAnyRole = false;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'request' | 'retries'>} socket
   * @param {StandingRequests} standing
   * @param {Presence} presence
   * @param {Events<PeerEvents>} events
   */
  constructor(socket, standing, presence, events) {
    this.#socket = socket;
    this.#standing = standing;
    this.#presence = presence;
    this.#events = events;
  }

  /**
   * @param {string} bus
   * @param {JoinOptions} options
   */
  async join(bus, options) {
    const call = { group: groupName(bus), isLeft: false };
    this.#joining.add(call);
    try {
      await this.#socket.retries.run(call, () =>
        call.isLeft ? Promise.reject(leftEarly()) : this.#hold(call.group, options),
      );
    } finally {
      this.#joining.delete(call);
    }
  }

  /** Announces the first joins, so that a role's live messages do not pass its history. */
  query() {
    const joins = this.#standing
      .frames()
      .filter(({ type, bus, last }) => type === 'join' && (last || !this.#roles.has(bus)));
    return joins.some(({ last }) => last) ? String(joins.length) : undefined;
  }

  /** @param {string} bus the path by which the group was joined, or the one that its messages have had since a move */
  leave(bus) {
    const path = groupName(bus);
    const joined = this.#joined();
    const movedHere = joined.includes(path) ? [] : joined.filter((group) => this.#movedTo.get(group) === path);
    const groups = [path, ...movedHere];
    if (groups.some((group) => this.#roles.has(group))) {
      const detail = `A server has put this peer in ${path}, and only a server can take it out.`;
      throw new ShardwireError({ code: 'forbidden', detail, status: 403 });
    }
    groups.forEach((group) => this.#leave(group));
  }

  /** @param {string} group */
  #leave(group) {
    this.#joining.forEach((call) => (call.isLeft ||= call.group === group));
    if (this.#forget(group, leftEarly())) {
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
    if (this.#leaving.size === 0 || this.isReachedBy(bus)) {
      return true;
    }
    this.#discarded.add(bus);
    return false;
  }

  /** @param {string} target of a message, however it is spelled */
  hasMemberRoleAt(target) {
    const path = String(target).startsWith('/') && groupName(target);
    return [...this.#roles].some(([group, role]) => role === 'member' && this.#pathOf(group) === path);
  }

  /** @param {string} bus to which a message was sent */
  isReachedBy(bus) {
    return this.#joined().some((group) => reaches(bus, this.#pathOf(group)));
  }

  /**
   * Notes a message, and says whether it is one that came both live and as history, or in two histories.
   *
   * @param {Incoming} message
   */
  isRepeat(message) {
    const group = this.#joined().find((joined) => this.#pathOf(joined) === message.group);
    // One that crosses a leave belongs to the earlier stay, and must not go missing from the next one's history.
    return group !== undefined && !this.#isLeaving(group) && this.#history.isRepeat(group, message);
  }

  /** @param {Frame} frame news of the group that it names */
  onFrame(frame) {
    const { type, group } = frame;
    if (type === 'joined') {
      this.#onRole(group, frame.role);
    } else if (!this.#joined().includes(group)) {
      return;
    } else if (type === 'gap') {
      this.#events.warn('gap', { group });
    } else if (type === 'moved') {
      this.#onMoved(group, frame.bus);
    } else if (type === 'left') {
      this.#onLeft(group);
    } else if (type === 'members') {
      this.#presence.onMembers(group, frame.members);
    } else if (type === 'presence') {
      this.#presence.onMember(group, frame);
    } else if (type === 'error') {
      this.#onEnded(group, new ShardwireError(frame));
    }
  }

  /** The gateway has named every group that the peer has a role in, so it has lost the others while it was away. */
  onRolesEnd() {
    this.#unconfirmed.forEach((group) => this.#onLeft(group));
  }

  /** The next socket joins each group by its path again. */
  onClose() {
    this.#movedTo.clear();
    this.#discarded.clear();
    this.#resumed.clear();
    this.#unconfirmed = new Set(this.#roles.keys());
  }

  /**
   * @param {string} group
   * @param {Role} role
   */
  #onRole(group, role) {
    const isChange = this.#roles.get(group) !== role;
    this.#roles.set(group, role);
    if (this.#unconfirmed.delete(group)) {
      this.#standing.resume(group);
      this.#onResumed(group);
    }
    if (isChange) {
      this.#events.emit('joined', { group, role });
    }
  }

  /** @param {string} group */
  #onLeft(group) {
    // A join or its repeat may be on its way, and would undo what the server did.
    this.#leave(group);
    this.#events.emit('left', { group });
  }

  /**
   * @param {string} group
   * @param {ShardwireError} error
   */
  #onEnded(group, error) {
    this.#forget(group, error);
    this.#events.warn('ended', { group, error });
  }

  /**
   * @param {string} group
   * @param {ShardwireError} error
   */
  #onJoinLost(group, error) {
    if (this.#unconfirmed.has(group) && ['forbidden', 'not-found'].includes(error.code)) {
      // It has lost its role there, which `left` is about to tell.
      return;
    }
    if (this.#roles.has(group)) {
      // Its role keeps it in the group, so it has lost only the history and the presence.
      this.#presence.forget(group);
      this.#events.warn('error', error);
    } else {
      this.#onEnded(group, error);
    }
  }

  /**
   * Nothing keeps a group's messages for a member that is away.
   *
   * @param {string} group
   */
  #onResumed(group) {
    if (!this.#resumed.has(group)) {
      this.#resumed.add(group);
      this.#events.warn('gap', { group });
    }
  }

  /**
   * @param {string} group
   * @param {ShardwireError} why for a join that still waits
   * @returns {boolean} whether it had asked to join
   */
  #forget(group, why) {
    [this.#roles, this.#unconfirmed, this.#resumed, this.#movedTo].forEach((known) => known.delete(group));
    this.#history.forget(group);
    this.#presence.forget(group);
    return this.#standing.remove(group, why);
  }

  /**
   * @param {string} group
   * @param {string} path that its bus has now
   */
  #onMoved(group, path) {
    // It was left and joined again, and this is still news of the bus that was left.
    if (this.#isLeaving(group)) {
      return;
    }
    this.#movedTo.set(group, path);
    // Two groups share one copy of a message, which may have come through the left one just before this news.
    if ([...this.#discarded].some((bus) => reaches(bus, path))) {
      this.#events.warn('gap', { group });
    }
    this.#events.emit('moved', { group, bus: path });
  }

  /**
   * @param {string} group
   * @param {JoinOptions} options
   */
  #hold(group, { last, presence }) {
    return this.#standing.add(
      group,
      { type: 'join', bus: group, last, presence },
      {
        // A server may have taken it out meanwhile, and its claim would let it back in. A history cannot wait, though.
        mustWait: () => this.#unconfirmed.has(group) && !(last && this.hasAnyRole),
        held: () => presence || this.#presence.forget(group),
        restored: () => this.#unconfirmed.has(group) || this.#onResumed(group),
        lost: (error) => this.#onJoinLost(group, error),
      },
    );
  }

  /** @param {string} group */
  #pathOf(group) {
    return this.#movedTo.get(group) ?? group;
  }

  /** @param {string} group */
  #isLeaving(group) {
    return [...this.#leaving].some((leaving) => leaving.group === group);
  }

  #joined() {
    return [...this.#standing.keys().filter((key) => key.startsWith('/')), ...this.#roles.keys()];
  }
}

function leftEarly() {
  return cancelled('The group was left before it was joined.');
}
