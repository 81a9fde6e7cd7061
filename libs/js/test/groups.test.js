import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Peer } from '../src/index.js';
import { admit, connectPeer, fakeNetwork, grant, heard, outcome } from './network.js';

const joined = (group, role = 'member') => ({ type: 'joined', group, role });
const chat = (id, history) => ({ type: 'object', id, sender: 'Ann', prefix: 'CHAT', group: '/a', data: id, history });
const member = (id, online = true) => ({ id, role: 'member', online });

function story(peer) {
  const told = [];
  ['joined', 'left', 'gap', 'ended'].forEach((name) => peer.on(name, ({ group }) => told.push(`${name} ${group}`)));
  return told;
}

test('a reconnect tells which groups were kept, lost and gained, and joins no lost one', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  socket.push(...['/kept', '/joined', '/lost'].map((group) => joined(group)));
  ['/joined', '/lost'].forEach((group) => peer.join(group, { presence: true }));
  grant(socket, 'join');
  const told = story(peer);
  socket.drop();

  const second = await admit(network, { joining: true });
  assert.deepEqual(second.take('join'), []);
  second.push(joined('/kept', 'listener'), joined('/joined'), joined('/new'), { type: 'joined-end' });

  assert.deepEqual(
    grant(second, 'join').map(({ bus, presence }) => [bus, presence]),
    [['/joined', true]],
  );
  assert.deepEqual(told.splice(0), ['gap /kept', 'joined /kept', 'gap /joined', 'joined /new', 'left /lost']);
  second.drop();
  assert.deepEqual((await admit(network)).take('join'), []);
  assert.deepEqual(told, ['left /kept', 'left /joined', 'left /new']);
});

test('left ends a group that was joined by claim, and undoes a join that is under way', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  peer.join('/a');
  grant(socket, 'join');
  await network.pass(0);
  socket.push(joined('/b'));
  const late = outcome(peer.join('/b'));

  socket.push({ type: 'left', group: '/a' }, { type: 'left', group: '/b' });

  assert.deepEqual([(await late).code, socket.take('leave').map(({ bus }) => bus)], ['cancelled', ['/a', '/b']]);
  socket.drop();
  assert.deepEqual((await admit(network)).take('join'), []);
});

test("a server's group cannot be left, and is heard while another is being left", async (t) => {
  const { peer, socket } = await connectPeer(t);
  const seen = [];
  peer.handle('CHAT', (data) => seen.push(data));
  peer.join('/b');
  grant(socket, 'join');
  socket.push(joined('/a'));

  assert.throws(() => peer.leave('/a'), { code: 'forbidden' });
  peer.leave('/b');
  socket.push(chat('1'));

  assert.deepEqual(seen, ['1']);
});

test('a message is handled once, whether it comes live, as history or both, until the group is left', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const seen = [];
  peer.handle('CHAT', (data, _, { history }) => seen.push(history ? `old ${data}` : data));
  peer.join('/a', { last: 5 });
  socket.push(chat('1', true), chat('1'), chat('2'));
  grant(socket, 'join');
  socket.drop();

  const second = await admit(network);
  second.push(chat('1', true), chat('2', true), chat('3', true));
  assert.equal(grant(second, 'join')[0].last, 5);
  assert.deepEqual(seen.splice(0), ['old 1', '2', 'old 3']);
  peer.leave('/a');
  peer.join('/a', { last: 1 });
  grant(second, 'leave');
  second.push(chat('3', true));

  assert.deepEqual(seen, ['old 3']);
});

test('the member list follows each change, and a new socket reports only what differs', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const [lists, changes] = [heard(peer, 'members'), heard(peer, 'presence')];
  heard(peer, 'gap');
  const group = '/a';
  peer.join(group, { presence: true });
  socket.push({ type: 'members', group, members: [member('Bob'), member('Cy')] });
  grant(socket, 'join');
  socket.push({ type: 'presence', group, peer: 'Ann', online: true, role: 'member' });
  assert.deepEqual(peer.members('a/'), [member('Ann'), member('Bob'), member('Cy')]);

  for (let last = socket, round = 0; round < 2; round++) {
    last.drop();
    last = await admit(network);
    last.push({ type: 'members', group, members: [member('Ann'), member('Bob', false)] });
    grant(last, 'join');
  }

  assert.deepEqual(changes, [
    { group, peer: 'Ann', online: true, role: 'member' },
    { group, peer: 'Bob', online: false, role: 'member' },
    { group, peer: 'Cy', online: false },
  ]);
  assert.deepEqual(
    lists.map(({ members }) => members.length),
    [2, 3, 2],
  );
  peer.leave(group);
  assert.deepEqual(peer.members(group), []);
});

test('a watch is repeated on a new socket, which reports only real changes', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const changes = heard(peer, 'presence');
  const answer = (to, states) => {
    to.push(...Object.entries(states).map(([id, online]) => ({ type: 'presence', peer: id, online })));
    assert.deepEqual(grant(to, 'watch')[0].peers, Object.keys(states));
    return changes.splice(0).map((change) => `${change.peer} ${change.online}`);
  };
  peer.watch(['Ann', 'Bob']);
  assert.deepEqual(answer(socket, { Ann: true, Bob: false }), ['Ann true', 'Bob false']);
  socket.drop();

  const second = await admit(network);
  assert.deepEqual(answer(second, { Ann: true, Bob: true }), ['Bob true']);
  peer.watch([]);
  answer(second, {});
  peer.watch(['Ann']);
  assert.deepEqual(answer(second, { Ann: true }), ['Ann true']);
});

test('a peer announces its ignore list, and does not stay hidden if the list is refused', async (t) => {
  const network = fakeNetwork(t);
  const refused = outcome(new Peer(network.peerOptions).ignore(['/nonsense']));
  const first = await admit(network);

  first.refuse(first.take('ignore')[0], 400, 'bad-request');
  await refused;
  await admit(network);

  assert.deepEqual(
    network.sockets.map(({ url }) => url.searchParams.get('ignoring')),
    ['true', null],
  );
});

test("a transient message that crosses its sender's removal is dropped, and a later one is a mistake", async (t) => {
  const { peer, socket } = await connectPeer(t);
  const send = () => peer.sendObject({ target: '/a', prefix: 'POS', data: 1, transient: true });
  socket.push(joined('/a'));
  const crossing = send();
  socket.push({ type: 'left', group: '/a' });
  const later = outcome(send());

  socket.take('send').forEach((sent) => socket.refuse(sent, 403, 'forbidden'));

  assert.deepEqual([await crossing, (await later).code], [false, 'forbidden']);
});

test('a repeated join that crosses a left is taken back', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  peer.join('/a');
  grant(socket, 'join');
  socket.drop();
  const second = await admit(network);

  second.push({ type: 'left', group: '/a' });

  assert.deepEqual(
    second.sent.map(({ type }) => type),
    ['join', 'leave'],
  );
});

test('a repeated join that is over the budget is tried again, but not for ever', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  ['/a', '/b'].forEach((group) => peer.join(group, { last: 50 }));
  grant(socket, 'join');
  const told = story(peer);
  socket.drop();
  const second = await admit(network);

  for (let round = 0; round < 100; round++) {
    for (const join of second.take('join')) {
      if (join.bus === '/a' && round === 3) {
        second.ok(join);
      } else {
        second.refuse(join, 429, 'too-many');
      }
    }
    await network.pass(500);
  }

  assert.deepEqual(told, ['gap /a', 'ended /b']);
});

test('a peer with a role stays in its group if its repeated join is refused', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const [errors, told, seen] = [heard(peer, 'error'), story(peer), []];
  peer.handle('CHAT', (data) => seen.push(data));
  socket.push(joined('/a'));
  peer.join('/a', { presence: true });
  grant(socket, 'join');
  socket.drop();
  const second = await admit(network, { joining: true });
  second.push(joined('/a'));

  second.refuse(second.take('join')[0], 404, 'not-found');
  second.push({ ...chat('1'), transient: true });

  assert.deepEqual([errors.map(({ code }) => code), told, seen], [['not-found'], ['joined /a', 'gap /a'], ['1']]);
});

test('live messages that came before the longest history are not handled again', async (t) => {
  const { peer, socket } = await connectPeer(t);
  const seen = [];
  peer.handle('CHAT', (data) => seen.push(data));
  const history = (first) => Array.from({ length: 1_000 }, (_, i) => chat(`${first + i}`, true));

  socket.push(joined('/a'), chat('1000'), ...history(1), chat('1001'), ...history(2));

  assert.equal(seen.length, 1_001);
});

test('a move is told, and the role goes with the new path', async (t) => {
  const { peer, socket } = await connectPeer(t);
  const moves = heard(peer, 'moved');
  socket.push(joined('/a'), { type: 'moved', group: '/a', bus: '/b' });

  const crossing = peer.sendObject({ target: '/b/', prefix: 'POS', data: 1, transient: true });
  socket.refuse(socket.take('send')[0], 403, 'forbidden');

  assert.deepEqual([moves, await crossing], [[{ group: '/a', bus: '/b' }], false]);
});

test('joins with a history are announced and sent at once, and those of lost roles end as left', async (t) => {
  const { network, peer, socket } = await connectPeer(t);
  const groups = ['/kept', '/lost', '/claimed'];
  socket.push(...[...groups, '/plain'].map((group) => joined(group)));
  groups.forEach((group) => peer.join(group, { last: 5 }));
  peer.join('/plain');
  grant(socket, 'join');
  const [told, errors] = [story(peer), heard(peer, 'error')];
  socket.drop();

  const second = await admit(network, { joining: true });
  const [kept, lost, claimed, ...others] = second.take('join');
  second.push(joined('/kept'));
  second.ok(kept);
  second.refuse(lost, 403, 'forbidden');
  second.ok(claimed);
  second.push(joined('/plain'), { type: 'joined-end' });

  assert.deepEqual([second.url.searchParams.get('joins'), others, errors], ['3', [], []]);
  assert.deepEqual(told, ['gap /kept', 'gap /plain', 'left /lost', 'left /claimed']);
  assert.deepEqual(
    second.sent.map(({ type, bus }) => `${type} ${bus}`),
    ['join /plain', 'leave /claimed'],
  );
});

test("a message that crosses a leave is in the next join's history", async (t) => {
  const { peer, socket } = await connectPeer(t);
  const old = [];
  peer.handle('CHAT', (data, _, { history }) => history && old.push(data));
  peer.join('/a');
  grant(socket, 'join');

  peer.leave('/a');
  peer.join('/a', { last: 2 });
  socket.push(chat('2'));
  grant(socket, 'leave');
  socket.push(chat('1', true), chat('2', true));

  assert.deepEqual(old, ['1', '2']);
});

test('asking for an inbox shows no gap', async (t) => {
  const network = fakeNetwork(t);
  fetch.mock.mockImplementation(async () => ({ ok: true, text: () => '{}' }));
  const told = story(new Peer({ ...network.peerOptions, hosted: true }));

  for (const hosted of [false, true]) {
    (await admit(network, { hosted, joining: true })).push(joined('/a'), { type: 'joined-end' });
  }

  assert.deepEqual(told, ['joined /a']);
});
