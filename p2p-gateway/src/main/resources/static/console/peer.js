import { call, find, isRefusal, url } from './api.js';
import { lift } from './bans.js';
import { confirmed } from './dialogs.js';
import { badge, byId, h, show } from './dom.js';
import { describe } from './errors.js';
import { count, time } from './format.js';
import { actionButton, field } from './forms.js';
import { findPeer, setThrottle } from './hosting.js';
import { hideInbox, showInbox } from './inbox.js';
import { refresh } from './live.js';
import { connectAs, connectedAs, disconnect } from './receiver.js';

/** @import { PeerView } from './hosting.js' */
/** @import { Ban } from './js/src/index.js' */

let selected = '';

export function selectedPeer() {
  return selected;
}

/** @param {string} id empty for none */
export function selectPeer(id) {
  if (id !== selected) {
    selected = id;
    byId('peer-card').hidden = !id;
    show(byId('peer-title'), id);
    show(byId('peer-facts'));
    hideInbox();
    field('ban', 'peer').value = id;
  }
}

/** @param {string} id */
export async function goToPeer(id) {
  selectPeer(id);
  await refresh();
  byId('peer-card').scrollIntoView({ block: 'nearest' });
}

/** @param {boolean} isAsked */
export async function refreshPeer(isAsked) {
  const id = selected;
  /** @type {PeerView | undefined} */
  let peer;
  /** @type {Ban | undefined} */
  let ban;
  let whyNot = 'It is neither hosted nor connected.';
  try {
    [peer, ban] = id ? await Promise.all([findPeer(id), find(['bans', id])]) : [];
  } catch (error) {
    if (!isRefusal(error)) {
      throw error;
    }
    whyNot = describe(error);
  }
  if (!id || id !== selected) {
    return;
  }
  show(
    byId('peer-facts'),
    peer ? factsOf(peer) : h('small', {}, whyNot),
    ban && banOf(ban),
    peer && h('div', { className: 'actions' }, actionsOn(peer)),
  );
  await (peer?.inbox ? showInbox(peer.id, peer.inbox, isAsked) : hideInbox());
}

/** @param {PeerView} peer */
export function badgesOf({ hosted, connected, socket, throttle }) {
  return [
    hosted && badge(throttle === 'wow' ? 'hosted · wow' : 'hosted', 'accent'),
    connected && badge(`${socket} socket`, 'good'),
  ];
}

/** @param {PeerView} peer */
function factsOf(peer) {
  const { gateway, ignore = [] } = peer;
  return h(
    'div',
    { className: 'tags' },
    badgesOf(peer),
    gateway ? badge(`gateway ${gateway}`) : badge('not connected'),
    ignore.length > 0 && badge(`ignores ${count(ignore.length, 'peer')}`),
  );
}

/** @param {Ban} ban */
function banOf({ id, reason, until }) {
  const terms = h('small', {}, until ? ['until ', time(until)] : 'for good', reason && `: ${reason}`);
  const button = actionButton('Lift the ban', () => lift(id));
  return h('div', { key: 'ban', className: 'actions' }, badge('banned', 'bad'), terms, button);
}

/** @param {PeerView} peer */
function actionsOn({ id, hosted, throttle }) {
  const quiet = { className: 'quiet' };
  const other = throttle === 'wow' ? 'default' : 'wow';
  return [
    connectedAs() === id
      ? actionButton('Disconnect', disconnect, quiet)
      : actionButton('Connect this page as it', () => connectAs(id), quiet),
    actionButton('Kick or ban', () => goToBanForm(id), quiet),
    hosted && actionButton(`Use the throttle ${other}`, () => setThrottle(id, other), quiet),
    hosted && actionButton('Remove', () => remove(id), quiet),
  ];
}

/** @param {string} id */
function goToBanForm(id) {
  field('ban', 'peer').value = id;
  field('ban', 'reason').focus();
}

/** @param {string} id */
async function remove(id) {
  if (await confirmed(`Remove ${id}?`, 'Its inbox and its settings are lost for good.', 'Remove')) {
    await call('DELETE', url(['peers', id]));
    selectPeer('');
    return `Removed ${id}.`;
  }
}
