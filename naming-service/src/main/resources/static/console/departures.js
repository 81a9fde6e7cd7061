import { get } from './api.js';
import { badge, byId, h } from './dom.js';
import { number, time } from './format.js';
import { MAX_LIMIT, PagedList } from './lists.js';
import { isSearching, matching, onSearch, terms } from './search.js';

/** @typedef {{service: string, id: string, reason: keyof typeof TONES, at: string}} Tombstone */

const TONES = /** @type {const} */ ({ unregistered: 'plain', disconnected: 'warn', expired: 'bad' });

/** Each login of a player makes a revision, after which polls would fetch them all again. */
const MAX_POLLED = 1_000;

/** The registry's epoch and revision, without a change of which nothing departs. */
let version = '';
/** @type {{request: string, tombstones: Tombstone[]} | undefined} */
let lastRead;

const departures = new PagedList(byId('departures'), {
  empty: () =>
    isSearching()
      ? 'No departure has that in its service, id or reason, which is all that is kept of it.'
      : 'Nothing has left. An instance that does is listed here, with the reason.',
  async load(limit) {
    const tombstones = await newest(isSearching() ? MAX_LIMIT : Math.min(limit + 1, MAX_LIMIT));
    const pairs = terms().filter((term) => term.includes('='));
    const others = terms().filter((term) => !pairs.includes(term));
    const found = matching(tombstones, ({ service, id, reason }) => [service, id, reason], others);
    const notes = [
      pairs.length > 0 && `A departure keeps no metadata, so these are not narrowed by ${pairs.join(' ')}.`,
      tombstones.length === MAX_LIMIT && `The service lists only the newest ${number(MAX_LIMIT)}.`,
    ];
    return {
      items: found.slice(0, limit),
      more: found.length > limit,
      isCostly: tombstones.length > MAX_POLLED,
      note: notes.filter(Boolean).join(' '),
    };
  },
  row: ({ service, id, reason, at }) =>
    h(
      'li',
      { key: `${service}\n${id}` },
      h('div', { className: 'grow' }, h('b', {}, id), h('small', { className: 'clip', title: service }, service)),
      badge(reason, TONES[reason]),
      time(at),
    ),
});

onSearch(() => departures.update());

/**
 * @param {string} registryVersion
 * @param {boolean} isAsked
 */
export function refreshDepartures(registryVersion, isAsked) {
  version = registryVersion;
  return departures.refresh(isAsked);
}

/** @param {number} limit */
async function newest(limit) {
  const request = `${version} ${limit}`;
  const read = lastRead?.request === request ? lastRead : { request, ...(await get(['tombstones'], { limit })) };
  lastRead = read;
  return /** @type {Tombstone[]} */ (read.tombstones);
}
