import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient } from '../src/index.js';
import { connectBus, fakeNetwork, grant, heldHandler } from './network.js';

const move = (data, replaces, more) => ({ bus: '/zone', topic: 'move', data, transient: true, replaces, ...more });
const filler = move('x'.repeat(200_000));
const datas = (frames) => frames.map(({ data }) => data);

function moved(data, replaces, more) {
  return { type: 'message', sub: '1', transient: true, data, replaces, publisher: 'p', ...more };
}

async function reading(t, handler) {
  const connected = await connectBus(t);
  const subscribed = connected.bus.subscribe({ bus: '/zone' }, handler);
  grant(connected.socket, 'subscribe', { cursor: 'c1' });
  return { ...connected, subscription: await subscribed };
}

test('on a slow link only the newest of each slot and topic is sent, in the order of sending', async (t) => {
  const { bus, socket } = await connectBus(t);
  bus.publish(filler);
  const messages = [move(1, 'ann'), move(2, 'bob'), move(3), move(4, 'ann'), move(5, 'ann', { topic: 'aim' })];
  const outcomes = messages.map((message) => bus.publish(message));

  assert.equal(grant(socket, 'publish').length, 1);
  const sent = grant(socket, 'publish');

  assert.deepEqual([datas(sent), sent[0].seq, socket.sent], [[2, 3, 4, 5], undefined, []]);
  assert.deepEqual(await Promise.all(outcomes), [false, true, true, true, true]);
});

test('past the bound the oldest are dropped', async (t) => {
  const { bus, socket } = await connectBus(t);
  bus.publish(filler);
  const outcomes = Array.from({ length: 6 }, () => bus.publish(move('x'.repeat(1_000_000))));

  outcomes.forEach(() => grant(socket, 'publish'));

  assert.deepEqual(await Promise.all(outcomes), [false, false, true, true, true, true]);
});

test('none is repeated or kept for a later socket, and an outage rejects none', async (t) => {
  const { network, bus, socket } = await connectBus(t);
  const outcomes = [bus.publish(filler), bus.publish(move('waiting'))];
  socket.drop();
  outcomes.push(bus.publish(move('offline')));

  assert.deepEqual((await network.accept()).sent, []);
  assert.deepEqual(await Promise.all(outcomes), [false, false, false]);
});

test("a new client's messages wait briefly for its first socket", async (t) => {
  const network = fakeNetwork(t);
  new BusClient(network.options).publish(move(1));
  assert.deepEqual(datas((await network.accept()).sent), [1]);

  const late = new BusClient(network.options).publish(move(2));
  await network.pass(2_000);
  network.sockets[1].onopen();

  assert.deepEqual([await late, network.sockets[1].sent], [false, []]);
});

test('a mistake rejects, and a forbidden message has the token fetched for the next', async (t) => {
  let tokens = 0;
  const { network, bus, socket } = await connectBus(t, { token: () => `token-${++tokens}` });
  const refused = bus.publish(move(1));

  socket.refuse(socket.take('publish')[0], 403, 'forbidden');

  await assert.rejects(refused, { code: 'forbidden' });
  await assert.rejects(bus.publish(move('x'.repeat(2_000_000))), { code: 'too-large' });
  await network.pass(1);
  assert.deepEqual(
    socket.sent.map(({ token }) => token),
    ['token-2'],
  );
});

test('a quick handler gets every message at once, and the cursor stays', async (t) => {
  const seen = [];
  const { socket, subscription } = await reading(t, ({ data, skipped }) => seen.push([data, skipped]));

  socket.push(moved(1, 'ann'), moved(2, 'ann', { skipped: 3 }), moved(3));

  assert.deepEqual(seen, [
    [1, undefined],
    [2, 3],
    [3, undefined],
  ]);
  assert.equal(subscription.cursor, 'c1');
});

test("a handler at work on a slot next gets that slot's newest, with all that were skipped", async (t) => {
  const { runs, handler } = heldHandler();
  const { network, socket } = await reading(t, handler);
  socket.push(moved(1, 'ann'), moved(2, 'ann', { publisher: 'q' }), moved(3, 'ann', { skipped: 2 }));
  socket.push(moved(4, 'bob'), moved(5, 'ann', { skipped: 1 }));

  runs[0].resolve();
  await network.pass(0);

  assert.deepEqual(
    runs.map(({ value }) => [value.data, value.skipped]),
    [
      [1, undefined],
      [2, undefined],
      [4, undefined],
      [5, 4],
    ],
  );
});

test('a handler that keeps the thread busy skips to the newest', async (t) => {
  const seen = [];
  const { network, socket } = await reading(t, ({ data, skipped }) => {
    seen.push([data, skipped]);
    network.clock.now += 50;
  });

  [1, 2, 3, 4].forEach((data) => socket.push(moved(data, 'ann')));
  await network.pass(1);

  assert.deepEqual(seen, [
    [1, undefined],
    [4, 2],
  ]);
});

test('no message passes one that waits, and none comes after unsubscribe', async (t) => {
  const { runs, handler } = heldHandler();
  const { network, socket, subscription } = await reading(t, handler);
  socket.push(
    moved(1, 'ann'),
    moved(2, 'ann'),
    { type: 'message', sub: '1', cursor: 'c2', data: 'left' },
    moved(3, 'ann'),
  );

  subscription.unsubscribe();
  runs.forEach(({ resolve }) => resolve());
  await network.pass(0);

  assert.deepEqual(datas(runs.map(({ value }) => value)), [1, 2, 'left']);
});

test('past the bound the oldest is delivered', async (t) => {
  const { runs, handler } = heldHandler();
  const { socket } = await reading(t, handler);
  socket.push(moved(0, 'ann'), moved(1, 'ann'), ...Array.from({ length: 4_095 }, (_, slot) => moved(2, `${slot}`)));
  assert.equal(runs.length, 1);

  socket.push(moved(2, 'one more'));

  assert.equal(runs[1].value.data, 1);
});
