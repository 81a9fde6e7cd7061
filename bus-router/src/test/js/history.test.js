import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readOn, summaryOf } from '../../main/resources/static/console/history.js';

const WINDOW = 100;

/** A page that follows one bus in a log that others share, of which a call reads at most `WINDOW` entries. */
function follow(limit) {
  const log = { head: 0, start: 1, own: [] };
  let history = { parts: [] };
  const read = async ({ after, before = log.head + 1 }) => {
    const missed = after !== undefined && Number(after) + 1 < log.start;
    const from = after === undefined || missed ? log.start : Number(after) + 1;
    const lowest = Math.max(from, before - WINDOW);
    const all = log.own.filter((entry) => entry >= lowest && entry < before).reverse();
    const next = all.length > page.limit ? all[page.limit - 1] : lowest > from && lowest;
    const arrivals = all.slice(0, page.limit).map((entry) => ({ cursor: String(entry) }));
    return { arrivals, next: next ? String(next) : undefined, cursor: String(log.head), missed };
  };
  const page = {
    log,
    limit,
    publish: () => log.own.push(++log.head),
    async poll() {
      history = await readOn(history, page.limit, read);
      assert.ok(history.parts.length <= 2 * page.limit + 1);
      const { arrivals, ...rest } = summaryOf(history, page.limit);
      return { shown: arrivals.map(({ cursor }) => Number(cursor)), ...rest };
    },
    async settle() {
      for (let polls = 0; polls < 1_000; polls++) {
        const view = await page.poll();
        if (!view.isSearching) {
          return view;
        }
      }
      assert.fail('It searches for ever.');
    },
  };
  return page;
}

test("the rows stay while other buses' traffic is searched", async () => {
  const page = follow(5);
  page.publish();
  await page.poll();
  page.publish();
  page.log.head += 10 * WINDOW;

  assert.deepEqual(await page.poll(), { shown: [1], isSearching: true, hasOlder: false });
  assert.deepEqual(await page.settle(), { shown: [2, 1], isSearching: false, hasOlder: false });
});

test("a quiet bus's history is found behind any amount of traffic", async () => {
  const page = follow(2);
  [1, 2, 3].forEach(page.publish);
  page.log.head += 50 * WINDOW;

  assert.deepEqual(await page.settle(), { shown: [3, 2], isSearching: false, hasOlder: true });
});

test('whatever the traffic and trimming, it has the newest arrivals unless it says that it is searching', async () => {
  for (let seed = 1; seed <= 200; seed++) {
    let state = seed;
    const below = (bound) => (state = (state * 48_271) % 2_147_483_647) % bound;
    const page = follow(4);
    const { log } = page;
    for (let round = 0; round < 20; round++) {
      for (let count = below(4); count > 0; count--) {
        page.publish();
        log.head += below(3) === 0 ? below(4 * WINDOW) : 0;
      }
      log.start = below(10) === 0 ? Math.max(log.start, log.head - below(3 * WINDOW)) : log.start;
      page.limit *= below(15) === 0 ? 2 : 1;

      const { shown, isSearching, hasOlder } = await (round === 19 ? page.settle() : page.poll());

      const kept = log.own.filter((entry) => entry >= log.start).reverse();
      assert.ok(
        shown.every((entry, index) => index === 0 || entry < shown[index - 1]),
        `seed ${seed}`,
      );
      if (!isSearching) {
        assert.deepEqual(shown.slice(0, kept.length), kept.slice(0, page.limit), `seed ${seed}`);
        assert.ok(hasOlder || kept.length <= page.limit, `seed ${seed}`);
      }
    }
  }
});
