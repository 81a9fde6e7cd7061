import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient } from '../src/index.js';
import { fakeNetwork, heard, outcome } from './network.js';

const note = (data) => ({ bus: '/A', topic: 'note', data });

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

test('publishes with unknown outcomes go to the next router in order under their keys, the oldest alone first', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const cutOff = await network.accept();
  const ids = [bus.publish(note(1)), bus.publish(note(2))];
  const attempts = cutOff.take('publish');
  cutOff.refuse(attempts[0], 503, 'unavailable');
  ids.push(bus.publish(note(3)));

  const socket = await network.accept();
  await network.pass(1_000);
  const alone = socket.take('publish');
  socket.ok(alone[0], { id: 'm1' });
  const rest = socket.take('publish');
  rest.forEach((attempt) => socket.ok(attempt, { id: `m${attempt.data}` }));

  assert.deepEqual(
    [alone, rest].map((round) => round.map(({ data }) => data)),
    [[1], [2, 3]],
  );
  assert.deepEqual(
    [alone[0].key, rest[0].key],
    attempts.map(({ key }) => key),
  );
  assert.equal(new Set([...alone, ...rest].map(({ key }) => key)).size, 3);
  assert.deepEqual(await Promise.all(ids), ['m1', 'm2', 'm3']);
});

test('after a minute of outage a publish fails, and says whether it may have taken effect', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  heard(bus, 'error');
  const socket = await network.accept();
  const failures = [];
  bus.publish(note('sent')).catch((error) => failures.push([error.code, error.uncertain]));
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
