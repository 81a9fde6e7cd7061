import { call, find, url } from './api.js';

/**
 * @typedef {object} PeerView
 * @property {string} id
 * @property {boolean} hosted
 * @property {boolean} connected
 * @property {string} [socket]
 * @property {string} [gateway]
 * @property {string} [throttle]
 * @property {string[]} [ignore] left out of lists, like `inbox`
 * @property {{messages: number, bytes: number}} [inbox]
 */

/**
 * @param {string} id
 * @returns {Promise<PeerView | undefined>} none if it is neither hosted nor connected
 */
export function findPeer(id) {
  return find(['peers', id]);
}

/**
 * Hosts a peer, and leaves one that is hosted already as it is.
 *
 * @param {string} id
 * @param {string} throttle
 * @returns {Promise<PeerView & {isNew?: true}>}
 */
export async function host(id, throttle) {
  const known = await findPeer(id);
  return known?.hosted ? known : { ...(await call('PUT', url(['peers', id]), { throttle })), isNew: true };
}

/**
 * @param {string} id
 * @param {string} throttle
 */
export async function setThrottle(id, throttle) {
  // The call replaces all of a peer's settings, and would host one that has been removed.
  const known = await findPeer(id);
  if (!known?.hosted) {
    throw new Error(`${id} is no longer hosted.`);
  }
  await call('PUT', url(['peers', id]), { throttle, ignore: known.ignore });
  return `${id} now has the throttle ${throttle}.`;
}
