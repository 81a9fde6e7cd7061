import { cancelled } from '../errors.js';
import { normalName } from '../ids.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Events } from '../events.js' */
/** @import { PeerEvents } from './peer.js' */
/** @import { StandingRequests } from './standing.js' */

/** The groups that a peer is in, on this socket and every later one. */
export class Groups {
  #socket;
  #standing;
  #events;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'tell'>} socket
   * @param {StandingRequests} standing
   * @param {Events<PeerEvents>} events
   */
  constructor(socket, standing, events) {
    this.#socket = socket;
    this.#standing = standing;
    this.#events = events;
  }

  /** @param {string} bus */
  join(bus) {
    const group = groupName(bus);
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

  /** @param {string} bus */
  leave(bus) {
    const group = groupName(bus);
    if (this.#standing.remove(group, cancelled('The group was left before it was joined.'))) {
      this.#socket.tell({ type: 'leave', bus: group });
    }
  }

  /**
   * @param {string} group
   * @param {ShardwireError} error
   */
  onEnded(group, error) {
    this.#standing.remove(group, error);
    this.#events.warn('ended', { group, error });
  }
}

/**
 * A path as the gateway writes it: a slash at its start, and none at its end.
 *
 * @param {string} bus
 */
export function groupName(bus) {
  return `/${normalName('bus', bus).replace(/^\/|\/$/g, '')}`;
}
