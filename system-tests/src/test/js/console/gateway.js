import assert from 'node:assert/strict';
import { Peer } from '../../../../../libs/js/src/index.js';
import {
  HTML,
  answer,
  capture,
  counts,
  doublePress,
  doubleSubmit,
  fill,
  hurry,
  losingAnswer,
  press,
  sees,
  seesInView,
  submit,
  submitSees,
  suggests,
  toast,
} from './browser.js';
import { GATEWAY_URL, client, eventually, gateway, router } from './services.js';

export async function runPeers(job, page) {
  const inboxOf = async (id) => (await gateway('GET', `peers/${id}/inbox`)).messages.map(({ prefix }) => prefix);
  const choose = async (id) => {
    await hurry(page);
    await press(page, id, '#peers');
  };

  await job('sends a sample through the four layers, and catches up after an outage', async () => {
    await capture(page, 'gateway-empty');
    // The sample is under way for only 2 s, so the outage must begin with the first question about it.
    await page.route('**/messages/*', (route) => route.abort());
    await submit(page, '#empty', {}, 'Send a sample');

    await seesInView(page, '#send li', 'unconfirmed', 'will catch up');
    await sees(page, '#structure', '[1] "PROFILE"', '[2] {"name":"Éowyn"');
    await sees(page, '#serialized', '^1^T^N1^SPROFILE^N2^T');
    await sees(page, '#packet', 'control 1 (more follow) · 245 bytes');
    await page.locator('#packets button').last().click();
    await sees(page, '#packet', 'control 2 (the last)');
    await sees(page, '#peers li', 'Éowyn-Sample', 'hosted · wow');
    await sees(page, '#peers li', 'Faramir-Sample', 'object socket');
    await page.unroute('**/messages/*');
    await hurry(page);
    await sees(page, '#send li', 'delivered', /(\d+) of \1 packets sent/);
    await sees(page, '#outcome', 'delivered');
    await counts(page, '#packets button:not(.good)', 0);
  });

  await job('opens a received value in full', async () => {
    await press(page, 'Open', '#received li', 'PROFILE', 'Éowyn-Sample');
    await sees(page, 'dialog pre', '"level": 60', '"day": 90');
    await capture(page, 'gateway-value');
    await answer(page, 'Close');
  });

  await job('leaves the settings of a peer that is hosted already', async () => {
    await gateway('PUT', 'peers/Slow', { throttle: 'wow', ignore: ['Gríma'] });
    await submitSees(page, '#add', { peer: 'Slow' }, 'Host it', 'hosted already', 'the throttle wow');
    assert.equal((await gateway('GET', 'peers/Slow')).throttle, 'wow');

    await press(page, 'Use the throttle default', '#peer-facts');
    await toast(page, 'now has the throttle default');
    const { throttle, ignore } = await gateway('GET', 'peers/Slow');
    assert.deepEqual([throttle, ignore], ['default', ['Gríma']]);
  });

  await job('brings no removed peer back by changing its throttle', async () => {
    await submit(page, '#add', { peer: 'Brief' }, 'Host it');
    // The button is kept, since the next poll takes it off the page.
    const button = await page.getByText('Use the throttle wow').evaluateHandle((shown) => {
      return Object.assign(shown.cloneNode(), { onclick: shown.onclick });
    });
    await gateway('DELETE', 'peers/Brief');
    await button.evaluate((kept) => kept.click());

    await toast(page, 'Brief is no longer hosted');
    assert.deepEqual((await gateway('GET', 'peers?find=Brief')).peers, []);
  });

  await job('counts and shows an inbox, and removes nothing', async () => {
    await submitSees(page, '#add', { peer: 'Ben' }, 'Host it', 'Hosted Ben');
    const mail = Array.from({ length: 60 }, (_, data) => ({ target: 'Ben', prefix: 'MAIL', data }));
    await Promise.all(mail.map((message) => gateway('POST', 'peers/Slow/messages', message)));
    await choose('Ben');

    await sees(page, '#inbox-count', '60 messages');
    await capture(page, 'gateway-full');
    await press(page, 'Show more', '#inbox', '50 of 60 shown');
    await counts(page, '#inbox li', 60);
    assert.equal((await inboxOf('Ben')).length, 60);
  });

  await job("connects as another peer without the earlier one's messages, and undoes that", async () => {
    await press(page, 'Connect this page as it', '#peer-facts');
    await toast(page, 'Connected as Ben');
    await press(page, 'Show more', '#received', '50 of 60 shown');
    await counts(page, '#received li', 60);
    assert.doesNotMatch(await page.locator('#received').textContent(), /PROFILE/);
    assert.equal(await page.locator('#received time').count(), 0);
    const route = ['sender', 'target'].map((name) => page.locator(`#send [name=${name}]`).inputValue());
    assert.deepEqual(await Promise.all(route), ['Éowyn-Sample', 'Faramir-Sample']);

    await press(page, 'Disconnect', '#receiver');
    await toast(page, 'Disconnected');
    await eventually(async () => !(await gateway('GET', 'peers/Ben')).connected);
    assert.equal((await inboxOf('Ben')).length, 60);
  });

  await job('clears from an inbox what it has counted, once that is confirmed', async () => {
    await press(page, 'Clear', '#inbox-actions');
    await sees(page, 'dialog', 'Clear 60 messages from the inbox of Ben?');
    await gateway('POST', 'peers/Slow/messages', { target: 'Ben', prefix: 'LATE', data: 1 });
    await answer(page, 'Clear');

    await toast(page, 'Cleared 60 messages');
    assert.deepEqual(await inboxOf('Ben'), ['LATE']);
  });

  await job('sends once for a double click, a lost answer or an outage, and says what became of each', async () => {
    await fill(page, '#send', { sender: 'Slow', target: 'Ben', prefix: 'CLICKED', data: '1' });
    await doubleSubmit(page, '#send', 'Send');
    await seesInView(page, '#send li', 'delivered', 'CLICKED: Slow → Ben');
    await losingAnswer(page, /\/messages\?/, () => submit(page, '#send', { prefix: 'LOST' }, 'Send'));
    await seesInView(page, '#send li', 'delivered', 'LOST');

    await page.context().setOffline(true);
    await submit(page, '#send', { prefix: 'OFFLINE' }, 'Send');
    await sees(page, '#send li', 'unconfirmed', 'OFFLINE');
    await page.context().setOffline(false);
    await sees(page, '#send li', 'delivered', 'OFFLINE');

    assert.deepEqual(await inboxOf('Ben'), ['LATE', 'CLICKED', 'LOST', 'OFFLINE']);
  });

  await job("says why a message was not sent in the form's words, but not of one that may have been", async () => {
    await submit(page, '#send', { prefix: '*' }, 'Send');
    await seesInView(page, '#send li', 'not sent', '*: Slow');
    await sees(page, '#layers-card:has(#layers[hidden]) #empty');
    await submit(page, '#send', { prefix: 'NOTE', target: '<i>nobody' }, 'Send');
    await seesInView(page, '#send li', 'not sent', '<i>nobody', 'neither hosted nor connected');
    await submit(page, '#send', { sender: 'Stranger', target: 'Ben' }, 'Send');
    await seesInView(page, '#send li', 'not sent', 'is not hosted. Press “Host it” first.');

    const json = { code: 'link-lost', detail: 'The link went down.' };
    await page.route(/\/messages\?/, (route) => route.fulfill({ status: 503, json }), { times: 1 });
    await submit(page, '#send', { sender: 'Stranger', prefix: 'DOUBT' }, 'Send');
    await sees(page, '#send li', 'unknown', 'DOUBT', 'may have been sent');
    await submitSees(page, '#add', { peer: '..' }, 'Host it', 'cannot stand in a URL');
  });

  await job('repeats no send once the service may have forgotten its key', async () => {
    await page.context().setOffline(true);
    await submit(page, '#send', { sender: 'Slow', prefix: 'STALE' }, 'Send');
    await sees(page, '#send li', 'unconfirmed', 'STALE');
    await page.evaluate('{ const { now } = Date; Date.now = () => now() + 4 * 60_000 + 1; }');
    await page.context().setOffline(false);

    await sees(page, '#send li', 'unknown', 'STALE', 'too late to repeat it');
    assert.equal((await inboxOf('Ben')).includes('STALE'), false);
  });

  await job('pages and searches the peers', async () => {
    await Promise.all(Array.from({ length: 55 }, (_, index) => gateway('PUT', `peers/zealot-${100 + index}`)));
    await hurry(page);
    await press(page, 'Show more', '#peers', '50 shown');
    await sees(page, '#peers li', 'zealot-154');

    await page.locator('#find').fill(' LOT-15 ');
    await counts(page, '#peers li', 5);
    await gateway('PUT', 'peers/zealot-155');
    await suggests(page, '#send [name=sender]', 'T-155', 'zealot-155');
    await counts(page, '#peers li', 6);
    await page.locator('#find').fill('');
  });

  await job('shows, adds and removes the members of a group, and sets its history', async (t) => {
    // The router's console begins without any bus.
    await eventually(() => router('GET', 'buses/ship'));
    await router('POST', 'buses', { path: '/realm/guild' });
    await client(t, Peer, { url: GATEWAY_URL, id: 'Ann' }).join('/realm/guild');
    await submit(page, '#group', { bus: '/realm/nil' }, 'Show members');
    await sees(page, '#members', "“The group's bus” names no bus", "bus router's console");
    assert.equal(await page.locator('#member').isVisible(), false);
    await submit(page, '#group', { bus: '/realm/guild' }, 'Show members');
    await submitSees(page, '#member', { peer: 'Ben', role: 'listener' }, 'Add', 'Ben is a listener');
    await submitSees(page, '#history', { history: '20' }, 'Keep', 'keeps its last 20 messages');

    await sees(page, '#members li', 'Ann', 'member', 'online');
    await press(page, 'Remove', '#members li', 'Ben', 'listener');
    await answer(page, 'Remove', 'Remove Ben from /realm/guild?');
    await toast(page, 'Removed Ben');
    await counts(page, '#members li', 1);
  });

  await job('kicks, bans, and lifts one ban for a double click', async (t) => {
    const cheat = client(t, Peer, { url: GATEWAY_URL, id: 'Cheat' });
    const removed = new Promise((resolve) => cheat.on('removed', resolve));
    await cheat.ready;
    await choose('Cheat');
    await press(page, 'Connect this page as it', '#peer-facts');
    await answer(page, 'Cancel', 'connected elsewhere');
    await press(page, 'Kick or ban', '#peer-facts');
    await fill(page, '#ban', { reason: 'Too fast' });
    await press(page, 'Kick', '#ban');
    await answer(page, 'Kick', 'Kick Cheat?', 'Too fast');
    await seesInView(page, '#ban output', 'Kicked Cheat');
    assert.deepEqual(await removed, { code: 'kicked', reason: 'Too fast' });

    await page.locator('#ban [name=seconds]').fill('3d');
    await page.keyboard.press('Enter');
    await answer(page, 'Ban', 'Ban Cheat for 3 days?', 'no reason');
    await seesInView(page, '#ban output', 'Banned Cheat');
    await sees(page, '#peer-facts', 'banned', 'until');
    await capture(page, 'gateway-games');
    await gateway('PUT', 'bans/Troll', {});
    await hurry(page);
    await sees(page, '#bans li:first-child:not(:only-child)', 'Cheat', 'until');
    await doublePress(page, page.locator('#bans li:first-child button'), () => toast(page, 'Lifted the ban of Cheat'));
    await page.locator('#find-ban').fill('eat');
    await sees(page, '#bans', 'No banned peer');
    await page.locator('#find-ban').fill(' ROL');
    await sees(page, '#bans li', 'Troll');
  });

  await job('shows markup as text, keeps a 64-bit number whole, and removes a peer', async () => {
    const data = '["</pre><img src=x onerror=alert(1)>", 9007199254740993]';
    await submit(page, '#add', { peer: HTML }, 'Host it');
    await submit(page, '#send', { sender: HTML, target: HTML, prefix: HTML, data }, 'Send');

    await sees(page, '#structure', data);
    await sees(page, '#serialized', '</pre><img~`src=x', '9007199254740993');
    await sees(page, '#inbox li', HTML, '</pre><img src=x', '9007199254740993');
    await press(page, 'Remove', '#peer-facts');
    await answer(page, 'Remove', HTML);
    await toast(page, `Removed ${HTML}`);
    assert.deepEqual((await gateway('GET', 'peers?find=onerror')).peers, []);
  });
}
