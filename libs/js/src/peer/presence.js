/** @import { Events } from '../events.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { PeerEvents } from './peer.js' */
/** @import { StandingRequests } from './standing.js' */

/** @typedef {'member' | 'listener'} Role */
/** @typedef {{id: string, role: Role, online: boolean}} Member */

/** Who is online, among the watched peers and in groups. A new socket is told everything, and this passes on the changes. */
export class Presence {
  #standing;
  #events;
  /** @type {Map<string, boolean>} whether each watched peer is online */
  #watched = new Map();
  /** @type {Map<string, Map<string, Member>>} by group and id */
  #members = new Map();

  /**
   * @param {StandingRequests} standing
   * @param {Events<PeerEvents>} events
   */
  constructor(standing, events) {
    this.#standing = standing;
    this.#events = events;
  }

  /** @param {string[]} peers */
  watch(peers) {
    const wanted = new Set(peers);
    return this.#standing.add(
      'watch',
      { type: 'watch', peers },
      {
        held: () => this.#watched.forEach((_, peer) => wanted.has(peer) || this.#watched.delete(peer)),
        lost: (error) => {
          this.#watched.clear();
          this.#events.warn('error', error);
        },
      },
    );
  }

  /**
   * @param {string} group
   * @returns {Member[]}
   */
  members(group) {
    const members = Array.from(this.#members.get(group)?.values() ?? [], (member) => ({ ...member }));
    return members.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** @param {string} group */
  forget(group) {
    this.#members.delete(group);
  }

  /** @param {Frame} frame */
  onWatched({ peer, online }) {
    if (this.#watched.get(peer) !== online) {
      this.#watched.set(peer, online);
      this.#events.emit('presence', { peer, online });
    }
  }

  /**
   * @param {string} group
   * @param {Member[]} members all of them
   */
  onMembers(group, members) {
    const before = this.#members.get(group);
    const now = new Map(members.map((member) => [member.id, member]));
    this.#members.set(group, now);
    const ids = before ? [...new Set([...before.keys(), ...now.keys()])] : [];
    const changed = ids.filter((id) => !isSame(before?.get(id), now.get(id)));
    if (!before || changed.length > 0) {
      this.#report(group, changed);
    }
  }

  /**
   * @param {string} group
   * @param {Frame} frame
   */
  onMember(group, { peer: id, online, role }) {
    const members = this.#members.get(group);
    const member = role && { id, role, online };
    if (!members || isSame(members.get(id), member)) {
      return;
    }
    if (member) {
      members.set(id, member);
    } else {
      members.delete(id);
    }
    this.#report(group, [id]);
  }

  /**
   * @param {string} group which any listener may leave
   * @param {string[]} changed
   */
  #report(group, changed) {
    for (const peer of changed) {
      if (this.#members.has(group)) {
        const { online = false, role } = this.#members.get(group)?.get(peer) ?? {};
        this.#events.emit('presence', { peer, online, group, ...(role && { role }) });
      }
    }
    if (this.#members.has(group)) {
      this.#events.emit('members', { group, members: this.members(group) });
    }
  }
}

/**
 * @param {Member | undefined} a
 * @param {Member | undefined} b
 */
function isSame(a, b) {
  return a?.role === b?.role && a?.online === b?.online;
}
