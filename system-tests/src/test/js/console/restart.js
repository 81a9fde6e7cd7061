import { test } from 'node:test';
import { open, sees, submit } from './browser.js';
import { BUS_URL, eventually, router } from './services.js';

export function testRestart() {
  test('through a restart of the router, arrivals have their true times and a journey goes on', async (t) => {
    const page = await open(t, BUS_URL);
    await router('POST', 'buses', { path: '/ferry/aft', world: 'strait', latencyMs: 1_000 });
    await router('PATCH', 'worlds/strait', { speed: 0 });
    await submit(page, '#create', { path: '/ferry/aft' }, 'Create');
    await submit(page, '#publish', { topic: 'crossing', size: '1' }, 'Publish');
    await sees(page, '#journey li', '/ferry/aft', 'due at');

    // ConsolesIT waits for this line.
    console.log('Restart the router now.');
    await sees(page, '#journey', 'will catch up');
    await page.context().setOffline(true);
    const { id } = await eventually(
      () => router('POST', 'messages', { bus: '/ferry', topic: 'back', data: 1, key: 'k' }),
      90_000,
    );
    await eventually(() => router('POST', 'worlds/strait/advance', { toMs: 1_000 }));
    const { publishedAt } = await eventually(() => router('GET', `messages/${id}`));
    await page.context().setOffline(false);

    await sees(page, `#arrivals li:has(time[datetime="${publishedAt}"])`, 'back');
    await sees(page, '#arrivals li:first-child', 'crossing');
    await sees(page, '#journey li:has(.good)', '/ferry/aft', '1.0 s');
  });
}
