import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { BusClient, ResponderError } from 'shardwire';
import { BUS_URL, closing, faultyLink, heard, until } from './support.js';

const connect = (t, url = BUS_URL) => closing(t, new BusClient({ url }));

/** A client, and a bus in a world of its own. */
async function clientOn(t, path) {
  const bus = connect(t);
  await bus.topology.create(path, { world: path.split('/')[1] });
  return bus;
}

describe('the bus client against a real router', { concurrency: true, timeout: 90_000 }, () => {
  test('shapes trees, and reads routes and worlds', async (t) => {
    const { topology } = await clientOn(t, '/fleet/Éowyn & co');
    const paths = async () => (await topology.list({ under: '/fleet' })).buses.map(({ path }) => path);
    const { id } = await topology.create('/tender', { world: 'fleet', bandwidth: 10 });

    await topology.attach({ parent: '/fleet', child: id });
    assert.equal((await topology.update('/fleet/tender', { name: 'boat', bandwidth: null })).bandwidth, null);
    const hops = await topology.route('/fleet/Éowyn & co');
    assert.deepEqual(
      hops.map(({ to }) => to),
      ['/fleet', '/fleet/boat'],
    );
    assert.equal((await topology.world('fleet')).buses, 3);
    assert.ok((await topology.worlds()).worlds.some(({ name }) => name === 'fleet'));
    await assert.rejects(topology.delete('/fleet'), { code: 'has-children', uncertain: false });
    await topology.detach(id, { name: 'lifeboat' });
    await topology.delete('/fleet/Éowyn & co');

    assert.deepEqual([await paths(), (await topology.get(id)).path], [['/fleet'], '/lifeboat']);
  });

  test('loads a world, pauses it and steps through it', async (t) => {
    const bus = connect(t);
    const { topology } = bus;
    const scenario = { buses: [{ path: '/rover', bandwidth: 1000, latencyMs: 0.5 }] };
    await topology.putWorld('mars', scenario);
    assert.deepEqual(await topology.exportWorld('mars'), scenario);
    assert.equal((await topology.updateWorld('mars', { speed: 0, seed: 7 })).nowMs, 0);
    const times = [];
    await bus.subscribe({ bus: '/rover' }, ({ topic, atMs }) => times.push([topic, atMs]));

    await bus.publish({ bus: '/rover', topic: 'photo', data: 1, size: 20 });
    await topology.update('/rover', { loss: 1 });
    await bus.publish({ bus: '/rover', topic: 'photo', data: 2, size: 20 });
    assert.equal((await topology.advance('mars', { toNext: true })).nowMs, 20.5);
    await topology.advance('mars', { toMs: 100 });

    await until(() => times.length === 2);
    assert.deepEqual(times, [
      ['photo', 20.5],
      ['bus.dropped', 40.5],
    ]);
  });

  test('a retained state heals itself after a gap', async (t) => {
    const bus = await clientOn(t, '/keep');
    const link = await faultyLink(t, BUS_URL);
    const reader = connect(t, link.url);
    const [gaps, state] = [heard(reader, 'gap'), new Map()];
    const set = (topic, data) => bus.publish({ bus: '/keep', topic, data, retain: 1, headers: { by: 'ann' } });
    await Promise.all([set('gate', 'open'), set('flag', Uint8Array.of(7)), set('moat', 'dry')]);
    await reader.subscribe(
      { bus: '/keep', retained: true, onReset: () => state.clear() },
      ({ topic, data, cleared }) => (cleared ? state.delete(topic) : state.set(topic, data)),
    );
    assert.deepEqual([...state.keys()], ['gate', 'flag', 'moat']);
    await bus.retained.clear({ bus: '/keep', topic: 'moat' });
    await until(() => !state.has('moat'));

    link.dropReplies();
    await bus.retained.clear({ bus: '/keep', topic: 'gate' });
    await bus.topology.update('/keep', { name: 'castle' });
    link.cut();

    await until(() => gaps.length > 0 && !state.has('gate') && state.has('flag'));
    const [flag, ...others] = await bus.retained.read({ bus: '/castle' });
    assert.deepEqual([flag.data, flag.headers, others], [Uint8Array.of(7), { by: 'ann' }, []]);
  });

  test('a call has each of its outcomes, and its server comes back after a cut', async (t) => {
    const bus = await clientOn(t, '/market/stall');
    const link = await faultyLink(t, BUS_URL);
    const call = (topic, more) =>
      bus.request({ bus: '/market/stall', topic, data: 2n ** 60n, timeoutMs: 30_000, ...more });
    let hanging;
    const handlers = {
      echo: ({ data, headers }, { replyHeaders }) => Object.assign(replyHeaders, headers) && data,
      refuse: () => Promise.reject(new ResponderError('sold-out', 'None left.')),
      hang: (_, { signal }) => once((hanging = signal), 'abort'),
    };
    await assert.rejects(call('echo'), { code: 'no-responder', uncertain: false });
    const server = await connect(t, link.url).serve({ bus: '/market' }, (request, context) =>
      handlers[request.topic](request, context),
    );

    assert.deepEqual(await call('echo', { headers: { trace: '1' } }), { data: 2n ** 60n, headers: { trace: '1' } });
    assert.equal((await call('refuse').catch((error) => error)).responder.code, 'sold-out');
    const cutOff = call('hang');
    await until(() => hanging);
    link.cut();
    await assert.rejects(cutOff, { code: 'unavailable', uncertain: true });
    await until(() => call('echo').catch(() => false));
    assert.equal(hanging.aborted, true);
    await server.drain();
    await assert.rejects(call('echo'), { code: 'no-responder' });
  });

  test('a responder that is frozen past the timeout never runs those calls, and each caller hears once', async (t) => {
    const bus = await clientOn(t, '/frozen');
    const [errors, started] = [heard(bus, 'error'), []];
    const shop = fork('shop.js', ['/frozen']);
    t.after(() => shop.kill('SIGKILL'));
    await once(shop, 'message');
    shop.on('message', (data) => started.push(data));
    const buy = (data, timeoutMs) => bus.request({ bus: '/frozen', topic: 'buy', data, timeoutMs });

    shop.kill('SIGSTOP');
    const stale = await Promise.allSettled(Array.from({ length: 30 }, () => buy('stale', 500)));
    shop.kill('SIGCONT');

    // Calls start in order, so any stale one would have come before this.
    await buy('fresh', 30_000);
    await until(() => started.includes('fresh'));
    assert.deepEqual(new Set(stale.map(({ reason }) => reason.code)), new Set(['timeout']));
    assert.deepEqual([started, errors], [['fresh'], []]);
  });

  test('every job is done though one fails, one outlasts its time and a worker is cut off', async (t) => {
    const bus = await clientOn(t, '/forge');
    const link = await faultyLink(t, BUS_URL);
    const unlucky = connect(t, link.url);
    const queue = { bus: '/forge', pattern: 'craft', queue: 'smiths', ackSeconds: 3, maxAttempts: 100 };
    const craft = (data) => bus.publish({ bus: '/forge', topic: 'craft', data });
    const [lost, done] = [heard(unlucky, 'lost'), new Map()];
    let held;
    const first = await unlucky.work(queue, (_, { signal }) => once((held = signal), 'abort'));
    await craft('cut off');
    await until(() => held);
    link.cut();
    await until(() => lost.length > 0);
    first.unsubscribe();

    t.mock.method(console, 'error', () => {});
    const worker = await bus.work(queue, async ({ data, attempt }, { signal }) => {
      assert.ok(data !== 'fails once' || attempt > 1);
      await pause(data === 'slow' ? 4_000 : 0, undefined, { signal });
      done.set(data, attempt);
    });
    await Promise.all(['fails once', 'slow', ...Array(100).keys()].map(craft));
    await until(() => done.size === 103);
    await worker.drain();

    assert.ok(done.get('cut off') > 1 && done.get('fails once') > 1);
    assert.equal(held.reason.code, 'job-lost');
    const { queues } = await bus.queues.list({ bus: '/forge' });
    assert.deepEqual(
      queues.map(({ depth }) => depth),
      [0],
    );
    const ended = heard(bus, 'ended');
    await bus.work(queue, () => {});
    await bus.queues.delete({ bus: '/forge', queue: 'smiths' });
    await until(() => ended[0]?.error.code === 'queue-gone');
  });

  test('a slow reader of transient messages ends at the newest, and is told how many it skipped', async (t) => {
    const bus = await clientOn(t, '/arena');
    const seen = [];
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await connect(t).subscribe({ bus: '/arena' }, ({ data, skipped = 0 }) => seen.push({ data, skipped }) && released);

    for (let data = 1; data <= 100; data++) {
      assert.equal(await bus.publish({ bus: '/arena', topic: 'move', data, transient: true, replaces: 'ann' }), true);
    }
    await until(() => seen.length > 0);
    release();

    await until(() => seen.at(-1).data === 100);
    assert.equal(
      seen.reduce((sum, { skipped }) => sum + skipped + 1, 0),
      100,
    );
  });
});
