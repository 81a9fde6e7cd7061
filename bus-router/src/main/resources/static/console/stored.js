import { call, get, url } from './api.js';
import { confirmed } from './dialogs.js';
import { badge, byId, h } from './dom.js';
import { count, json, number } from './format.js';
import { actionButton } from './forms.js';
import { PagedList, firstFrom, gather } from './lists.js';
import { messageRow } from './messages.js';
import { requireBus } from './selection.js';

/** @import { Message, Queue } from './js/src/index.js' */

export const retained = new PagedList(byId('retained'), {
  empty: 'No retained value reaches this bus. Publish one with a number in “Retain”.',
  load(limit) {
    const bus = requireBus().id;
    return gather(limit, async (after) => {
      const { messages, more } = await get(['retained'], { bus, after });
      return { items: /** @type {Message[]} */ (messages), next: more ? messages.at(-1).id : undefined };
    });
  },
  row: ({ id, topic, sender, subject, retain, headers, data }) =>
    messageRow(
      {
        key: id,
        name: topic,
        origin: `on ${sender}`,
        data,
        facts: { On: sender, Subject: subject, Id: id, 'Values kept': retain, Headers: headers && json(headers) },
      },
      actionButton('Clear', () => clear(sender, topic), { className: 'link bad' }),
    ),
});

export const queues = new PagedList(byId('queues'), {
  empty: 'This bus has no work queue. Its first member makes one.',
  load: (limit) => firstFrom(['queues'], { bus: requireBus().id }, limit),
  row: (/** @type {Queue} */ { bus, queue, pattern, depth, held, members }) =>
    h(
      'li',
      { key: queue },
      h(
        'div',
        { className: 'grow' },
        h('div', {}, h('b', {}, queue), ' ', h('code', {}, pattern)),
        h('small', {}, `${count(depth, 'job')} · ${number(held)} held`),
      ),
      badge(count(members, 'member'), members > 0 ? 'good' : 'warn'),
      actionButton('Delete', () => deleteQueue(bus, queue, depth), { className: 'link bad' }),
    ),
});

/**
 * @param {string} bus
 * @param {string} topic
 */
async function clear(bus, topic) {
  if (await confirmed(`Clear ${topic} on ${bus}?`, 'All its retained values there are lost for good.', 'Clear')) {
    await call('DELETE', url(['retained'], { bus, topic }));
    return `Cleared ${topic} on ${bus}.`;
  }
}

/**
 * @param {string} bus
 * @param {string} queue
 * @param {number} depth
 */
async function deleteQueue(bus, queue, depth) {
  const consequence = `It has ${count(depth, 'job')}. Jobs are dropped, and its members end.`;
  if (await confirmed(`Delete the queue ${queue}?`, consequence, 'Delete')) {
    await call('DELETE', url(['queues'], { bus, queue }));
    return `Deleted the queue ${queue}.`;
  }
}
