import { get } from './api.js';
import { badge, byId, h } from './dom.js';
import { number, time } from './format.js';
import { MAX_LIMIT, PagedList } from './lists.js';
import { isSearching, matching, onSearch } from './search.js';

/** @typedef {{service: string, id: string, reason: keyof typeof TONES, at: string}} Tombstone */

const TONES = /** @type {const} */ ({ unregistered: 'plain', disconnected: 'warn', expired: 'bad' });

/** The registry's epoch and revision, without a change of which nothing departs. */
let version = '';
/** @type {{request: string, tombstones: Tombstone[]} | undefined} */
let lastRead;

const departures = new PagedList(byId('departures'), {
  empty: () =>
    isSearching()
      ? 'No departure matches.'
      : 'Nothing has left. An instance that does is listed here, with the reason.',
  async load(limit) {
    const tombstones = await newest(isSearching() ? MAX_LIMIT : Math.min(limit + 1, MAX_LIMIT));
    const found = matching(tombstones, ({ service, id, reason }) => [service, id, reason]);
    return {
      items: found.slice(0, limit),
      more: found.length > limit,
      note: tombstones.length === MAX_LIMIT ? `The service lists only the newest ${number(MAX_LIMIT)}.` : '',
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

/** @param {string} registryVersion */
export function refreshDepartures(registryVersion) {
  version = registryVersion;
  return departures.refresh();
}

/** @param {number} limit */
async function newest(limit) {
  const request = `${version} ${limit}`;
  const read = lastRead?.request === request ? lastRead : { request, ...(await get(['tombstones'], { limit })) };
  lastRead = read;
  return /** @type {Tombstone[]} */ (read.tombstones);
}
