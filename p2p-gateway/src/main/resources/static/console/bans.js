import { call, get, url } from './api.js';
import { confirmed } from './dialogs.js';
import { byId, h } from './dom.js';
import { count, time } from './format.js';
import { actionButton, onSubmit, optionalNumber } from './forms.js';
import { PagedList, gather } from './lists.js';

/** @import { Ban } from './js/src/index.js' */

export const bans = new PagedList(byId('bans'), {
  empty: 'Nobody is banned.',
  load: (limit) =>
    gather(limit, async (after, rest) => {
      const answer = await get(['bans'], { after, limit: rest });
      return { items: /** @type {Ban[]} */ (answer.bans), next: answer.next };
    }),
  row: ({ id, reason, until }) =>
    h(
      'li',
      { key: id },
      h(
        'div',
        { className: 'grow' },
        h('div', {}, h('b', {}, id), ' ', h('small', {}, until ? ['until ', time(until)] : 'for good')),
        h('small', {}, reason),
      ),
      actionButton('Lift', () => lift(id)),
    ),
});

onSubmit('ban', ({ peer, reason, seconds }, button) =>
  button === 'kick' ? kick(peer, reason) : ban(peer, reason, optionalNumber(seconds)),
);

/**
 * @param {string} id
 * @param {string} reason
 */
async function kick(id, reason) {
  if (await confirmed(`Kick ${id}?`, 'Its socket is closed. It may connect again.', 'Kick')) {
    await call('POST', url(['peers', id, 'kick']), { reason });
    return `Kicked ${id}.`;
  }
}

/**
 * @param {string} id
 * @param {string} reason
 * @param {number | undefined} seconds
 */
async function ban(id, reason, seconds) {
  const span = seconds === undefined ? 'for good' : `for ${count(seconds, 'second')}`;
  if (await confirmed(`Ban ${id} ${span}?`, 'Its socket is closed, and it cannot connect or send meanwhile.', 'Ban')) {
    await call('PUT', url(['bans', id]), { reason, seconds });
    return `Banned ${id} ${span}.`;
  }
}

/** @param {string} id */
async function lift(id) {
  await call('DELETE', url(['bans', id]));
  return `Lifted the ban of ${id}.`;
}
