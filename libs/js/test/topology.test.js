import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient } from '../src/index.js';
import { connectBus, fakeNetwork, heard, outcome } from './network.js';

const answer = (text, status = 200) => ({ ok: status < 300, status, text: () => text, json: () => JSON.parse(text) });
const problem = (status, code) => answer(JSON.stringify({ status, code, detail: code }), status);

function answerInTurn(...answers) {
  fetch.mock.mockImplementation(async () => answers.shift());
}

const urls = () => fetch.mock.calls.map((call) => call.arguments[0]);

test('a call waits for a replica, and only one that is safe to repeat waits out a 503', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient({ ...network.options, token: 'secret' });
  answerInTurn(problem(503, 'unavailable'), answer('<html>', 502), answer('{"id":"1"}'), problem(503, 'unavailable'));
  const created = bus.topology.create('/A');
  await network.accept();
  await network.pass(1_000);
  assert.deepEqual(await created, { id: '1' });

  const error = await outcome(bus.topology.delete('/A/b c', { recursive: true }));

  assert.deepEqual([error.code, error.uncertain], ['unavailable', true]);
  assert.deepEqual(urls().slice(3), ['http://localhost:1/v1/buses/%2FA%2Fb%20c?recursive=true']);
  assert.equal(fetch.mock.calls[0].arguments[1].headers.Authorization, 'Bearer secret');
});

test('a call ends after retryMs without a replica, or when the client is closed', async (t) => {
  const network = fakeNetwork(t);
  network.isDown = true;
  const bus = new BusClient({ ...network.options, retryMs: 1_000 });
  heard(bus, 'error');
  const first = outcome(bus.topology.detach('/A/B'));
  await network.pass(1_000);
  const second = outcome(bus.topology.list({ find: 'deck' }));
  bus.close();
  await network.pass(25);

  assert.deepEqual(
    [(await first).code, (await first).uncertain, (await second).code],
    ['unavailable', false, 'closed'],
  );
  assert.equal(network.clock.countTimers(), 0);
});

test('a token that may change trees but open no socket is enough', async (t) => {
  const network = fakeNetwork(t);
  network.isDown = true;
  fetch.mock.mockImplementation(async (url) =>
    url.includes('/ws') ? problem(403, 'forbidden') : answer('{"id":"1"}'),
  );
  const bus = new BusClient({ ...network.options, token: 'admin' });
  heard(bus, 'error');

  const created = bus.topology.create('/A');
  await network.pass(100);

  assert.deepEqual(await created, { id: '1' });
});

test('retained values are read page by page, with their bytes and large integers', async (t) => {
  const { bus } = await connectBus(t);
  answerInTurn(
    answer('{"messages":[{"id":"m1","data":{"$bytes":"AQ=="}}],"more":true}'),
    answer('{"messages":[{"id":"m2","data":76561198012345677}],"more":false}'),
  );

  const messages = await bus.retained.read({ bus: '/A' });

  assert.deepEqual(
    messages.map(({ data }) => data),
    [Uint8Array.of(1), 76561198012345677n],
  );
  assert.equal(urls()[1], 'http://localhost:1/v1/retained?bus=%2FA&after=m1');
});
