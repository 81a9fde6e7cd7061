import { normalName } from '../ids.js';

/**
 * A path as the gateway writes it: a slash at its start, and none at its end.
 *
 * @param {string} bus
 */
export function groupName(bus) {
  return `/${normalName('bus', bus).replace(/^\/|\/$/g, '')}`;
}

/**
 * Whether a message to a bus reaches the members at a path.
 *
 * @param {string} bus
 * @param {string} path
 */
export function reaches(bus, path) {
  return path === bus || path.startsWith(`${bus}/`);
}
