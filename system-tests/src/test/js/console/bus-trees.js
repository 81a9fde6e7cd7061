import assert from 'node:assert/strict';
import {
  HTML,
  answer,
  capture,
  counts,
  fill,
  hurry,
  matching,
  press,
  sees,
  seesInView,
  submit,
  submitSees,
  suggests,
  toast,
} from './browser.js';
import { router } from './services.js';

/** Selects a bus in the drawing. */
export async function choose(page, path) {
  await hurry(page);
  await page.getByTitle(new RegExp(`^${path}\\sWorld`)).click();
}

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

/** 217 buses: a root, 6 decks, 5 rooms on each and 6 lamps in each. The last of them is slow. */
function largeTree() {
  const numbered = (name, count) => Array.from({ length: count }, (_, index) => `${name}-${index + 1}`);
  const lamps = numbered('/liner/deck', 6)
    .flatMap((deck) => numbered(`${deck}/room`, 5))
    .flatMap((room) => numbered(`${room}/lamp`, 6));
  return [...lamps.slice(0, -1).map((path) => ({ path })), { path: '/liner/deck-6/room-5/Snail', bandwidth: 1 }];
}

export async function shapeTrees(job, page) {
  const valueOf = (selector) => page.locator(selector).inputValue();

  await job('builds a sample tree from its empty state', async () => {
    await router('POST', 'buses', { path: '/mqtt' });
    await hurry(page);
    await sees(page, '.bus', 'mqtt');
    await sees(page, '#empty', 'no buses yet');
    await capture(page, 'bus-empty');
    await submit(page, '#empty', {}, 'Build a sample tree');

    await sees(page, '.bus', 'drone', '250/s');
    await sees(page, '#selected-title', '/ship/bridge/radar');
  });

  await job('sets a link, and shows a message going hop by hop', async () => {
    await choose(page, '/ship/engineering/drone');
    await submitSees(page, '#link', { bandwidth: '1' }, 'Save', 'Saved the link of /ship/engineering/drone');
    await choose(page, '/ship/bridge/radar');
    const dots = await watchDots(page);
    await submit(page, '#publish', { size: '500' }, 'Publish');

    await seesInView(page, '#publish li', 'published', 'sensor.sweep on /ship/bridge/radar');
    await sees(page, '.bus.carrying', 'drone', 'due at 8 min', /1\/s · \d+ min backlog/);
    await sees(page, '.bus.reached', 'reactor', '850 ms');
    await sees(page, '#arrivals li', 'sensor.sweep', '"contacts":3');
    const hops = await page.locator('#journey .mono').allTextContents();
    assert.deepEqual(hops.slice(0, 2), ['/ship/engineering/drone', '/ship/bridge/radar']);
    assert.equal(hops.length, 7);
    assert.deepEqual((await dots.jsonValue()).sort(), ['down', 'down', 'down', 'down', 'up', 'up']);
    await capture(page, 'bus-full');
  });

  await job('saves only the link settings that were changed, and names a wrong one by its label', async () => {
    const helm = 'buses/%2Fship%2Fbridge%2Fhelm';
    await choose(page, '/ship/bridge/helm');
    await submitSees(page, '#link', { latencyMs: '40', loss: '5' }, 'Save', /^“Loss, from 0 to 1” must be/);
    await router('PATCH', helm, { bandwidth: 77 });
    await page.locator('#link [name=down]').check();
    await submitSees(page, '#link', { jitterMs: '5', loss: '0,25' }, 'Save', 'for simulated messages', '25% loss');

    const { bandwidth, latencyMs, jitterMs, loss, down } = await router('GET', helm);
    assert.deepEqual([bandwidth, latencyMs, jitterMs, loss, down], [77, 40, 5, 0.25, true]);
    await sees(page, '.bus', 'helm', 'down · 77/s');
  });

  await job('has its forms follow the selected bus as it is detached, renamed and attached', async () => {
    await router('POST', 'buses', { path: '/shuttle/bay' });
    await submitSees(page, '#create', { path: ' /shuttle/pod ' }, 'Create', 'Created /shuttle/pod');
    await submitSees(page, '#detach', { name: 'escape' }, 'Detach', 'Detached as /escape');
    assert.deepEqual([await valueOf('#publish [name=bus]'), await valueOf('#detach [name=name]')], ['/escape', '']);

    await choose(page, '/shuttle/bay');
    await submitSees(page, '#detach', {}, 'Detach', 'Detached as /bay');
    await submitSees(page, '#rename', { name: 'dock' }, 'Rename', 'Renamed to /dock');
    await submitSees(
      page,
      '#attach',
      { parent: '/nil' },
      'Attach',
      "“Under the bus” names no bus: '/nil'. Make it under “Create a bus”.",
    );
    await submitSees(page, '#attach', { parent: '/dock' }, 'Attach', '/dock cannot be attached to itself');
    await submitSees(page, '#attach', { parent: '/escape' }, 'Attach', 'Attached as /escape/dock');
    await router('PATCH', 'buses/escape', { name: 'lifeboat' });
    await hurry(page);

    await sees(page, '#selected-title', '/lifeboat/dock');
    assert.equal(await valueOf('#publish [name=bus]'), '/lifeboat/dock');
  });

  await job('keeps what was typed when somebody else moves the selected bus', async () => {
    await fill(page, '#publish', { bus: '/ship/bridge', within: '/ship' });
    await fill(page, '#rename', { name: 'berth' });
    await router('PATCH', 'buses/lifeboat', { name: 'raft' });
    await hurry(page);
    await sees(page, '#selected-title', '/raft/dock');

    const fields = ['#publish [name=bus]', '#publish [name=within]', '#rename [name=name]'];
    assert.deepEqual(await Promise.all(fields.map(valueOf)), ['/ship/bridge', '/ship', 'berth']);
  });

  await job('deletes a branch, once that is confirmed', async () => {
    await router('POST', 'buses', { path: '/wreck/hull/plate' });
    await choose(page, '/wreck');
    await press(page, 'Delete', '#selected-actions');
    await answer(page, 'Cancel', 'Delete /wreck and the 2 buses below it?');
    assert.equal((await router('GET', 'buses?under=/wreck')).total, 3);
    await press(page, 'Delete', '#selected-actions');
    await answer(page, 'Delete');

    await toast(page, 'Deleted /wreck');
    await sees(page, '#selected-card:focus #unselected');
    assert.equal((await router('GET', 'buses?find=/wreck')).total, 0);
    assert.equal(await valueOf('#publish [name=bus]'), '');
  });

  await job('on 217 buses, puts the one where a message waits first, and offers the rest', async () => {
    await router('PUT', 'worlds/sea/topology', { buses: largeTree() });
    await choose(page, '/liner');
    await press(page, 'Draw only this branch', '#selected-actions');
    await sees(page, '#bus-count', '217 buses');
    await suggests(page, '#publish [name=bus]', 'REACT', '/ship/engineering/reactor');
    await fill(page, '#publish', { bus: '/liner' });
    await submit(page, '#publish', { size: '500' }, 'Publish');
    await press(page, 'Journey', '#publish li:first-child', 'on /liner');

    await seesInView(page, '#journey li:first-child', 'Snail', 'due at');
    await sees(page, '#journey .more', '50 of 217 shown');
    await press(page, 'Show more', '#journey');
    await counts(page, '#journey li', 100);
    await sees(page, '.bus.carrying', 'deck-6', 'waits below');
    await capture(page, 'bus-large');
  });

  await job('finds a bus by a part of its name, folds and zooms, and keeps the focus', async () => {
    const overflow = () => page.locator('#forest').evaluate((forest) => forest.scrollWidth - forest.clientWidth);
    await counts(page, '.bus', 7);
    await page.locator('#find').fill(' sNAI ');
    await page.keyboard.press('Enter');
    await sees(page, '#found li', '/liner/deck-6/room-5/Snail');
    await sees(page, '.bus[aria-pressed=true]', 'Snail');
    await page.locator('#find').fill('');
    await press(page, 'Unfold all', '.tools');
    await counts(page, '.bus', 217);
    await press(page, 'Fit', '.tools');
    assert.ok((await overflow()) <= 1);
    await press(page, 'Zoom in', '.tools');
    assert.ok((await overflow()) > 50);

    await page.getByLabel('Fold /liner/deck-2', { exact: true }).press('Enter');
    await counts(page, '.bus', 217 - 35);
    await router('PATCH', 'buses/%2Fliner%2Fdeck-2', { name: 'aft' });
    await hurry(page);
    await page.locator(':focus[aria-label="Unfold /liner/aft"]').waitFor();
    await press(page, 'Fold all', '.tools');
    await counts(page, '.bus', 1);
    await press(page, 'Fit', '.tools');
  });

  await job('says when it draws only some buses, and offers the rest', async () => {
    const buses = Array.from({ length: 100 }, (_, index) => ({ path: `/liner/cabin-${index}` }));
    await router('PUT', 'worlds/sea/topology', { buses });
    await hurry(page);
    await press(page, 'Show more', '#forest-note', '300 of 317 shown');
    await sees(page, '.fold', '+316');

    await router('DELETE', 'buses/liner?recursive=true');
    await hurry(page);
    await matching(page, '#scope', 'Only').waitFor({ state: 'detached' });
    await press(page, 'Unfold all', '.tools');
  });

  await job('shows markup as text, and names a mistake in the data', async () => {
    await submit(page, '#create', { path: `/${HTML}/${HTML}` }, 'Create');
    await sees(page, '.bus', HTML);
    await submitSees(page, '#publish', { data: 'hello' }, 'Publish', 'not JSON', 'double quotes');
    await submit(page, '#publish', { topic: '<i', data: '"</code><img src=x onerror=alert(1)>"', size: '' }, 'Publish');

    await sees(page, '#arrivals li', '<i', `from /${HTML}`, '</code><img src=x');
    await sees(page, '#journey li', `/${HTML}`, 'from child');
  });
}
