import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectBus, grant, heard } from './network.js';

const kept = (data) => ({ type: 'message', sub: '1', retained: true, data });
const live = (data, cursor) => ({ type: 'message', sub: '1', cursor, data });
const end = (cursor) => ({ type: 'retained-end', sub: '1', cursor });

async function subscribing(t, options) {
  const connected = await connectBus(t);
  const seen = [];
  const listeners = { onReset: () => seen.push('reset'), onRetainedEnd: () => seen.push('end') };
  const asked = { bus: '/A', retained: true, ...listeners, ...options };
  const subscribed = connected.bus.subscribe(asked, ({ data, cleared }) => seen.push(cleared ? 'cleared' : data));
  grant(connected.socket, 'subscribe', { bus: 'id-of-A', cursor: 'c1' });
  return { ...connected, seen, subscribed, gaps: heard(connected.bus, 'gap') };
}

async function reconnect(network) {
  network.sockets.at(-1).drop();
  const socket = await network.accept();
  return { socket, asked: grant(socket, 'subscribe', { bus: 'id-of-A', cursor: 'c9' })[0] };
}

test('subscribe resolves after the retained values, and a later socket resumes without them', async (t) => {
  const { network, socket, seen, subscribed, gaps } = await subscribing(t);
  subscribed.then(() => seen.push('resolved'));
  socket.push(kept(1));
  await network.pass(0);
  socket.push(kept(2), end('c2'));
  await network.pass(0);

  const next = await reconnect(network);
  next.socket.push(live(3, 'c3'), { ...live(null, 'c4'), cleared: true });

  assert.deepEqual(seen, ['reset', 1, 2, 'end', 'resolved', 3, 'cleared']);
  assert.deepEqual([next.asked.after, next.asked.retained, (await subscribed).cursor, gaps], ['c2', true, 'c4', []]);
});

test('one that is cut off among the retained values starts afresh', async (t) => {
  const { network, socket, seen, gaps } = await subscribing(t);
  socket.push(kept(1), { type: 'cursor', sub: '1', cursor: 'c2' });

  const next = await reconnect(network);
  next.socket.push(kept(1), kept(2), end('c9'));

  assert.deepEqual([next.asked.after, seen, gaps], [undefined, ['reset', 1, 'reset', 1, 2, 'end'], []]);
});

test("after a gap the values are replaced, even by none, and the gap's cursor is never resumed from", async (t) => {
  const { network, socket, seen, gaps } = await subscribing(t, { after: 'c0' });
  socket.push(live(1, 'c1'), { type: 'gap', sub: '1', cursor: 'c5' });
  assert.deepEqual(seen, [1]);

  const next = await reconnect(network);
  next.socket.push(end('c9'));

  assert.deepEqual([next.asked.after, seen, gaps.length], [undefined, [1, 'reset', 'end'], 2]);
});

test('a message has headers, subject and retain only if it was given them', async (t) => {
  const { bus, socket } = await connectBus(t);
  const messages = [];
  bus.subscribe({ bus: '/A' }, (message) => messages.push(message));
  grant(socket, 'subscribe', { cursor: 'c0' });
  const plain = { id: 'm', cursor: 'c1', topic: 't', sender: '/A', bus: '/A', size: 0, data: 1 };
  const full = { ...plain, headers: { $bytes: 'AQ==' }, subject: 'ann', retain: 1 };

  socket.push(...[plain, full].map((fields) => ({ type: 'message', sub: '1', ...fields })));

  assert.deepEqual(messages, [plain, full]);
});
