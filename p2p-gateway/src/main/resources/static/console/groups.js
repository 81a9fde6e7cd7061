import { call, get, url } from './api.js';
import { confirmed } from './dialogs.js';
import { badge, byId, h, show } from './dom.js';
import { count } from './format.js';
import { actionButton, field, onSubmit } from './forms.js';
import { PagedList, firstOf, isLarge } from './lists.js';

/** @import { Member } from './js/src/index.js' */

/** The path of the group that is shown. The bus router's console links to one. */
let group = '';

const members = new PagedList(byId('members'), {
  empty: 'This group has no members.',
  async load(limit) {
    const bus = group;
    const all = /** @type {Member[]} */ ((await get(['groups', bus, 'members'])).members);
    if (bus === group) {
      showForms(true);
    }
    const inGroup = all.map((member) => ({ ...member, bus }));
    return { ...firstOf(inGroup, limit), isCostly: isLarge(all) };
  },
  row: ({ bus, id, role, online }) =>
    h(
      'li',
      { key: id },
      h('b', { className: 'grow' }, id),
      badge(role, 'accent'),
      online ? badge('online', 'good') : badge('offline'),
      actionButton('Remove', () => remove(bus, id), { className: 'link bad' }),
    ),
});

const linked = new URLSearchParams(location.hash.slice(1)).get('group');
if (linked) {
  field('group', 'bus').value = linked;
  open(linked);
  byId('group-card').scrollIntoView();
}

onSubmit('group', ({ bus }) => open(bus));

onSubmit('member', async ({ peer, role }) => {
  const { id } = await call('PUT', url(['groups', group, 'members', peer]), { role });
  return `${id} is a ${role} of ${group}.`;
});

onSubmit('history', async (values) => {
  const { history } = await call('PUT', url(['groups', group]), { history: Number(values.history) });
  return history > 0 ? `${group} keeps its last ${count(history, 'message')}.` : `${group} keeps no history.`;
});

/** @param {boolean} isAsked */
export async function refreshGroup(isAsked) {
  if (group) {
    await members.refresh(isAsked);
  }
}

/** @param {boolean} exists whether the group is known to */
function showForms(exists) {
  ['member', 'history'].forEach((id) => (byId(id).hidden = !exists));
}

/** @param {string} path */
function open(path) {
  group = path.startsWith('/') ? path : `/${path}`;
  members.clear();
  showForms(false);
  show(byId('group-title'), 'Members of ', h('bdi', {}, group));
  byId('group-part').hidden = false;
}

/**
 * @param {string} bus
 * @param {string} id
 */
async function remove(bus, id) {
  if (await confirmed(`Remove ${id} from ${bus}?`, 'It can join again only if its token lets it.', 'Remove')) {
    await call('DELETE', url(['groups', bus, 'members', id]));
    return `Removed ${id} from ${bus}.`;
  }
}
