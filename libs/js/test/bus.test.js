import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient } from '../src/index.js';
import { fakeNetwork, heard, outcome } from './network.js';

const note = (data) => ({ bus: '/A', topic: 'note', data });

/** Grants the claim that a socket makes before its first publish, and returns the producer's id. */
function grantClaim(socket) {
  const [claim] = socket.take('producer');
  socket.ok(claim);
  return claim.id;
}

test('a subscription that is cut off during its replay resumes from its own cursor, by the id of its bus', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  bus.subscribe({ bus: '/A', after: 'c1' }, () => {});
  const first = await network.accept();
  first.ok(first.take('subscribe')[0], { bus: 'id-of-A', cursor: 'c9' });

  first.drop();

  const [again] = (await network.accept()).take('subscribe');
  assert.deepEqual([again.bus, again.after], ['id-of-A', 'c1']);
});

test('a gap is announced, and a failing handler costs no later message', async (t) => {
  const network = fakeNetwork(t);
  const logged = t.mock.method(console, 'error', () => {});
  const bus = new BusClient(network.options);
  const gaps = heard(bus, 'gap');
  const seen = [];
  const subscribed = bus.subscribe({ bus: '/A' }, ({ data }) => seen.push(data.text));
  const socket = await network.accept();
  const [{ ref, sub }] = socket.take('subscribe');

  socket.push(
    { type: 'ok', ref, bus: 'id-of-A', cursor: 'c0' },
    { type: 'gap', sub, cursor: 'c1' },
    { type: 'message', sub, cursor: 'c2', data: null },
    { type: 'message', sub, cursor: 'c3', data: { text: 'after' } },
    { type: 'cursor', sub, cursor: 'c4' },
  );

  assert.deepEqual(gaps, [await subscribed]);
  assert.deepEqual(seen, ['after']);
  assert.equal(logged.mock.callCount(), 1);
  assert.equal((await subscribed).cursor, 'c4');
});

test('publishes with unknown outcomes go to the next router in order, under their numbers and no key', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const cutOff = await network.accept();
  assert.deepEqual(cutOff.sent, []);
  const ids = [bus.publish(note(1)), bus.publish(note(2)), bus.publish({ ...note(3), key: 'mine' })];
  const producer = grantClaim(cutOff);
  const attempts = cutOff.take('publish');
  cutOff.ok(attempts[0], { id: 'm1' });
  cutOff.refuse(attempts[1], 503, 'unavailable');
  ids.push(bus.publish(note(4)));

  const socket = await network.accept();
  assert.deepEqual(socket.take('publish'), []);
  assert.equal(grantClaim(socket), producer);
  const repeats = socket.take('publish');
  repeats.forEach((attempt) => socket.ok(attempt, { id: `m${attempt.data}` }));

  assert.deepEqual(
    repeats.map(({ data, seq, settled, key }) => [data, seq, settled, key]),
    [
      [2, 2, 1, undefined],
      [3, 3, undefined, 'mine'],
      [4, 4, undefined, undefined],
    ],
  );
  assert.deepEqual(await Promise.all(ids), ['m1', 'm2', 'm3', 'm4']);
});

test('the router may forget what is answered, but never a publish that could be repeated', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const socket = await network.accept();
  bus.publish(note(1));
  grantClaim(socket);

  const settled = [];
  for (let next = 2; next <= 100; next++) {
    const [attempt] = socket.take('publish');
    settled.push(attempt.settled);
    if (attempt.seq !== 50) {
      socket.ok(attempt, { id: 'm' });
    }
    bus.publish(note(next));
  }

  assert.deepEqual(settled.filter(Number.isInteger), [0, 31, 49, 49]);
});

test('a refused claim fails what waited for it, and the next publish claims again', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const socket = await network.accept();
  const refused = outcome(bus.publish(note(1)));
  socket.refuse(socket.take('producer')[0], 429, 'too-many');

  const id = bus.publish(note(2));
  grantClaim(socket);
  socket.ok(socket.take('publish')[0], { id: 'm2' });

  assert.deepEqual([(await refused).code, (await refused).uncertain, await id], ['too-many', false, 'm2']);
});

test('a publish that was long under way still waits out a whole outage', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient({ ...network.options, silenceMs: 1e7 });
  const id = bus.publish(note(1));
  const first = await network.accept();
  grantClaim(first);
  await network.pass(100_000);

  first.drop();
  const second = await network.accept();
  await network.pass(59_000);
  grantClaim(second);
  second.ok(second.take('publish')[0], { id: 'm1' });

  assert.equal(await id, 'm1');
});

test('a publish is not repeated once the router may have forgotten it', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const old = outcome(bus.publish(note(1)));
  const first = await network.accept();
  grantClaim(first);

  network.clock.setSystemTime(Date.now() + 240_000);
  first.drop();
  const second = await network.accept();
  grantClaim(second);

  assert.deepEqual(second.take('publish'), []);
  assert.deepEqual([(await old).code, (await old).uncertain], ['unavailable', true]);
});

test('after a minute of outage a publish fails, and says whether it may have taken effect', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  heard(bus, 'error');
  const socket = await network.accept();
  const failures = [];
  bus.publish(note('sent')).catch((error) => failures.push([error.code, error.uncertain]));
  grantClaim(socket);
  network.isDown = true;
  socket.drop();
  bus.publish(note('never sent')).catch((error) => failures.push([error.code, error.uncertain]));

  await network.pass(59_999);
  assert.deepEqual(failures, []);
  await network.pass(250);

  assert.deepEqual(failures, [
    ['unavailable', true],
    ['unavailable', false],
  ]);
});

test('a message or a queue past its limit is refused at once', async (t) => {
  const bus = new BusClient(fakeNetwork(t).options);
  const queued = Array.from({ length: 16 }, () => outcome(bus.publish(note('x'.repeat(1_000_000)))));

  await assert.rejects(bus.publish(note('é'.repeat(600_000))), { code: 'too-large' });
  await assert.rejects(bus.publish(note('x'.repeat(1_000_000))), { code: 'queue-full' });

  bus.close();
  assert.ok((await Promise.all(queued)).every((error) => error.code === 'closed'));
});
