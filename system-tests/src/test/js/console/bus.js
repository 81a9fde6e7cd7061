import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BUS_URL, HTML, capture, fitsAPhone, open, sees, submit } from './browser.js';

/** Notes which way each dot moves on the screen, by looking at it early and late in its animation. */
function watchDots(page) {
  return page.locator('#forest').evaluateHandle((forest) => {
    const directions = [];
    const heightAt = (dot, ms) => {
      dot.getAnimations()[0].currentTime = ms;
      return dot.getBoundingClientRect().top;
    };
    new globalThis.MutationObserver((records) => {
      for (const dot of records
        .flatMap((record) => [...record.addedNodes])
        .filter((node) => node.tagName === 'circle')) {
        directions.push({ 1: 'down', [-1]: 'up' }[Math.sign(heightAt(dot, 300) - heightAt(dot, 0))]);
      }
    }).observe(forest, { childList: true, subtree: true });
    return directions;
  });
}

test('the bus console', async (t) => {
  const page = await open(t, BUS_URL);

  await t.test('builds a sample tree from its empty state', async () => {
    await sees(page, '#empty', 'no buses yet');
    await capture(page, 'bus-empty');
    await submit(page, '#empty', {}, 'Build a sample tree');

    await sees(page, '.bus', 'drone', '250/s');
    assert.deepEqual([await page.locator('.bus').count(), await page.locator('.tree path').count()], [7, 6]);
  });

  await t.test('shows a message going hop by hop, and the backlog that it makes', async () => {
    await submit(page, '#edit', { bus: '/ship/engineering/drone', bandwidth: '10' }, 'Set bandwidth');
    const dots = await watchDots(page);
    await submit(page, '#publish', { size: '500' }, 'Publish');

    await sees(page, '.bus.carrying', 'drone', 'due at 50.9 s', /10\/s · [\d.]+ s backlog/);
    await sees(page, '.bus.reached', 'reactor', '850 ms');
    await sees(page, '#arrivals li', 'sensor.sweep', '"contacts":3');
    const hops = await page.locator('#journey .mono').allTextContents();
    assert.deepEqual(hops.slice(0, 2), ['/ship/bridge/radar', '/ship/bridge']);
    assert.deepEqual(hops.slice(4, 5), ['/ship/engineering']);
    assert.equal(hops.length, 7);
    assert.deepEqual((await dots.jsonValue()).sort(), ['down', 'down', 'down', 'down', 'up', 'up']);
    await capture(page, 'bus-full');
  });

  await t.test('creates, attaches and detaches, and shows a refusal', async () => {
    await submit(page, '#create', { path: ' /shuttle ', bandwidth: '40' }, 'Create');
    await sees(page, '.tree:nth-child(2) .bus', 'shuttle', '40/s');

    await submit(page, '#attach', { a: '/shuttle', b: '/ship/bridge' }, 'Attach');
    await sees(page, '#attach output', 'Attached as /ship/bridge/shuttle');
    assert.equal(await page.locator('.tree').count(), 1);

    await submit(page, '#attach', { a: '/ship/engineering', b: '/ship/bridge' }, 'Attach');
    await sees(page, '#attach output.bad', 'both-have-parents');

    await submit(page, '#detach', { bus: '/ship/bridge/shuttle' }, 'Detach');
    assert.equal(await page.locator('.tree').count(), 2);
    await submit(page, '#edit', { bus: '/shuttle' }, 'Delete');
    assert.equal(await page.locator('.tree').count(), 1);
  });

  await t.test('creates a root in a world, and attaches it to no other', async () => {
    await submit(page, '#create', { path: '/arena', world: 'match-7', bandwidth: '' }, 'Create');
    await sees(page, '#arrivals-title', '/arena', 'match-7');

    await submit(page, '#attach', { a: '/arena', b: '/ship/bridge' }, 'Attach');
    await sees(page, '#attach output.bad', 'different-worlds');
    await submit(page, '#edit', { bus: '/arena' }, 'Delete');
  });

  await t.test('fetches only what it draws, under the path that is given', async () => {
    const asked = page.waitForRequest(/v1\/buses\?limit=300&under=ship%2Fbridge$/);
    await page.locator('#filter').fill(' ship/bridge ');
    await asked;
    await sees(page, '#bus-count', '3 buses');

    await page.locator('#filter').fill('/ship/bri');
    await sees(page, '#forest-note', 'No bus has that path');
    await page.locator('#filter').fill('');
    await sees(page, '#bus-count', '7 buses');
  });

  await t.test('shows a 64-bit number and bytes as they were sent', async () => {
    const data = '{"steamId":76561198012345677,"avatar":{"$bytes":"/w=="}}';
    await submit(page, '#create', { path: '/exact', world: '', bandwidth: '' }, 'Create');
    await submit(page, '#publish', { data, size: '' }, 'Publish');

    await sees(page, '#arrivals li', data);
  });

  await t.test('shows a transient message, which has no trace', async () => {
    const body = JSON.stringify({ bus: '/exact', topic: 'move', data: 7, transient: true, replaces: 'ann' });
    await fetch(`${BUS_URL}/v1/messages`, { method: 'POST', body });

    await sees(page, '#arrivals li', 'move', 'transient');
    assert.equal(await page.locator('#arrivals li:first-child button').count(), 0);
  });

  await t.test('shows markup as text, and names a mistake in the data', async () => {
    await submit(page, '#create', { path: `/${HTML}/${HTML}`, bandwidth: '' }, 'Create');
    await sees(page, '.bus .name', HTML);
    await submit(page, '#publish', { data: 'hello' }, 'Publish');
    await sees(page, '#publish output.bad', 'not JSON', 'double quotes');

    await submit(page, '#publish', { topic: '<i', data: '"</code><img src=x onerror=alert(1)>"', size: '' }, 'Publish');

    await sees(page, '#arrivals li', '<i', `from /${HTML}`, '</code><img src=x');
    await sees(page, '#journey li', `/${HTML}`, 'up');
    await fitsAPhone(page);
  });
});
