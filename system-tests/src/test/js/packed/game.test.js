import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { GatewayAdmin, Peer, ResponderError } from 'shardwire';
import { BUS_URL, GATEWAY_URL, closing, faultyLink, heard, rest, until } from './support.js';

const admin = new GatewayAdmin({ url: GATEWAY_URL });
const player = (t, id, url = GATEWAY_URL) => closing(t, new Peer({ url, id }));

describe('a game on the real gateway', { concurrency: true, timeout: 90_000 }, () => {
  test('calls and messages each need a handler of their own kind', async (t) => {
    const [buyer, seller] = [player(t, 'buyer'), player(t, 'seller')];
    const seen = [];
    seller.handle('NOTE', (data, _, { transient, replaces }) => seen.push([data, transient, replaces]));
    seller.serve('BUY', (item, sender) =>
      item ? `${item} for ${sender}` : Promise.reject(new ResponderError('what')),
    );
    await Promise.all([buyer.ready, seller.ready]);
    const to = (prefix, data = null) => ({ target: 'seller', prefix, data });

    assert.deepEqual(await buyer.request(to('BUY', 'rope')), { data: 'rope for buyer' });
    await assert.rejects(buyer.request(to('BUY')), (error) => error.responder.code === 'what');
    await assert.rejects(buyer.request(to('NOTE')), { code: 'no-responder', uncertain: false });
    await assert.rejects(buyer.sendObject(to('BUY')), { code: 'no-handler' });
    assert.equal(await buyer.sendObject({ ...to('NOTE', 1), transient: true, replaces: 'me' }), true);
    assert.equal(await admin.send('wind', { ...to('NOTE', 2), transient: true }), true);
    assert.equal(await buyer.sendObject({ ...to('NOTE'), target: 'nobody', transient: true }), false);

    await until(() => seen.length === 2);
    assert.deepEqual(seen, [
      [1, true, 'me'],
      [2, true, undefined],
    ]);
  });

  test('a player who was away learns of its groups, and of each message once', async (t) => {
    const [kept, lost] = ['/party-kept', '/party-lost'];
    for (const path of [kept, lost]) {
      await rest('POST', `${BUS_URL}/v1/buses`, { path });
      await admin.addMember(path, 'scout');
    }
    await Promise.all([admin.setHistory(kept, 10), admin.host('crier')]);
    const say = (data) => admin.send('crier', { target: kept, prefix: 'CHAT', data });
    await say('before');
    const link = await faultyLink(t, GATEWAY_URL);
    const scout = player(t, 'scout', link.url);
    const [joined, left, gaps, chat] = [heard(scout, 'joined'), heard(scout, 'left'), heard(scout, 'gap'), []];
    scout.handle('CHAT', (data) => chat.push(data));
    await Promise.all([scout.join(kept, { last: 10, presence: true }), scout.join(lost)]);
    await say('live');
    await until(() => chat.length === 2 && joined.length === 2);

    link.dropReplies();
    await Promise.all([say('missed'), admin.removeMember(lost, 'scout')]);
    await admin.addMember(kept, 'guest', { role: 'listener' });
    link.cut();

    await until(() => left.length > 0 && scout.members(kept).length === 2);
    assert.deepEqual([chat, left, gaps], [['before', 'live', 'missed'], [{ group: lost }], [{ group: kept }]]);
    assert.deepEqual(scout.members(kept), await admin.members(kept));
    await until(async () => (await admin.members(lost)).length === 0);
  });

  test('a friend sees a cheater come and be banned, and the ban holds until it is lifted', async (t) => {
    const friend = player(t, 'friend');
    const presence = heard(friend, 'presence');
    await friend.watch(['cheater']);
    const cheater = player(t, 'cheater');
    const removed = heard(cheater, 'removed');
    await until(() => presence.length === 2);

    const ban = await admin.ban('cheater', { reason: 'Flying', seconds: 600 });

    await until(() => presence.length === 3 && removed.length === 1);
    assert.deepEqual(
      presence.map(({ online }) => online),
      [false, true, false],
    );
    assert.deepEqual(removed, [{ code: 'banned', reason: 'Flying', until: ban.until }]);
    assert.deepEqual([await admin.getBan('cheater'), (await admin.bans()).bans], [ban, [ban]]);
    await assert.rejects(player(t, 'cheater').ready, { code: 'banned' });
    assert.equal(await admin.kick('cheater'), false);
    assert.deepEqual([await admin.unban('cheater'), await admin.unban('cheater')], [true, false]);
    assert.equal(await admin.getBan('cheater'), undefined);
    await player(t, 'cheater').ready;
  });
});
