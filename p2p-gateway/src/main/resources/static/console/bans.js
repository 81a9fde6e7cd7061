import { call, get, url } from './api.js';
import { confirmed } from './dialogs.js';
import { byId, h } from './dom.js';
import { time } from './format.js';
import { actionButton, field, onSubmit, optionalNumber } from './forms.js';
import { MAX_LIMIT, PagedList, gather, isLarge } from './lists.js';
import { throttled } from './live.js';
import { span } from './numbers.js';

/** @import { Ban } from './js/src/index.js' */

const search = /** @type {HTMLInputElement} */ (byId('find-ban'));

export const bans = new PagedList(byId('bans'), {
  empty: () => (search.value.trim() ? 'No banned peer has that in its id.' : 'Nobody is banned.'),
  async load(limit) {
    const part = search.value.trim().normalize().toUpperCase();
    let wasLarge = false;
    const page = await gather(limit, async (after, rest) => {
      /** @type {{bans: Ban[], next?: string}} */
      const answer = await get(['bans'], { after, limit: part ? MAX_LIMIT : rest });
      wasLarge ||= isLarge(answer);
      return { items: answer.bans.filter(({ id }) => id.toUpperCase().includes(part)), next: answer.next };
    });
    return { ...page, isCostly: page.isCostly || wasLarge };
  },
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

search.addEventListener('input', throttled(bans.update));

onSubmit('ban', async ({ peer, reason, seconds }, button) => {
  const isBan = button === 'ban' || (button === 'enter' && seconds !== '');
  const result = await (isBan ? ban(peer, reason, optionalNumber(seconds)) : kick(peer, reason));
  if (result) {
    // The next player must not be told this one's reason.
    ['reason', 'seconds'].forEach((name) => (field('ban', name).value = ''));
  }
  return result;
});

/** @param {string} reason */
function told(reason) {
  return reason ? `It is told “${reason}”.` : 'It is told no reason.';
}

/**
 * @param {string} id
 * @param {string} reason
 */
async function kick(id, reason) {
  if (await confirmed(`Kick ${id}?`, `Its socket is closed, and it may connect again. ${told(reason)}`, 'Kick')) {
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
  const length = seconds === undefined ? 'for good' : `for ${span(seconds)}`;
  const consequence = `Its socket is closed, and it cannot connect or send meanwhile. ${told(reason)}`;
  if (await confirmed(`Ban ${id} ${length}?`, consequence, 'Ban')) {
    await call('PUT', url(['bans', id]), { reason, seconds });
    return `Banned ${id} ${length}.`;
  }
}

/** @param {string} id */
export async function lift(id) {
  await call('DELETE', url(['bans', id]));
  return `Lifted the ban of ${id}.`;
}
