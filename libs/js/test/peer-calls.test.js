import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Peer, ResponderError } from '../src/index.js';
import { admit, connectPeer, fakeNetwork, grant, heard, heldHandler, outcome, pong } from './network.js';

const TRADE = { target: 'Faramir', prefix: 'TRADE', data: 1 };
const call = (id, prefix, deadlineMs = 5_000) => ({ type: 'request', id, sender: 'Faramir', prefix, deadlineMs });
const position = (data, more) => ({ type: 'object', prefix: 'POS', transient: true, replaces: 'me', data, ...more });

test('the gateway is told which prefixes take messages and which take calls', async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  peer.handle('NOTE', () => {});
  const stop = peer.serve('TRADE', () => {});
  assert.throws(() => peer.serve('TRADE', () => {}), /served already/);
  const socket = await admit(network);

  stop();

  const asked = ['listen', 'objects', 'requests'].map((name) => socket.url.searchParams.getAll(name));
  assert.deepEqual(asked, [[], ['NOTE'], ['TRADE']]);
  assert.deepEqual(
    socket.sent.map(({ type, prefix, only }) => `${type} ${prefix} ${only}`),
    ['listen NOTE objects', 'listen TRADE requests', 'unlisten TRADE requests'],
  );
});

test('a call waits for ready, and is not repeated once it may have started', async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  const first = await network.accept();
  const lost = outcome(peer.request(TRADE));
  assert.deepEqual(first.sent, []);
  first.push({ type: 'ready', peer: 'Éowyn' });
  pong(first, 100);
  assert.equal(first.take('request')[0].deadlineMs, 5_100);

  first.drop();
  const next = peer.request({ ...TRADE, data: 2 });
  const second = await admit(network);
  pong(second, 0);

  assert.deepEqual(
    grant(second, 'request', { data: 'deal' }).map(({ data }) => data),
    [2],
  );
  assert.deepEqual([(await lost).code, (await lost).uncertain, await next], ['unavailable', true, { data: 'deal' }]);
});

test('a call goes to its own handler before the one for all, and an expired one to neither', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  peer.serve('TRADE', (_, sender) => sender);
  peer.serve('*', (_, __, { prefix }) => Promise.reject(new ResponderError(prefix)));

  socket.push(call('late', 'TRADE', 50), call('a', 'TRADE'), call('b', 'DUEL'));
  pong(socket, 100);
  await network.pass(10);

  const replies = socket.take('reply').map(({ id, data, error }) => `${id} ${data ?? error.code}`);
  assert.deepEqual(replies.sort(), ['a Faramir', 'b DUEL']);
});

test('a handler is aborted with its socket, and its reply goes to no other', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const { runs, handler } = heldHandler();
  peer.serve('TRADE', (data, _, context) => handler(data, context));
  socket.push(call('a', 'TRADE'));
  pong(socket, 0);

  socket.drop();
  const second = await admit(network);
  runs[0].resolve('late');
  await network.pass(10);

  assert.deepEqual([runs[0].signal.aborted, second.take('reply')], [true, []]);
});

test('a transient send rejects only for a mistake, and is kept for no later socket', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const send = () => peer.sendObject({ target: 'Faramir', prefix: 'POS', data: 1, transient: true });
  const sends = [send(), send(), outcome(send()), send()];
  const [taken, offline, wrong] = socket.take('send');
  socket.ok(taken);
  socket.refuse(offline, 404, 'peer-offline');
  socket.refuse(wrong, 400, 'bad-request');
  socket.drop();
  sends.push(send());

  const ends = (await Promise.all(sends)).map((end) => end.code ?? end);
  assert.deepEqual(ends, [true, false, 'bad-request', false, false]);
  assert.deepEqual([taken.seq, (await admit(network)).take('send')], [undefined, []]);
});

test('a waiting position is replaced only by one of its sender and group, and not handled after a leave', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const { runs, handler } = heldHandler();
  peer.handle('POS', (data, _, message) => handler(data, message));
  ['/a', '/b'].forEach((group) => peer.join(group));
  grant(socket, 'join');
  const ann = { sender: 'Ann', group: '/a' };
  socket.push(...[1, 2, 3].map((data) => position(data, ann)));
  socket.push(position(4, { ...ann, sender: 'Bob' }), position(5, { ...ann, group: '/b' }));

  peer.leave('/b');
  grant(socket, 'leave');
  runs[0].resolve();
  await network.pass(10);

  assert.deepEqual(
    runs.map(({ value, skipped = 0 }) => `${value}+${skipped}`),
    ['1+0', '3+1', '4+0'],
  );
});

for (const [code, closeCode] of Object.entries({ kicked: 4007, banned: 4008 })) {
  test(`a peer that is ${code} says why, fails what waits, and stays away`, async (t) => {
    const network = fakeNetwork(t);
    const peer = new Peer(network.peerOptions);
    const removed = heard(peer, 'removed');
    const waiting = [peer.ready, peer.request(TRADE), peer.sendObject(TRADE), peer.join('/a'), peer.watch(['Ann'])];
    const ends = Promise.all(waiting.map(outcome));
    const socket = await network.accept();

    socket.push({ type: 'error', status: 403, code, detail: 'Go away.', reason: 'Cheating', until: 'Monday' });
    socket.drop(closeCode);

    assert.deepEqual(new Set((await ends).map((error) => error.code)), new Set([code]));
    assert.deepEqual([removed, network.clock.countTimers()], [[{ code, reason: 'Cheating', until: 'Monday' }], 0]);
    await assert.rejects(peer.sendObject(TRADE), { code });
    await assert.rejects(peer.request(TRADE), { code });
  });

  test(`the close code ${closeCode} is enough`, async (t) => {
    const { network, peer, socket } = await connectPeer(t);
    const removed = heard(peer, 'removed');

    socket.drop(closeCode);

    assert.deepEqual([removed, network.clock.countTimers()], [[{ code, reason: '' }], 0]);
  });
}

test('a peer that is banned just as it asks for its inbox stays away too', async (t) => {
  const network = fakeNetwork(t);
  fetch.mock.mockImplementation(async () => ({ json: () => ({ status: 403, code: 'banned', reason: 'Cheating' }) }));
  const peer = new Peer({ ...network.peerOptions, hosted: true });
  const removed = heard(peer, 'removed');

  (await network.accept()).push({ type: 'ready', peer: 'Éowyn', hosted: false });

  await assert.rejects(peer.ready, { code: 'banned' });
  assert.deepEqual([removed, network.clock.countTimers()], [[{ code: 'banned', reason: 'Cheating' }], 0]);
});

test('a mistake names its fix', async (t) => {
  const { peer } = await connectPeer(t);

  await assert.rejects(peer.sendObject({ ...TRADE, replaces: 'me' }), /needs 'transient: true'/);
  await assert.rejects(peer.watch('Ann'), /as an array/);
});
