import assert from 'node:assert/strict';
import { env, kill } from 'node:process';
import { test } from 'node:test';
import { HTML, openSite, sees, submit } from '../console/browser.js';
import { until } from '../packed/support.js';

const { LOBBY_URL, OPERATOR_KEY, ZONE_1_PID } = env;

const logIn = (page, name) => submit(page, '#login', { name }, 'Play');
const figure = (page, name) => page.locator('#field > g').filter({ hasText: name });
const seesAt = (page, name, { x, y }) => sees(page, `#field > g[transform="translate(${x} ${y})"]`, name);
const post = (call, fields, headers) =>
  fetch(`${LOBBY_URL}/${call}`, { method: 'POST', headers, body: new URLSearchParams(fields) });

async function enter(page, name) {
  await logIn(page, name);
  await figure(page, name).waitFor();
}

/** Clicks the field, and gives the point in the field's own units. */
async function walk(page, across, down) {
  const box = await page.locator('#field').boundingBox();
  const [x, y] = [Math.round(box.x + box.width * across), Math.round(box.y + box.height * down)];
  await page.mouse.click(x, y);
  const scale = 800 / box.width;
  return { x: Math.round((x - box.x) * scale), y: Math.round((y - box.y) * scale) };
}

test('two players play the arena', async (t) => {
  const [ann, bob] = [await openSite(t, LOBBY_URL), await openSite(t, LOBBY_URL)];
  const faults = [];
  [ann, bob].forEach((page) => page.on('pageerror', (error) => faults.push(error.stack)));

  await chatAndMailWaitForAPlayerWhoIsAway(ann, bob);
  await strayMessagesAreNeitherShownNorKept(ann, bob);
  await eachSeesTheOtherWalk(ann, bob);
  await theZoneSellsWhatAPlayerCanPayFor(ann, bob);
  await theyGoOnInTheOtherZoneWithWhatTheyBought(ann, bob);
  await onlyTheOperatorBansAndANewLoginDoesNotHelp(ann, bob);

  assert.deepEqual(faults, []);
});

async function chatAndMailWaitForAPlayerWhoIsAway(ann, bob) {
  await enter(bob, 'Bob');
  await enter(ann, 'Ann');
  await sees(ann, '#members', 'Bob');
  await bob.reload();
  await ann.locator('#members li', { hasText: 'Bob' }).waitFor({ state: 'detached' });
  await submit(ann, '#say', { text: HTML }, 'Say');
  await submit(ann, '#write', { to: 'Bob', text: 'Meet me in the middle' }, 'Send');
  await Promise.all([sees(ann, '#chat', HTML), sees(ann, '#notice', 'Sent to Bob')]);

  await enter(bob, 'Bob');

  await Promise.all([sees(bob, '#chat', 'Ann', HTML), sees(bob, '#mail', 'Ann', 'Meet me in the middle')]);
  await Promise.all([ann, bob].map((page) => sees(page, '#members', 'Ann', 'Bob')));
  await submit(bob, '#say', { text: 'Here I am' }, 'Say');
  await Promise.all([ann, bob].map((page) => sees(page, '#chat', 'Here I am')));
  assert.deepEqual(await bob.locator('#chat li').allTextContents(), [`Ann ${HTML}`, 'Bob Here I am']);
}

async function strayMessagesAreNeitherShownNorKept(ann, bob) {
  const login = await (await post('login', { name: 'Eve' })).json();
  await ann.evaluate(async ({ gateway, token }) => {
    const { Peer } = await import('shardwire');
    const eve = new Peer({ url: gateway, token });
    await eve.sendObject({ target: '/arena/hall', prefix: 'MAIL', data: 'Stray' });
    for (const [prefix, data] of Object.entries({ CHAT: 'Stray', JUNK: 'Stray', MAIL: 'The last' })) {
      await eve.sendObject({ target: 'Bob', prefix, data });
    }
    eve.close();
  }, login);

  await sees(bob, '#mail', 'The last');
  assert.equal(await bob.getByText('Stray').count(), 0);
  const { token } = await (await post('login', { name: 'Bob' })).json();
  const inbox = () => fetch(`${login.gateway}/v1/peers/Bob/inbox`, { headers: { Authorization: `Bearer ${token}` } });
  await until(async () => (await (await inbox()).json()).messages.length === 0);
}

async function eachSeesTheOtherWalk(ann, bob) {
  await seesAt(bob, 'Ann', await walk(ann, 0.25, 0.25));
  await seesAt(ann, 'Bob', await walk(bob, 0.75, 0.5));
}

async function theZoneSellsWhatAPlayerCanPayFor(ann, bob) {
  await submit(ann, '#shop', {}, 'Sword, 50');
  await Promise.all([sees(ann, '#notice', '50 gold left'), sees(bob, '#field > .sword', 'Ann')]);
  await submit(ann, '#shop', {}, 'Shield, 60');
  await sees(ann, '#notice', 'The shield costs 60 gold.');
}

async function theyGoOnInTheOtherZoneWithWhatTheyBought(ann, bob) {
  await Promise.all([ann, bob].map((page) => sees(page, '#zone', 'zone-1')));

  kill(Number(ZONE_1_PID), 'SIGKILL');

  await Promise.all([ann, bob].map((page) => sees(page, '#zone', 'zone-2')));
  await seesAt(bob, 'Ann', await walk(ann, 0.5, 0.75));
  await submit(ann, '#shop', {}, 'Hat, 30');
  await Promise.all([sees(ann, '#gold', '20 gold'), sees(bob, '#field > .sword.hat', 'Ann')]);
}

async function onlyTheOperatorBansAndANewLoginDoesNotHelp(ann, bob) {
  const ban = { name: 'Bob', reason: 'Too quick' };
  const { token } = await (await post('login', { name: 'Ann' })).json();
  assert.equal((await post('bans', ban)).status, 403);
  assert.equal((await post('bans', ban, { 'Operator-Key': token })).status, 403);
  assert.equal((await post('login', { name: 'the lobby' })).status, 400);

  assert.equal((await post('bans', ban, { 'Operator-Key': OPERATOR_KEY })).status, 200);

  await sees(bob, '#notice', 'You were banned: Too quick');
  await figure(ann, 'Bob').waitFor({ state: 'detached' });
  await ann.locator('#members li', { hasText: 'Bob' }).waitFor({ state: 'detached' });
  await bob.reload();
  await logIn(bob, 'Bob');
  await sees(bob, '#notice', 'banned', 'Too quick');
  assert.equal(await bob.locator('#field').isVisible(), false);
}
