import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NamingClient } from '../src/index.js';
import { fakeNetwork, greet, heard, outcome } from './network.js';

const zone = { service: 'zone', id: '1', addresses: ['10.0.0.1:7000'] };
const entry = { ...zone, metadata: {}, status: 'up', ttlSeconds: 0 };

test('the client runs the grace on its clock, and drops a missing entry once', async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient({ ...network.options, silenceMs: 1e6 });
  (await greet(network, 'a', [entry])).drop();
  const changes = heard(naming, 'changes');
  const { hello } = await greet(network, 'b');

  await network.pass(9_999);
  assert.deepEqual([changes, naming.isUnconfirmed('zone', '1')], [[], true]);
  await network.pass(5_000);

  assert.deepEqual(changes, [[{ kind: 'removed', entry }]]);
  assert.deepEqual([hello.epoch, hello.revision, hello.attempt], ['a', 1, 2]);
});

test('a stale replica is left, but not with a clean close, which would end the session', async (t) => {
  const network = fakeNetwork(t);
  const current = heard(new NamingClient(network.options), 'current');
  const socket = await greet(network);

  socket.push({ type: 'stale' });
  await greet(network);

  assert.deepEqual(current, [true, false, true]);
  assert.equal(socket.closedWith, 4900);
});

test('a new socket reclaims what was granted, and its list carries out an unregistration', async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient(network.options);
  const first = await greet(network);
  const registered = [naming.register(zone), naming.register({ ...zone, id: '2' })];
  first.take('register').forEach((request) => first.ok(request, { epoch: 'a', revision: 7 }));
  await Promise.all(registered);
  first.drop();
  const unregistered = naming.unregister('zone', '2');

  const second = await greet(network);
  second.ok(second.take('listed')[0]);

  await unregistered;
  assert.deepEqual(
    second.take('register').map(({ id, reclaim, claimed }) => ({ id, reclaim, claimed })),
    [{ id: '1', reclaim: true, claimed: { epoch: 'a', revision: 7 } }],
  );
});

test('an override is told once, presented on a new socket, and ended by an answer without it', async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient(network.options);
  const told = heard(naming, 'overridden');
  const first = await greet(network);
  const registered = naming.register(zone);
  first.ok(first.take('register')[0], { epoch: 'a', revision: 1 });
  await registered;
  const overridden = { statusOverride: 'draining', epoch: 'a', revision: 2 };
  [1, 2].forEach(() => first.push({ type: 'overridden', service: 'zone', id: '1', ...overridden }));
  first.drop();

  const second = await greet(network);
  const [reclaim] = second.take('register');
  second.ok(reclaim, { epoch: 'a', revision: 9 });
  await network.pass(1);

  assert.deepEqual(reclaim.overridden, overridden);
  assert.deepEqual(
    told.map(({ status }) => status),
    ['draining', null],
  );
});

test('a refused change leaves the earlier registration standing', async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient(network.options);
  const socket = await greet(network);
  const results = [naming.register(zone), naming.register({ ...zone, addresses: ['nonsense'] })].map(outcome);
  const [good, bad] = socket.take('register');

  socket.ok(good, { epoch: 'a', revision: 1 });
  socket.refuse(bad, 400, 'bad-request');

  assert.deepEqual(
    (await Promise.all(results)).map((error) => error?.code),
    [undefined, 'bad-request'],
  );
  assert.deepEqual(socket.take('register')[0].addresses, zone.addresses);
  assert.deepEqual(socket.take('unregister'), []);
});

test('a service that turns the client away rejects a waiting unregistration', async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient(network.options);
  heard(naming, 'error');
  (await greet(network)).drop();
  const unregistered = naming.unregister('zone', '1');

  const socket = await network.accept();
  socket.refuse(socket.take('hello')[0], 403, 'forbidden');

  await assert.rejects(unregistered, { code: 'forbidden' });
});
