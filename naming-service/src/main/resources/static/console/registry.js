import { serviceUrl, token } from './api.js';
import { badge, byId, h, show } from './dom.js';
import { count, number } from './format.js';
import { actionButton } from './forms.js';
import { NamingClient } from './js/src/index.js';
import { PagedList, Paging, firstOf } from './lists.js';
import { throttled } from './live.js';
import { remove, setDrained } from './registering.js';
import { isSearching, matching, onSearch } from './search.js';

/** @import { Entry } from './js/src/index.js' */

const OWN_SERVICES = ['bus-router', 'p2p-gateway'];
const FIRST_INSTANCES = 25;

/** @type {NamingClient | undefined} */
let naming;
/** @type {Set<string>} */
const folded = new Set();
/** @type {Map<string, Paging>} by service */
const pagings = new Map();

const services = new PagedList(byId('services'), {
  empty: () => (isSearching() ? 'No instance matches.' : ''),
  load(limit) {
    const names = naming?.services() ?? [];
    const all = names.map((service) => naming?.instances(service) ?? []);
    show(byId('service-count'), number(all.length));
    show(byId('instance-count'), number(all.reduce((sum, instances) => sum + instances.length, 0)));
    byId('empty').hidden = isSearching() || names.some((service) => !OWN_SERVICES.includes(service));
    const found = all.map((instances) => matching(instances, textsOf)).filter((instances) => instances.length > 0);
    return firstOf(found, limit);
  },
  row: serviceSection,
});

const draw = () => naming?.cursor && services.update();

onSearch(() => {
  // A match must not stay hidden in a service that was folded before the search.
  if (isSearching()) {
    folded.clear();
  }
  draw();
});
byId('fold-all').onclick = () => fold(naming?.services() ?? [], true);
byId('unfold-all').onclick = () => fold([...folded], false);

/** @returns {boolean} false if the page shows only the last known instances */
export function watchRegistry() {
  if (naming) {
    return naming.isCurrent;
  }
  const drawSoon = throttled(draw);
  naming = new NamingClient({ url: serviceUrl, token: token() });
  naming.on('sync', drawSoon);
  naming.on('changes', drawSoon);
  return true;
}

/**
 * @param {string[]} names
 * @param {boolean} isFolded
 */
function fold(names, isFolded) {
  names.forEach((name) => (isFolded ? folded.add(name) : folded.delete(name)));
  draw();
}

/** @param {Entry} entry */
function textsOf({ service, id, addresses, metadata, status }) {
  return [service, id, status, ...addresses, ...tags(metadata)];
}

/** @param {Record<string, string>} metadata */
function tags(metadata) {
  return Object.entries(metadata)
    .map(([key, value]) => `${key}=${value}`)
    .sort();
}

/** @param {Entry[]} instances of one service */
function serviceSection(instances) {
  const [{ service }] = instances;
  const isOpen = !folded.has(service);
  /** @type {Paging} kept only once the user has asked for more, since services come and go */
  const paging = pagings.get(service) ?? new Paging(FIRST_INSTANCES, () => showMore(service, paging));
  const page = firstOf(instances, paging.limit);
  const draining = instances.filter((entry) => entry.status === 'draining').length;
  const heading = h(
    'button',
    { className: 'name', ariaExpanded: String(isOpen), onclick: () => fold([service], isOpen) },
    h('bdi', {}, service),
    ' ',
    h('small', {}, count(instances.length, 'instance'), draining > 0 && `, ${number(draining)} draining`),
  );
  return h(
    'li',
    { key: service, className: 'service' },
    h('h3', {}, heading),
    isOpen && [...page.items.map(instanceRow), paging.footer(page)],
  );
}

/**
 * @param {string} service
 * @param {Paging} paging
 */
function showMore(service, paging) {
  pagings.set(service, paging);
  draw();
}

/** @param {Entry} entry */
function instanceRow(entry) {
  const { service, id, addresses, metadata, status, statusOverride, ttlSeconds } = entry;
  return h(
    'div',
    { key: id, className: 'instance' },
    h('b', {}, id),
    h(
      'div',
      { className: 'mono' },
      addresses.map((address) => h('div', {}, address)),
    ),
    h(
      'div',
      { className: 'tags' },
      tags(metadata).map((tag) => badge(tag, 'accent')),
      ttlSeconds > 0 && badge(`lease ${number(ttlSeconds)} s`),
      statusOverride && badge('drained by an operator'),
    ),
    naming?.isUnconfirmed(service, id)
      ? badge('unconfirmed', 'warn')
      : badge(status, status === 'up' ? 'good' : 'warn'),
    h(
      'span',
      { className: 'actions' },
      actionButton(statusOverride ? 'Undrain' : 'Drain', () => setDrained(entry, !statusOverride)),
      actionButton('Remove', () => remove(entry), { className: 'link bad' }),
    ),
  );
}
