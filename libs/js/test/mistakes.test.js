import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient, NamingClient, Peer } from '../src/index.js';
import { fakeNetwork, outcome } from './network.js';

function refuseWith(network, status, code) {
  network.isDown = true;
  fetch.mock.mockImplementation(async () => ({ status, json: () => ({ status, code, detail: code }) }));
}

for (const Client of [NamingClient, BusClient, Peer]) {
  test(`${Client.name} names a mistyped option or event, and lists the right ones`, (t) => {
    const network = fakeNetwork(t);
    const options = { ...network.options, token: 'token' };

    assert.throws(() => new Client({ ...options, host: true }), /^TypeError: Unknown option 'host'.*url, token/);
    assert.throws(() => new Client(options.url), /^TypeError: Give the options as an object/);
    assert.equal(network.clock.countTimers(), 0);
    assert.throws(() => new Client(options).on('message', () => {}), /^TypeError: Unknown event 'message'.*error/);
  });
}

for (const Client of [NamingClient, Peer]) {
  test(`a refusal of ${Client.name} goes to the console only if nobody waited for ready`, async (t) => {
    const network = fakeNetwork(t);
    const warned = t.mock.method(console, 'warn', () => {});
    refuseWith(network, 401, 'unauthorized');
    const options = { ...network.options, token: 'wrong' };

    const ready = outcome(new Client(options).ready);
    await network.pass(5_000);
    assert.deepEqual([(await ready).code, warned.mock.callCount()], ['unauthorized', 0]);

    new Client(options);
    await network.pass(5_000);
    assert.equal(warned.mock.callCount(), 1);
  });
}

test('a topic in place of a pattern does not subscribe to everything', async (t) => {
  const bus = new BusClient(fakeNetwork(t).options);

  await assert.rejects(
    bus.subscribe({ bus: '/ship', topic: 'alarm.fire' }, () => {}),
    /^TypeError: Unknown option 'topic'. Use only: bus, pattern, after/,
  );
});

test('a peer without an id or a token is told which option it lacks', (t) => {
  assert.throws(() => new Peer(fakeNetwork(t).options), /^TypeError: 'id' is missing/);
});

test('a peer that dials another service is told to check the port', async (t) => {
  const network = fakeNetwork(t);
  refuseWith(network, 400, 'unknown-field');
  const ready = outcome(new Peer(network.peerOptions).ready);

  await network.pass(5_000);

  assert.match((await ready).message, /localhost:1 is not the service.*port/);
});
