import { call, url } from './api.js';
import { confirmed } from './dialogs.js';
import { badge, byId, h } from './dom.js';
import { time } from './format.js';
import { actionButton } from './forms.js';
import { PagedList, firstFrom } from './lists.js';
import { requireBus } from './selection.js';

/** @typedef {{pattern: string, serves: boolean, client?: string, subject?: string, clientId?: string}} Subscriber */
/** @typedef {{clientId: string, subject?: string, connected: boolean, persistent: boolean, expiresAt?: string}} Session */

export const subscribers = new PagedList(byId('subscribers'), {
  empty: 'Nobody subscribes or serves here.',
  async load(limit) {
    const page = await firstFrom(['subscribers'], { bus: requireBus().id }, limit);
    const note = `Subscriptions are those of the router at ${page.answer.router} only. Responders are those of all routers.`;
    return { ...page, note };
  },
  row: (/** @type {Subscriber} */ subscriber) =>
    h(
      'li',
      {},
      h('div', { className: 'grow' }, h('code', {}, subscriber.pattern), ' ', h('small', {}, whoIs(subscriber))),
      subscriber.serves ? badge('serves', 'accent') : badge('subscribes'),
    ),
});

export const sessions = new PagedList(byId('sessions'), {
  empty: 'No MQTT client has a session here.',
  load: (limit) => firstFrom(['mqtt', 'sessions'], { bus: requireBus().id }, limit),
  row: (/** @type {Session} */ { clientId, subject, connected, persistent, expiresAt }) =>
    h(
      'li',
      { key: `${clientId}\n${subject}` },
      h(
        'div',
        { className: 'grow' },
        h('b', {}, clientId),
        h(
          'small',
          {},
          subject && ` ${subject}`,
          persistent && ' · persistent',
          expiresAt && [' until ', time(expiresAt)],
        ),
      ),
      connected ? badge('connected', 'good') : badge('away', 'warn'),
      actionButton('End', () => end(requireBus().id, clientId), { className: 'link bad' }),
    ),
});

/** @param {Subscriber} subscriber */
function whoIs({ client, subject, clientId }) {
  const kind = client === 'mqtt' ? `MQTT client ${clientId}` : (client ?? 'on another router');
  return subject ? `${kind} · ${subject}` : kind;
}

/**
 * @param {string} bus
 * @param {string} clientId
 */
async function end(bus, clientId) {
  const consequence =
    'Each client with this id here is disconnected, its will is published, and what waited for it is dropped.';
  if (await confirmed(`End the session of ${clientId}?`, consequence, 'End')) {
    await call('DELETE', url(['mqtt', 'sessions'], { bus, clientId }));
    return `Ended the session of ${clientId}.`;
  }
}
