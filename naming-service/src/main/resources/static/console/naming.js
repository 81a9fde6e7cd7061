import { call, serviceUrl, token } from './api.js';
import { badge, byId, h, show } from './dom.js';
import { clockTime, count, number } from './format.js';
import { NamingClient } from './js/src/index.js';
import { keepFresh, onSubmit, startPage } from './page.js';

/** @import { Entry } from './js/src/index.js' */

const MAX_SERVICES = 50;
const MAX_INSTANCES = 25;
const REDRAW_MS = 100;
const EXAMPLE = { path: 'v1/services/zone/instances/zone-1', body: '{"addresses": ["10.0.0.7:7000"]}' };
const OWN_SERVICES = ['bus-router', 'p2p-gateway'];
const REASON_TONES = /** @type {const} */ ({ unregistered: 'plain', disconnected: 'warn', expired: 'bad' });

const filter = /** @type {HTMLInputElement} */ (byId('filter'));

/** @type {NamingClient | undefined} made once the service has let this page in */
let naming;
let redrawDue = false;

startPage('Naming service', 'naming:read');
keepFresh(refresh, 1_000);
filter.addEventListener('input', redrawSoon);
show(
  byId('example'),
  `curl -X PUT ${serviceUrl}${EXAMPLE.path} \\\n`,
  token() && '  -H "Authorization: Bearer $TOKEN" \\\n',
  `  -H 'Content-Type: application/json' -d '${EXAMPLE.body}'`,
);
onSubmit('empty', async () => void (await call('PUT', EXAMPLE.path, EXAMPLE.body)));

async function refresh() {
  const [status, { tombstones }] = await Promise.all([call('GET', 'v1/status'), call('GET', 'v1/tombstones?limit=50')]);
  show(byId('epoch'), status.epoch);
  show(byId('revision'), number(status.revision));
  show(byId('replicas'), status.replicas);
  show(byId('tombstones'), tombstones.map(tombstoneRow));
  if (!naming) {
    naming = watchRegistry();
  } else if (status.stale) {
    return 'This replica is cut off from Redis, so later changes may exist.';
  } else if (!naming.isCurrent) {
    return 'The socket to the registry is down, so the instances are the last ones known.';
  }
}

function watchRegistry() {
  const client = new NamingClient({ url: serviceUrl, token: token() });
  client.on('sync', redrawSoon);
  client.on('changes', redrawSoon);
  return client;
}

/** A busy registry changes far more often than anybody can read. */
function redrawSoon() {
  if (!redrawDue) {
    redrawDue = true;
    setTimeout(() => {
      redrawDue = false;
      if (naming?.cursor) {
        drawRegistry(naming);
      }
    }, REDRAW_MS);
  }
}

/** @param {NamingClient} view */
function drawRegistry(view) {
  const all = view.services().map((service) => view.instances(service));
  const wanted = filter.value.trim().normalize().toLowerCase();
  const matching = all
    .map((instances) => instances.filter((entry) => !wanted || searchText(entry).includes(wanted)))
    .filter((instances) => instances.length > 0);
  show(byId('service-count'), number(all.length));
  show(byId('instance-count'), number(all.flat().length));
  byId('empty').hidden = view.services().some((service) => !OWN_SERVICES.includes(service));
  show(
    byId('services'),
    matching.slice(0, MAX_SERVICES).map((instances) => serviceSection(view, instances)),
    overflowNote(matching.length - MAX_SERVICES, 'more service'),
    all.length > 0 && matching.length === 0 && h('p', { className: 'padded muted' }, 'No instance matches the filter.'),
  );
}

/** @param {Entry} entry */
function searchText({ service, id, addresses, metadata, status }) {
  return [service, id, status, ...addresses, ...tags(metadata)].join('\n').toLowerCase();
}

/** @param {Record<string, string>} metadata */
function tags(metadata) {
  return Object.entries(metadata)
    .map(([key, value]) => `${key}=${value}`)
    .sort();
}

/**
 * @param {NamingClient} view
 * @param {Entry[]} instances of one service
 */
function serviceSection(view, instances) {
  return h(
    'section',
    { className: 'service' },
    h('h3', {}, h('bdi', {}, instances[0].service), ' ', h('small', {}, count(instances.length, 'instance'))),
    instances.slice(0, MAX_INSTANCES).map((entry) => instanceRow(entry, view.isUnconfirmed(entry.service, entry.id))),
    overflowNote(instances.length - MAX_INSTANCES, 'more instance'),
  );
}

/**
 * @param {Entry} entry
 * @param {boolean} unconfirmed
 */
function instanceRow({ id, addresses, metadata, status, statusOverride, ttlSeconds }, unconfirmed) {
  return h(
    'div',
    { className: 'instance' },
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
    unconfirmed ? badge('unconfirmed', 'warn') : badge(status, status === 'up' ? 'good' : 'warn'),
  );
}

/** @param {{service: string, id: string, reason: keyof typeof REASON_TONES, at: string}} tombstone */
function tombstoneRow({ service, id, reason, at }) {
  return h(
    'li',
    {},
    h('div', { className: 'grow' }, h('b', {}, id), h('small', { className: 'clip', title: service }, service)),
    badge(reason, REASON_TONES[reason]),
    h('time', { dateTime: at }, clockTime(at)),
  );
}

/**
 * @param {number} hidden
 * @param {string} noun
 */
function overflowNote(hidden, noun) {
  return hidden > 0 && h('p', { className: 'padded ruled muted' }, `${count(hidden, noun)}. Filter to find one.`);
}
