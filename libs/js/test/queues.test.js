import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectBus, grant, heard, heldHandler, pong } from './network.js';

const job = (id, deadlineMs = 3_000, attempt = 1) => ({ type: 'message', sub: '1', id, attempt, deadlineMs, data: id });
const ids = (frames) => frames.map(({ id }) => id);

/** The router's clock says 0 when it answers. */
async function working(t, options) {
  const { runs, handler } = heldHandler();
  const connected = await connectBus(t);
  const worker = connected.bus.work({ bus: '/mail', queue: 'senders', ...options }, handler);
  const [asked] = grant(connected.socket, 'subscribe', { bus: 'id-of-mail', nowMs: 0, epoch: 'a' });
  return { ...connected, runs, asked, worker: await worker, lost: heard(connected.bus, 'lost') };
}

test('a job is acknowledged when its handler ends, and given back when it throws', async (t) => {
  const logged = t.mock.method(console, 'error', () => {});
  const { network, socket, runs, asked, lost } = await working(t, { ackSeconds: 3 });
  socket.push(job('a'), job('b', 3_000, 2));

  runs[0].resolve();
  runs[1].reject(new Error('no luck'));
  await network.pass(0);
  const [[ack], [nack]] = [grant(socket, 'ack'), grant(socket, 'nack')];
  await network.pass(4_000);

  assert.deepEqual([asked.queue, asked.ackSeconds, runs[1].value.attempt], ['senders', 3, 2]);
  assert.deepEqual([ack.sub, ack.id, ack.attempt, nack.id, nack.attempt], ['1', 'a', 1, 'b', 2]);
  assert.deepEqual([socket.take('extend'), lost, logged.mock.callCount()], [[], [], 1]);
});

test('a running job is extended for as long as it takes, also past a 503', async (t) => {
  const { network, socket, runs } = await working(t);
  socket.push(job('a'));
  await network.pass(1_000);
  socket.refuse(socket.take('extend')[0], 503, 'unavailable');

  for (let nowMs = 1_500; nowMs <= 60_000; nowMs += 500) {
    await network.pass(500);
    grant(socket, 'extend', { deadlineMs: nowMs + 3_000 });
    pong(socket, nowMs);
  }

  assert.deepEqual([runs[0].signal.aborted, socket.closedWith], [false, undefined]);
});

test('on a silent link a worker gives its job up before the router can give it to another', async (t) => {
  const { network, socket, runs, lost } = await working(t);
  socket.push(job('a', 30_000));

  await network.pass(29_900);
  assert.equal(runs[0].signal.aborted, false);
  await network.pass(99);
  assert.equal(runs[0].signal.reason.code, 'job-lost');
  runs[0].resolve();
  await network.pass(0);
  grant(socket, 'nack');
  await network.pass(0);

  assert.deepEqual([socket.take('ack'), lost.map((event) => event.job.id)], [[], ['a']]);
});

const losses = {
  'the router says so': ({ socket }) => socket.refuse(socket.take('extend')[0], 409, 'job-lost'),
  'the socket ends': ({ socket }) => socket.drop(),
  'the router ends it': ({ socket }) => socket.push({ type: 'error', sub: '1', status: 503, code: 'unavailable' }),
  'its queue is deleted': ({ socket }) => socket.push({ type: 'error', sub: '1', status: 410, code: 'queue-gone' }),
  'it unsubscribes': ({ worker }) => worker.unsubscribe(),
};
for (const [name, lose] of Object.entries(losses)) {
  test(`a worker learns that it has lost its job when ${name}`, async (t) => {
    const logged = t.mock.method(console, 'error', () => {});
    const scene = await working(t);
    const { network, bus, socket, runs, lost } = scene;
    heard(bus, 'ended');
    socket.push(job('a'));
    await network.pass(1_000);

    lose(scene);
    assert.equal(runs[0].signal.reason.code, 'job-lost');
    runs[0].reject(runs[0].signal.reason);
    await network.pass(0);

    assert.deepEqual([lost.length, socket.take('nack'), logged.mock.callCount()], [1, [], 0]);
  });
}

test('an ack is repeated after a 503, and a refused one is reported', async (t) => {
  const { network, socket, runs, lost } = await working(t);
  socket.push(job('a'), job('b'));
  runs.forEach(({ resolve }) => resolve());
  await network.pass(0);
  const [a, b] = socket.take('ack');

  socket.refuse(a, 503, 'unavailable');
  socket.refuse(b, 409, 'job-lost');
  await network.pass(100);
  assert.deepEqual(ids(grant(socket, 'ack')), ['a']);
  await network.pass(0);

  assert.deepEqual(
    lost.map((event) => event.job.id),
    ['b'],
  );
});

test('a job that expired in the buffer never starts', async (t) => {
  const { network, socket, runs } = await working(t);
  network.clock.setSystemTime(Date.now() + 30_000);

  socket.push(job('stale'), job('fresh', 33_000));
  pong(socket, 30_000);

  assert.deepEqual(ids(runs.map(({ value }) => value)), ['fresh']);
});

test("a lost job's handler keeps its place, and the job that waits for it is extended", async (t) => {
  const { network, socket, runs } = await working(t, { prefetch: 1 });
  socket.push(job('a'));
  socket.drop();
  const next = await network.accept();
  const [again] = grant(next, 'subscribe', { nowMs: 0, epoch: 'a' });
  next.push(job('a', 3_000, 2));

  await network.pass(2_000);
  grant(next, 'extend', { deadlineMs: 5_000 });
  await network.pass(2_000);
  assert.equal(runs.length, 1);
  runs[0].resolve();
  await network.pass(0);

  assert.deepEqual([again.bus, again.queue, again.prefetch], ['id-of-mail', 'senders', 1]);
  assert.deepEqual([runs[1].value.attempt, next.take('ack')], [2, []]);
});

test('a worker joins again after a 503, and hears once of each epoch that may have lost jobs', async (t) => {
  const { bus, socket, runs } = await working(t);
  const gaps = heard(bus, 'gap');
  const rejoin = (epoch) => {
    socket.push({ type: 'error', sub: '1', status: 503, code: 'unavailable' }, job('given back'));
    grant(socket, 'subscribe', { nowMs: 0, epoch });
    return gaps.length;
  };

  assert.deepEqual([rejoin('a'), rejoin('b')], [0, 1]);
  socket.push({ type: 'gap', sub: '1', epoch: 'c' });

  assert.deepEqual([rejoin('c'), gaps[0].queue, runs], [2, 'senders', []]);
});

test('a drain starts no more jobs, and leaves once the running ones are acknowledged', async (t) => {
  const { network, socket, runs, worker } = await working(t);
  socket.push(job('a'));
  const drained = worker.drain();
  socket.push(job('b'));
  grant(socket, 'drain');
  const [nack] = grant(socket, 'nack');
  await network.pass(1_000);
  assert.deepEqual([nack.id, nack.started, ids(socket.take('extend'))], ['b', false, ['a']]);

  runs[0].resolve();
  await network.pass(0);
  assert.deepEqual(socket.take('unsubscribe'), []);
  grant(socket, 'ack');
  await drained;

  assert.deepEqual([runs.length, socket.take('unsubscribe').length], [1, 1]);
});

test('a job that is on its way to an idle worker that drains uses no attempt', async (t) => {
  const { network, socket, runs, worker } = await working(t);
  const drained = worker.drain();
  await network.pass(0);
  socket.push(job('a'));
  grant(socket, 'drain');
  await network.pass(0);

  assert.deepEqual(socket.take('unsubscribe'), []);
  assert.equal(grant(socket, 'nack')[0].started, false);
  await drained;
  assert.deepEqual([runs, socket.take('unsubscribe').length], [[], 1]);
});

for (const [what, stale] of Object.entries({ Redis: { type: 'stale' }, 'a partition': { type: 'stale', sub: '1' } })) {
  const hasLeft = (socket) => socket.closedWith !== undefined || socket.take('unsubscribe').length > 0;

  test(`a short outage of ${what} costs no job`, async (t) => {
    const { network, socket, runs, lost } = await working(t);
    socket.push(job('a'), stale);
    await network.pass(500);
    runs[0].resolve();
    await network.pass(0);

    assert.deepEqual(ids(grant(socket, 'ack')), ['a']);
    await network.pass(0);
    assert.deepEqual([lost, hasLeft(socket)], [[], false]);
  });

  test(`in a long outage of ${what} a worker leaves when its job's time is over`, async (t) => {
    const { network, socket, runs } = await working(t);
    socket.push(job('a'), stale);

    await network.pass(2_900);
    assert.deepEqual([runs[0].signal.aborted, hasLeft(socket)], [false, false]);
    await network.pass(100);
    assert.deepEqual([runs[0].signal.aborted, hasLeft(socket)], [true, true]);
  });
}

test("a job's publish waits out a short outage on the same socket", async (t) => {
  const { network, bus, socket, runs } = await working(t);
  socket.push(job('a', 30_000));
  const published = bus.publish({ bus: '/mail', topic: 'sent', data: 1 });
  await network.pass(0);
  grant(socket, 'producer');
  socket.refuse(socket.take('publish')[0], 503, 'unavailable');
  await network.pass(500);
  socket.refuse(socket.take('producer')[0], 503, 'unavailable');
  await network.pass(500);

  grant(socket, 'producer');
  grant(socket, 'publish', { id: 'm1' });

  assert.deepEqual([await published, runs[0].signal.aborted], ['m1', false]);
});

test('closing aborts the jobs, and leaves no timer', async (t) => {
  const { network, bus, socket, runs } = await working(t);
  socket.push(job('a'));
  await network.pass(1_000);

  bus.close();

  assert.deepEqual([runs[0].signal.aborted, network.clock.countTimers()], [true, 0]);
  await assert.rejects(
    bus.work({ bus: '/mail' }, () => {}),
    /'queue' must be a string/,
  );
});
