import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Peer } from '../src/index.js';
import { admit, fakeNetwork, heard } from './network.js';

const letter = (prefix, cursor) => ({ type: 'object', id: cursor, sender: 'Faramir', prefix, data: cursor, cursor });
const acknowledged = (socket) => socket.take('ack').map(({ prefix, upTo }) => `${prefix} ${upTo}`);

test('a message is acknowledged only when its handler and those of all earlier ones have finished', async (t) => {
  const network = fakeNetwork(t);
  const finish = {};
  new Peer(network.peerOptions).handle('SAVE', (data) => new Promise((resolve) => (finish[data] = resolve)));
  const socket = await admit(network);
  socket.push(letter('SAVE', 'c1'), letter('SAVE', 'c2'));

  finish.c2();
  await network.pass(10);
  assert.deepEqual(acknowledged(socket), []);
  finish.c1();
  await network.pass(10);

  assert.deepEqual(acknowledged(socket), ['SAVE c2']);
});

test('a new socket goes on after the last message, and repeats a lost acknowledgement', async (t) => {
  const network = fakeNetwork(t);
  new Peer(network.peerOptions).handle('NOTE', () => {});
  const first = await admit(network);
  first.push(letter('NOTE', 'c1'), letter('UNKNOWN', 'c2'));
  await network.pass(10);

  first.drop();
  const second = await admit(network);
  await network.pass(1_000);

  assert.equal(second.url.searchParams.get('after'), 'c2');
  assert.deepEqual(second.url.searchParams.getAll('objects'), ['NOTE']);
  assert.deepEqual(acknowledged(second), ['NOTE c1']);
});

test('what waited for a handler is handled before what comes next', async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  const socket = await admit(network);
  const seen = [];
  socket.push(letter('NOTE', 'c1'));

  peer.handle('NOTE', (data) => seen.push(data));
  socket.push(letter('NOTE', 'c2'));
  await network.pass(10);

  assert.deepEqual(seen, ['c1', 'c2']);
});

test('removing the handler for every prefix keeps the others listening', async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  peer.handle('NOTE', () => {});
  const remove = peer.handle('*', () => {});
  const socket = await admit(network);
  socket.take('listen');

  remove();

  assert.deepEqual(
    socket.sent.map(({ type, prefix }) => `${type} ${prefix}`),
    ['unlisten *', 'listen NOTE'],
  );
});

test('each dial is a later attempt of one session, and resumes once the peer has had its id', async (t) => {
  const network = fakeNetwork(t);
  const superseded = heard(new Peer(network.peerOptions), 'superseded');
  (await network.accept()).drop(1013);
  (await admit(network)).drop();

  (await network.accept()).drop(4003);

  const asked = (name) => network.sockets.map(({ url }) => url.searchParams.get(name));
  assert.deepEqual(asked('attempt'), ['1', '2', '3']);
  assert.deepEqual(asked('resume'), [null, null, 'true']);
  assert.match([...new Set(asked('session'))].join(), /^\w+$/);
  assert.deepEqual([superseded.length, network.clock.countTimers()], [1, 0]);
});
