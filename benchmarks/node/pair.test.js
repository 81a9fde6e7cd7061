import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pair } from './pair.js';

/** A pair that has sent two values. */
function started(index = 0, answer = () => Promise.resolve()) {
  const sent = [];
  const failures = [];
  const send = (value) => {
    sent.push(structuredClone(value));
    return answer();
  };
  const pair = new Pair(index, [{ n: '', gear: [{ id: 1 }] }], send, (cause) => failures.push(cause.message));
  pair.keep(2);
  return { pair, sent, failures };
}

test('a value is in flight until it is both received and confirmed', async () => {
  const { pair, sent, failures } = started();
  pair.take(sent[0]);
  assert.deepEqual([pair.done, sent.length], [0, 2]);

  await Promise.resolve();
  assert.deepEqual([pair.done, pair.inFlight, sent.length, failures], [1, 2, 3, []]);
});

test("a hole, a repeat and another pair's value fail the run", () => {
  for (const arrivals of [(sent) => [sent[1]], (sent) => [sent[0], sent[0]], () => [started(1).sent[0]]]) {
    const { pair, sent, failures } = started();
    arrivals(sent).forEach((value) => pair.take(value));
    assert.match(failures.join(), /was due/);
  }
});

test('a changed value fails the run', () => {
  for (const gear of [[{ id: 2 }], [{ id: 1, more: 1 }], [{}], [{ id: 1 }, 1], null]) {
    const { pair, sent, failures } = started();
    pair.take({ ...sent[0], gear });
    assert.match(failures.join(), /changed/);
  }
});

test('a refused value fails the run', async () => {
  const { failures } = started(0, () => Promise.reject(new Error('refused')));
  await Promise.resolve();
  assert.deepEqual(failures, ['refused', 'refused']);
});
