import { call, get, url } from './api.js';
import { confirmed } from './dialogs.js';
import { byId, show } from './dom.js';
import { count } from './format.js';
import { actionButton } from './forms.js';
import { findPeer } from './hosting.js';
import { PagedList, gather, isLarge } from './lists.js';
import { messageRow } from './messages.js';

/** @import { Incoming } from './js/src/index.js' */

let shown = { id: '', messages: 0 };

const list = new PagedList(byId('inbox'), {
  empty: 'The inbox is empty.',
  async load(limit) {
    const { id, messages } = shown;
    const { items } = await read(id, Math.min(limit, messages));
    return { items, total: messages, more: items.length === limit && messages > limit, isCostly: isLarge(items) };
  },
  row: (message) => incomingRow(message, String(message.cursor)),
});

/**
 * Reading removes nothing.
 *
 * @param {string} id
 * @param {{messages: number, bytes: number}} size
 * @param {boolean} isAsked
 */
export function showInbox(id, { messages, bytes }, isAsked) {
  shown = { id, messages };
  byId('inbox-part').hidden = false;
  show(byId('inbox-count'), `${count(messages, 'message')} · ${count(bytes, 'byte')}`);
  show(byId('inbox-actions'), messages > 0 && actionButton('Clear', () => clear(id), { className: 'link bad' }));
  return list.refresh(isAsked);
}

export function hideInbox() {
  byId('inbox-part').hidden = true;
  list.clear();
}

/**
 * @param {Incoming} message
 * @param {string} key
 * @param {string} [at]
 */
export function incomingRow({ id, sender, group, prefix, data, transient }, key, at) {
  const origin = `from ${sender}${group ? ` to ${group}` : ''}${transient ? ', transient' : ''}`;
  return messageRow({ key, name: prefix, origin, data, at, facts: { From: sender, Group: group, Id: id } });
}

/**
 * @param {string} id
 * @param {number} amount of its oldest messages
 */
async function read(id, amount) {
  if (amount === 0) {
    return { items: [] };
  }
  return gather(amount, async (after, limit) => {
    const { messages, cursor } = await get(['peers', id, 'inbox'], { after, limit });
    return { items: /** @type {Incoming[]} */ (messages), next: messages.length > 0 ? cursor : undefined };
  });
}

/**
 * It removes only the messages that it has counted for the user, and none that come meanwhile.
 *
 * @param {string} id
 */
async function clear(id) {
  const { items } = await read(id, (await findPeer(id))?.inbox?.messages ?? 0);
  const messages = count(items.length, 'message');
  const upTo = items.at(-1)?.cursor;
  if (upTo && (await confirmed(`Clear ${messages} from the inbox of ${id}?`, 'They are lost for good.', 'Clear'))) {
    await call('DELETE', url(['peers', id, 'inbox'], { upTo }));
    return `Cleared ${messages} from the inbox of ${id}.`;
  }
}
