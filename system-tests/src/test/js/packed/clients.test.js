import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { BusClient, NamingClient, Peer } from 'shardwire';
import ws from 'ws';
import { BUS_URL, GATEWAY_URL, NAMING_URL, closing, faultyLink, heard, rest, until } from './support.js';

function collect(peer, prefix) {
  const received = [];
  peer.handle(prefix, (data) => received.push(data));
  return received;
}

describe('against the real services', { concurrency: true, timeout: 90_000 }, () => {
  test('a superseded entry returns to its first owner when the second leaves', async (t) => {
    const [first, second] = [0, 1].map(() => closing(t, new NamingClient({ url: NAMING_URL, watch: ['café'] })));
    const [superseded, reclaimed] = [heard(first, 'superseded'), heard(first, 'reclaimed')];
    const address = () => first.find('café', '1')?.addresses[0];
    await first.register({ service: 'cafe\u0301', id: '1', addresses: ['first:1'] });

    await second.register({ service: 'café', id: '1', addresses: ['second:1'] });
    await until(() => superseded.length === 1 && address() === 'second:1');
    second.close();

    await until(() => reclaimed.length === 1 && address() === 'first:1');
    await assert.rejects(first.register({ service: 'café', id: '2', addresses: ['a:1'], unique: true }), {
      code: 'not-unique',
    });
    await assert.rejects(first.register({ service: 'café', id: '3', adresses: [] }), /adresses/);
  });

  test('an owner hears that it is drained, and that this has ended', async (t) => {
    const [owner, operator] = [0, 1].map(() => closing(t, new NamingClient({ url: NAMING_URL, watch: [] })));
    const told = heard(owner, 'overridden');
    await owner.register({ service: 'drained-js', id: 'a/1', addresses: ['a:1'] });

    assert.equal((await operator.drain('drained-js', 'a/1')).statusOverride, 'draining');
    await until(() => told.length === 1);
    assert.equal((await operator.undrain('drained-js', 'a/1')).status, 'up');

    await until(() => told.length === 2);
    assert.deepEqual(told[0], { service: 'drained-js', id: 'a/1', status: 'draining' });
    assert.equal(told[1].status, null);
  });

  for (const [name, WebSocket] of Object.entries({ native: undefined, ws })) {
    test(`a ${name} link that goes silent is noticed, and nothing on it is lost or repeated`, async (t) => {
      const path = `/silent-${name}`;
      const { id } = await rest('POST', `${BUS_URL}/v1/buses`, { path });
      const link = await faultyLink(t, BUS_URL);
      const bus = closing(t, new BusClient({ url: link.url, WebSocket, silenceMs: 1_000 }));
      const [gaps, ended, received] = [heard(bus, 'gap'), heard(bus, 'ended'), []];
      await bus.subscribe({ bus: path }, ({ data }) => received.push(data));
      const publish = (data) => bus.publish({ bus: path, topic: 'count', data });
      await publish(1);

      link.dropReplies();
      await Promise.all([2, 3, 4].map(publish));
      await publish(5);

      await until(() => received.includes(5));
      assert.deepEqual([received, gaps], [[1, 2, 3, 4, 5], []]);
      await rest('DELETE', `${BUS_URL}/v1/buses/${id}`);
      await until(() => ended[0]?.error.code === 'bus-gone');
      await assert.rejects(
        bus.subscribe({ bus: path }, () => {}),
        { code: 'not-found' },
      );
    });
  }

  test('a send whose answer is lost arrives once', async (t) => {
    const link = await faultyLink(t, GATEWAY_URL);
    const sender = closing(t, new Peer({ url: link.url, id: 'unlucky' }));
    const target = closing(t, new Peer({ url: GATEWAY_URL, id: 'a+b & c?' }));
    const received = collect(target, 'N');
    await Promise.all([sender.ready, target.ready]);
    const send = (data) => sender.sendObject({ target: 'a+b & c?', prefix: 'N', data });

    link.dropReplies();
    const first = send('first');
    await until(() => received.length === 1);
    link.cut();
    await first;
    await send('second');

    await until(() => received.includes('second'));
    assert.deepEqual(received, ['first', 'second']);
  });

  test('an inbox keeps a message until its prefix has a handler', async (t) => {
    const peer = closing(t, new Peer({ url: GATEWAY_URL, id: 'Ölaf the 2nd', hosted: true }));
    const inbox = async () =>
      (await rest('GET', `${GATEWAY_URL}/v1/peers/${encodeURIComponent(peer.id)}/inbox`)).messages;
    const early = collect(peer, 'EARLY');
    await peer.sendObject({ target: peer.id, prefix: 'LATE', data: { kept: [] } });
    await peer.sendObject({ target: peer.id, prefix: 'EARLY', data: null });
    await until(async () => (await inbox()).length === 1);
    assert.deepEqual(early, [null]);

    const late = collect(peer, 'LATE');

    await until(async () => (await inbox()).length === 0);
    assert.deepEqual(late, [{ kept: [] }]);
  });

  test('groups and the ignore list hold across a reconnect, which reports a gap', async (t) => {
    await rest('POST', `${BUS_URL}/v1/buses`, { path: '/guild' });
    const link = await faultyLink(t, GATEWAY_URL);
    const member = closing(t, new Peer({ url: link.url, id: 'member' }));
    const [herald, pest] = ['herald', 'pest'].map((id) => closing(t, new Peer({ url: GATEWAY_URL, id })));
    const [gaps, received] = [heard(member, 'gap'), collect(member, 'with, comma')];
    await Promise.all([member.join('/guild'), member.ignore(['pest'])]);

    link.cut();
    await until(() => gaps.length > 0);
    await pest.sendObject({ target: '/guild', prefix: 'with, comma', data: 'noise' });
    await herald.sendObject({ target: '/guild', prefix: 'with, comma', data: 'news' });

    await until(() => received.length > 0);
    assert.deepEqual([received, gaps], [['news'], [{ group: '/guild' }]]);
    await assert.rejects(member.join('/no-such-guild'), { code: 'not-found' });
  });

  test('of two groups that have moved, one is left at once and the other loses nothing', async (t) => {
    const groups = ['/left', '/kept'];
    const member = closing(t, new Peer({ url: GATEWAY_URL, id: 'mover' }));
    const received = collect(member, 'N');
    member.handle('N', () => member.leave('/left'));
    await rest('POST', `${BUS_URL}/v1/buses`, { path: '/world' });
    for (const path of groups) {
      await rest('POST', `${BUS_URL}/v1/buses`, { path });
      await member.join(path);
      await rest('POST', `${BUS_URL}/v1/attach`, { parent: '/world', child: path });
    }

    // As one batch, all of them are on their way before the first handler leaves.
    const buses = ['/world/left', '/world/left', '/world/left', '/world/kept'];
    const messages = buses.map((bus) => ({ bus, topic: 'p2p.group', data: { prefix: 'N', data: bus } }));
    await rest('POST', `${BUS_URL}/v1/messages`, messages);

    await until(() => received.includes('/world/kept'));
    assert.equal(received.indexOf('/world/left', 1), -1);
  });

  test('a peer learns why a send failed, and that it was replaced', async (t) => {
    const peer = closing(t, new Peer({ url: GATEWAY_URL, id: 'twin' }));
    const superseded = heard(peer, 'superseded');
    const send = (target) => peer.sendObject({ target, prefix: 'N', data: 1 });
    await assert.rejects(send('nobody'), { code: 'peer-offline', uncertain: false });
    await assert.rejects(send('twin'), { code: 'no-handler' });

    await closing(t, new Peer({ url: GATEWAY_URL, id: 'twin' })).ready;

    await until(() => superseded.length === 1);
    await assert.rejects(send('twin'), { code: 'closed' });
  });

  test('bytes and 64-bit integers arrive exactly, and a call that cannot be read harms no other', async (t) => {
    await rest('POST', `${BUS_URL}/v1/buses`, { path: '/exact' });
    const bus = closing(t, new BusClient({ url: BUS_URL }));
    const peer = closing(t, new Peer({ url: GATEWAY_URL, id: 'exact' }));
    const hosted = closing(t, new Peer({ url: GATEWAY_URL, id: 'exact and hosted', hosted: true }));
    const fromBus = [];
    const toPeer = (more) => (data) => peer.sendObject({ prefix: 'N', data, ...more });
    const ways = [
      [fromBus, (data) => bus.publish({ bus: '/exact', topic: 'n', data })],
      [collect(peer, 'N'), toPeer({ target: 'exact' })],
      [collect(peer, 'RELAYED'), toPeer({ prefix: 'RELAYED', interface: 'relay' })],
      [collect(peer, 'GROUP'), toPeer({ prefix: 'GROUP', target: '/exact' })],
      [collect(hosted, 'N'), toPeer({ target: 'exact and hosted' })],
    ];
    await bus.subscribe({ bus: '/exact', pattern: 'n' }, ({ data }) => fromBus.push(data));
    await Promise.all([peer.join('/exact'), hosted.ready]);
    const values = [
      Uint8Array.of(255, 0),
      { text: new TextEncoder().encode('hi'), own: { $bytes: 'aGk=' }, steamId: 76561198012345677n, far: 2 ** 60 },
    ];
    const halfAnEmoji = { 'nick\ud83d': 1 };

    for (const [received, send] of ways) {
      const [first, cut, last] = await Promise.allSettled([values[0], halfAnEmoji, values[1]].map(send));

      assert.deepEqual([first.reason, last.reason], [undefined, undefined]);
      assert.ok(cut.status === 'fulfilled' || cut.reason.status === 400, cut.reason);
      const expected = cut.reason ? values : [values[0], halfAnEmoji, values[1]];
      await until(() => received.length === expected.length);
      assert.deepEqual(received, expected);
    }
  });

  test('a registration so large that it closes the socket is refused alone', async (t) => {
    const naming = closing(t, new NamingClient({ url: NAMING_URL, watch: [] }));
    const register = (id, text) => naming.register({ service: 'sized', id, addresses: ['a:1'], metadata: { text } });

    const [large, small] = await Promise.allSettled([register('1', 'x'.repeat(5_000_000)), register('2', 'x')]);

    assert.deepEqual([large.reason.code, small.status], ['too-large', 'fulfilled']);
  });

  test('a refused handshake names its cause', async (t) => {
    const peer = closing(t, new Peer({ url: GATEWAY_URL, id: '/slash' }));
    heard(peer, 'error');

    await assert.rejects(peer.ready, { code: 'bad-request', message: /starts with '\/'/ });
  });
});
