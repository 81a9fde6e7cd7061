// Once a program has unsubscribed, left or closed, its handler is not called again.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient, NamingClient, Peer } from '../src/index.js';
import { admit, fakeNetwork, grant, greet, heard } from './network.js';

const toGroup = (group) => ({ type: 'object', sender: 'Faramir', prefix: 'P', data: group, group });

const moved = (group, bus) => ({ type: 'moved', group, bus });

async function member(network, ...groups) {
  const peer = new Peer(network.peerOptions);
  const received = [];
  peer.handle('P', (data) => received.push(data));
  groups.forEach((group) => peer.join(group));
  const socket = await admit(network);
  grant(socket, 'join');
  return { peer, socket, received };
}

for (const way of ['unsubscribe', 'close']) {
  test(`after ${way}, the rest of a batch reaches nobody`, async (t) => {
    const network = fakeNetwork(t);
    const bus = new BusClient(network.options);
    const [gaps, ended, received] = [heard(bus, 'gap'), heard(bus, 'ended'), []];
    const subscribed = bus.subscribe({ bus: '/A' }, ({ data }) => {
      received.push(data);
      (way === 'close' ? bus : subscription)[way]();
    });
    const socket = await network.accept();
    const [{ sub }] = grant(socket, 'subscribe');
    const subscription = await subscribed;

    socket.push(
      ...[1, 2].map((data) => ({ type: 'message', sub, cursor: 'c', data })),
      { type: 'gap', sub, cursor: 'c' },
      { type: 'error', sub, code: 'bus-gone' },
    );

    assert.deepEqual([received, gaps, ended], [[1], [], []]);
  });
}

test('what was on its way to a group that is left reaches nobody', async (t) => {
  const { peer, socket, received } = await member(fakeNetwork(t), '/realm/guild');
  const [gaps, ended] = [heard(peer, 'gap'), heard(peer, 'ended')];

  peer.leave('/realm/guild');
  socket.push(
    ...['/realm/guild', '/realm', '/moved'].map(toGroup),
    { type: 'gap', group: '/realm/guild' },
    { type: 'error', group: '/realm/guild', code: 'bus-gone' },
    { type: 'object', sender: 'Faramir', prefix: 'P', data: 'direct' },
  );

  assert.deepEqual([received, gaps, ended], [['direct'], [], []]);
});

test('leaving one group costs no message of another, even if that has moved', async (t) => {
  const { peer, socket, received } = await member(fakeNetwork(t), '/realm/guild', '/realm/guildhall', '/party');

  peer.leave('/realm/guild');
  socket.push(moved('/party', '/moved'), ...['/realm/guild', '/realm', '/realm/guildhall', '/moved'].map(toGroup));
  grant(socket, 'leave');
  socket.push(moved('/party', '/realm/guild'), toGroup('/realm/guild'));

  assert.deepEqual(received, ['/realm', '/realm/guildhall', '/moved', '/realm/guild']);
});

test('a group that has moved is not heard once it is left, beside one that stays', async (t) => {
  const { peer, socket, received } = await member(fakeNetwork(t), '/guild', '/party');
  const gaps = heard(peer, 'gap');
  socket.push(moved('/party', '/world/party'));

  peer.leave('/guild');
  socket.push(moved('/guild', '/world/guild'), ...['/world/guild', '/world', '/world/party'].map(toGroup));
  socket.push(moved('/guild', '/party'), toGroup('/party'));

  assert.deepEqual([received, gaps], [['/world', '/world/party'], []]);
});

test('a group that has moved can be left by the path that its messages have', async (t) => {
  const { peer, socket, received } = await member(fakeNetwork(t), '/guild', '/party');
  socket.push(moved('/guild', '/world/guild'));

  peer.leave('/world/guild');
  socket.push(...['/world/guild', '/party'].map(toGroup));

  assert.deepEqual(received, ['/party']);
  assert.deepEqual(
    grant(socket, 'leave').map(({ bus }) => bus),
    ['/guild'],
  );
});

test('a group gets a gap if its move is told only after its copy of a message was discarded', async (t) => {
  const { peer, socket, received } = await member(fakeNetwork(t), '/guild', '/party', '/raid');
  const gaps = heard(peer, 'gap');

  peer.leave('/guild');
  socket.push(moved('/guild', '/world/guild'), toGroup('/world'));
  socket.push(moved('/party', '/world/party'), moved('/raid', '/dungeon/raid'));

  assert.deepEqual([received, gaps], [[], [{ group: '/party' }]]);
});

test('a group that is joined again is at its own path, wherever the bus that it left has gone', async (t) => {
  const { peer, socket, received } = await member(fakeNetwork(t), '/guild');
  socket.push(moved('/guild', '/old'));

  peer.leave('/guild');
  peer.join('/guild');
  socket.push(toGroup('/old'), moved('/guild', '/older'), ...['/older', '/guild'].map(toGroup));

  assert.deepEqual(received, ['/guild']);
});

for (const way of ['removes it', 'leaves the group', 'closes the peer']) {
  test(`a handler is not called once the one before it ${way}`, async (t) => {
    const { peer, socket, received } = await member(fakeNetwork(t), '/guild');
    const ways = {
      'removes it': () => remove(),
      'leaves the group': () => peer.leave('/guild'),
      'closes the peer': () => peer.close(),
    };
    peer.handle('P', ways[way]);
    const remove = peer.handle('*', () => received.push('too late'));

    socket.push(toGroup('/guild'));

    assert.deepEqual(received, ['/guild']);
  });
}

test('a listener is not called once the one before it has removed it, or closed the client', async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient(network.options);
  const calls = [];
  naming.on('changes', () => remove());
  const remove = naming.on('changes', () => calls.push('removed'));
  naming.on('changes', () => calls.push('closing') && naming.close());
  ['changes', 'sync', 'current'].forEach((name) => naming.on(name, () => calls.push(name)));

  await greet(network, 'a', [{ service: 'zone', id: '1' }]);

  assert.deepEqual(calls, ['closing']);
});
