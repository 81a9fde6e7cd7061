import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { ADVICE, describe } from '../../main/resources/static/console/errors.js';
import { oneAtATime } from '../../main/resources/static/console/live.js';
import { readNumber, span } from '../../main/resources/static/console/numbers.js';
import { isSecond } from '../../main/resources/static/console/presses.js';

const press = (by, atMs, more) => ({ by, atMs, count: by === 'key' ? 0 : 1, x: 100, y: 100, repeats: false, ...more });

test('a tap is a second one if it comes soon and at the same place', () => {
  const first = press('touch', 0);

  assert.equal(isSecond(first, undefined), false);
  assert.equal(isSecond(press('touch', 399, { x: 110, y: 90 }), first), true);
  assert.equal(isSecond(press('touch', 400), first), false);
  assert.equal(isSecond(press('touch', 100, { y: 140 }), first), false);
});

test('a mouse counts its own clicks', () => {
  assert.equal(isSecond(press('mouse', 900, { count: 2 }), press('mouse', 0)), true);
  assert.equal(isSecond(press('mouse', 100), press('mouse', 0)), false);
});

test('a key doubles only the submitting of the same form', () => {
  const form = {};

  assert.equal(isSecond(press('key', 100, { form }), press('key', 0, { form })), true);
  assert.equal(isSecond(press('key', 400, { form }), press('key', 0, { form })), false);
  assert.equal(isSecond(press('key', 100, { form: {} }), press('key', 0, { form })), false);
  assert.equal(isSecond(press('key', 100), press('key', 0)), false);
});

test('each press of Step counts, but not one that was meant for the Pause in its place', () => {
  const step = press('touch', 100, { repeats: true });

  assert.equal(isSecond(step, press('touch', 0, { repeats: true })), false);
  assert.equal(isSecond(step, press('touch', 0)), true);
});

test('all who ask during a search share one more, which begins after it', async () => {
  const ends = [];
  const search = oneAtATime(() => new Promise((resolve) => ends.push(resolve)));
  search();
  await setImmediate();

  const later = Promise.all([search(), search(), search()]);
  await setImmediate();
  assert.equal(ends.length, 1);
  ends[0]();
  await setImmediate();
  ends[1]();
  await later;

  assert.equal(ends.length, 2);
});

test('a number is read as people type it, or refused by name', () => {
  const read = (kind, ...texts) => texts.map((text) => readNumber('n', text, kind));

  assert.deepEqual(read('', ' ', '0,1', '0,125', '.5', ' -2 ', '1e3', '1500'), [
    undefined,
    0.1,
    0.125,
    0.5,
    -2,
    1e3,
    1500,
  ]);
  assert.deepEqual(read('seconds', '90', '7d', '1,1 H', '15 min', '2 weeks'), [90, 604_800, 3_960, 900, 1_209_600]);
  assert.throws(() => read('', '1,000'), /'n' could be 1000 or 1\.000/);
  for (const [kind, text] of [
    ['', '7d'],
    ['', '1,2,3'],
    ['', '0x10'],
    ['', '1e999'],
    ['whole', '1.5'],
    ['seconds', '5ms'],
    ['seconds', '1 month'],
    ['seconds', 'd'],
  ]) {
    assert.throws(() => read(kind, text), /'n' must be/, text);
  }
});

test('a length of time is said in its largest unit', () => {
  assert.deepEqual([90, 600, 86_400, 1_209_600].map(span), ['90 seconds', '10 minutes', '1 day', '2 weeks']);
});

test("a refusal has the reader's own time, and says how to get a scope", () => {
  const until = '2027-01-02T07:28:37.979Z';

  assert.equal(
    describe(new Error(`Cy is banned until ${until}.`)),
    `Cy is banned until ${new Date(until).toLocaleString('en-GB')}.`,
  );
  assert.match(describe(new Error("The token's 'scope' must include service.")), /service\. Add it to the --scopes/);
});

/** The services' string literals, without those of the API documents. */
const texts = ['naming-service', 'bus-router', 'p2p-gateway']
  .map((service) => new URL(`../../../../../${service}/src/main/java/`, import.meta.url))
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => new URL(file, folder)))
  .filter((file) => file.pathname.endsWith('.java'))
  .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(/(description =\s*)?"((?:[^"\\\n]|\\.)*)"/g)])
  .filter(([, isDocument]) => !isDocument)
  .map(([, , text]) => text);

test("each piece of advice that a console rewords is still a service's", () => {
  const unused = ADVICE.filter(([pattern]) => !texts.some((text) => pattern.test(text)));

  assert.deepEqual(unused, []);
});

test("no service's advice names a call in a console", () => {
  // A text that begins with one is a route of Eureka's.
  const namesCall = (text) => / (GET|PUT|POST|PATCH|DELETE) [a-z/]/.test(text);
  const advice = texts.filter(namesCall);

  assert.notDeepEqual(advice, []);
  assert.deepEqual(advice.map((text) => describe(new Error(text))).filter(namesCall), []);
});
