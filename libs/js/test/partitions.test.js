import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Peer } from '../src/index.js';
import { admit, connectBus, fakeNetwork, grant, heard, outcome } from './network.js';

/** In these tests the bus `/n` is in partition n. */
const to = (partition, data) => ({ bus: `/${partition}`, topic: 'note', data });
const partitionOf = (frame) => Number(frame.bus.slice(1));
const seqs = (frames) => frames.map(({ seq }) => seq);

function grantClaim(socket, ...unavailable) {
  assert.equal(grant(socket, 'producer', { partitions: 4, unavailable }).length, 1);
}

function refuse(socket, request) {
  socket.push({ type: 'error', ref: request.ref, status: 503, code: 'unavailable', partition: partitionOf(request) });
}

function accept(socket, publish) {
  socket.ok(publish, { id: `m${publish.seq}`, partition: partitionOf(publish) });
}

test('publishes that a partition refuses wait for it in order, while the others go on', async (t) => {
  const { network, bus, socket } = await connectBus(t);
  const ids = [bus.publish(to(1, 'a')), bus.publish(to(2, 'b')), bus.publish(to(1, 'c'))];
  grantClaim(socket);
  const [first, second, third] = socket.take('publish');
  accept(socket, second);
  refuse(socket, first);

  await network.pass(250);
  ids.push(bus.publish(to(2, 'd')));
  refuse(socket, third);
  assert.deepEqual(socket.take('publish'), []);
  grantClaim(socket, 1);
  socket.take('publish').forEach((publish) => (partitionOf(publish) === 1 ? refuse : accept)(socket, publish));
  assert.equal(await ids[3], 'm4');

  await network.pass(250);
  grantClaim(socket, 1);
  assert.deepEqual(socket.take('publish'), []);

  await network.pass(250);
  ids.push(bus.publish(to(1, 'e')));
  grantClaim(socket);
  const repeats = socket.take('publish');
  repeats.forEach((publish) => accept(socket, publish));
  assert.deepEqual(seqs(repeats), [1, 3, 5]);
  assert.deepEqual(await Promise.all(ids), ['m1', 'm2', 'm3', 'm4', 'm5']);
  await network.pass(60_000);
  assert.deepEqual([socket.closedWith, socket.sent], [undefined, []]);
});

test('a publish that was refused in the name of another partition is not overtaken when its own is back', async (t) => {
  const { network, bus, socket } = await connectBus(t);
  bus.publish(to(2, 'a'));
  grantClaim(socket, 1, 2);
  refuse(socket, { ...socket.take('publish')[0], bus: '/1' });
  await network.pass(250);

  bus.publish(to(2, 'b'));
  grantClaim(socket, 1);

  assert.deepEqual(seqs(socket.take('publish')), [1, 2]);
});

test('a publish gives up on its partition after retryMs, and other routers are tried ever more rarely', async (t) => {
  const { network, bus, socket } = await connectBus(t, { retryMs: 200_000 });
  t.mock.method(Math, 'random', () => 0.5);
  const startMs = network.clock.now;
  let error;
  bus.publish(to(1, 'a')).catch((failure) => (error = failure));
  grantClaim(socket);
  refuse(socket, socket.take('publish')[0]);

  let current = socket;
  while (!error) {
    await network.pass(250);
    if (current !== network.sockets.at(-1)) {
      current = network.sockets.at(-1);
      current.onopen();
    }
    grant(current, 'producer', { partitions: 4, unavailable: [1] });
    current.take('publish').forEach((publish) => refuse(current, publish));
  }

  const secondsAt = (ms) => Math.floor((ms - startMs) / 1000);
  assert.deepEqual([error.code, error.uncertain, secondsAt(network.clock.now)], ['unavailable', true, 200]);
  assert.deepEqual(
    network.sockets.map(({ dialledAt }) => secondsAt(dialledAt)),
    [0, 45, 135],
  );
});

test('publishes that wait for a partition leave the whole queue to the others', async (t) => {
  const { bus, socket } = await connectBus(t);
  const large = (partition) => outcome(bus.publish(to(partition, 'x'.repeat(1_000_000))));
  const waiting = Array.from({ length: 16 }, () => large(1));
  grantClaim(socket);
  socket.take('publish').forEach((publish) => refuse(socket, publish));

  const oneTooMany = large(1);
  refuse(socket, socket.take('publish')[0]);
  assert.equal((await oneTooMany).code, 'unavailable');
  const healthy = Array.from({ length: 16 }, () => large(2));
  assert.equal(socket.take('publish').length, 16);

  bus.close();
  assert.ok((await Promise.all([...waiting, ...healthy])).every((error) => error.code === 'closed'));
});

test('a message at the size limit carries no settledIn', async (t) => {
  const { bus, socket } = await connectBus(t, { maxMessageBytes: 200 });
  const filler = 'x'.repeat(120 - JSON.stringify({ ...to(2, ''), type: 'publish' }).length);
  bus.publish(to(1, 'never answered'));
  grantClaim(socket);
  socket.take('publish');

  const carried = [];
  for (let seq = 2; seq <= 64; seq++) {
    bus.publish(to(2, seq <= 32 ? filler : ''));
    const [publish] = socket.take('publish');
    accept(socket, publish);
    carried.push(...('settled' in publish ? [[publish.settled, publish.settledIn]] : []));
  }

  assert.deepEqual(carried, [
    [0, undefined],
    [0, { 2: 63 }],
  ]);
});

/** Keeps producers as a router does, in three partitions that each answer in their own time. */
class Router {
  partitions = [0, 1, 2].map(() => ({ log: [], runs: new Set(), queue: [], isAway: false, isInterrupted: true }));
  mostRuns = 0;

  constructor(socket) {
    this.socket = socket;
  }

  read() {
    while (this.socket.sent.length > 0) {
      const [frame] = this.socket.sent;
      if (frame.type === 'publish') {
        this.partitions.forEach(({ runs }, number) => this.#settle(runs, frame, number));
        this.partitions[partitionOf(frame)].queue.push(this.socket.sent.shift());
      } else if (this.partitions.some(({ queue }) => queue.length > 0)) {
        return;
      } else {
        this.partitions.forEach((partition) => (partition.isInterrupted = partition.isAway));
        const unavailable = [0, 1, 2].filter((number) => this.partitions[number].isAway);
        this.socket.ok(this.socket.sent.shift(), { partitions: 3, unavailable });
      }
    }
  }

  /** @param losesReply whether the partition goes away after storing the first of them */
  commit(partition, count, losesReply) {
    for (const publish of partition.queue.splice(0, count)) {
      partition.isInterrupted ||= partition.isAway;
      if (!partition.isInterrupted && !partition.runs.has(publish.seq)) {
        partition.log.push(publish.data);
        this.mostRuns = Math.max(this.mostRuns, partition.runs.add(publish.seq).size);
      }
      if (losesReply) {
        partition.isAway = partition.isInterrupted = true;
      }
      (partition.isInterrupted ? refuse : accept)(this.socket, publish);
    }
  }

  #settle(runs, { settled = 0, settledIn = {} }, number) {
    for (const seq of runs) {
      if (seq > Math.max(settled, settledIn[number] ?? 0)) {
        return;
      }
      runs.delete(seq);
    }
  }
}

for (const seed of [1, 2, 3]) {
  test(`through any outages each partition gets its publishes once and in order, seed ${seed}`, async (t) => {
    let state = seed;
    const random = (bound) => (state = (state * 48_271) % 2_147_483_647) % bound;
    const { network, bus, socket } = await connectBus(t);
    const router = new Router(socket);
    const expected = [[], [], []];
    let unanswered = 0;

    for (let step = 0; step < 100 || unanswered > 0; step++) {
      const isFaulty = step < 100;
      for (let left = step === 20 ? 15_000 : isFaulty ? random(50) : 0; left > 0; left--) {
        const number = left % 3;
        unanswered++;
        bus.publish(to(number, expected[number].length)).then(() => unanswered--);
        expected[number].push(expected[number].length);
      }
      router.read();
      for (const partition of router.partitions) {
        partition.isAway &&= isFaulty && random(15) > 0;
        router.commit(partition, 500 + random(2000), isFaulty && random(20) === 0);
      }
      if (isFaulty && random(40) === 0) {
        router.socket.drop();
        router.partitions.forEach((partition) => router.commit(partition, Infinity, false));
      }
      await network.pass(50);
      if (router.socket !== network.sockets.at(-1)) {
        router.socket = network.sockets.at(-1);
        router.socket.onopen();
      }
      assert.ok(step < 1000, `${unanswered} publishes are never answered`);
    }

    assert.deepEqual(
      router.partitions.map(({ log }) => log),
      expected,
    );
    assert.ok(router.mostRuns < 4096, `A partition had to remember ${router.mostRuns} runs`);
  });
}

test('a stale subscription is made again from its own cursor, and no other is disturbed', async (t) => {
  const { network, bus, socket } = await connectBus(t);
  const seen = [];
  [1, 2].forEach((partition) => bus.subscribe({ bus: `/${partition}` }, ({ cursor }) => seen.push(cursor)));
  const [stale, healthy] = socket.take('subscribe');
  socket.ok(stale, { bus: '/1', cursor: 'a0' });
  socket.ok(healthy, { bus: '/2', cursor: 'b0' });

  socket.push({ type: 'stale', sub: stale.sub }, { type: 'message', sub: stale.sub, cursor: 'a1' });
  assert.deepEqual(
    grant(socket, 'unsubscribe').map(({ sub }) => sub),
    [stale.sub],
  );
  refuse(socket, socket.take('subscribe')[0]);
  socket.push({ type: 'message', sub: healthy.sub, cursor: 'b1' });
  await network.pass(500);
  const [again] = grant(socket, 'subscribe', { bus: '/1', cursor: 'a9' });
  socket.push({ type: 'message', sub: stale.sub, cursor: 'a1' });

  assert.deepEqual([again.after, seen, socket.closedWith], ['a0', ['b1', 'a1'], undefined]);
});

test('of the subscriptions that wait for a partition one asks at a time, and any answer brings the rest', async (t) => {
  const { network, bus, socket: first } = await connectBus(t);
  const ended = heard(bus, 'ended');
  ['a', 'b', 'c'].forEach((pattern) => bus.subscribe({ bus: '/1', pattern }, () => {}));
  grant(first, 'subscribe', { bus: '/1', cursor: 'a0' });
  first.drop();
  const socket = await network.accept();
  socket.take('subscribe').forEach((request) => refuse(socket, request));

  await network.pass(500);
  const probes = socket.take('subscribe');
  refuse(socket, probes[0]);
  await network.pass(500);
  probes.push(...socket.take('subscribe'));
  socket.refuse(probes[1], 404, 'not-found');

  const patterns = (requests) => requests.map(({ pattern }) => pattern).join('');
  assert.deepEqual([patterns(probes), patterns(socket.take('subscribe'))], ['ab', 'ca']);
  assert.deepEqual([ended.length, socket.closedWith], [1, undefined]);
});

test('a router that is stale as a whole is left at once', async (t) => {
  const { socket } = await connectBus(t);

  socket.push({ type: 'stale' });

  assert.equal(socket.closedWith, 4900);
});

test("a peer's sends to a target that gets 503 leave room for those to others", async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  const socket = await admit(network);
  const send = (target, data) => outcome(peer.sendObject({ target, prefix: 'NOTE', data }));
  const large = (target) => Array.from({ length: 16 }, () => send(target, 'x'.repeat(1_000_000)));
  send('/away', 1);
  socket.refuse(socket.take('send')[0], 503, 'unavailable');

  large('/away');
  assert.equal((await send('/away', 'x'.repeat(1_000_000))).code, 'queue-full');
  large('/healthy');

  assert.equal(socket.take('send').length, 16);
  peer.close();
});
