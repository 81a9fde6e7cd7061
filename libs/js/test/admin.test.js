import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GatewayAdmin } from '../src/index.js';
import { fakeNetwork, outcome } from './network.js';

/** @param answers one for each request in turn; without one, the gateway is down */
function administer(t, answers, options) {
  const network = fakeNetwork(t);
  const requests = [];
  fetch.mock.mockImplementation(async (url, request) => {
    const answer = answers[requests.push({ url: new URL(url), ...request }) - 1];
    return { ok: !answer.code, json: () => answer, text: () => JSON.stringify(answer) };
  });
  return {
    network,
    requests,
    admin: new GatewayAdmin({ url: ['http://localhost:1', 'http://localhost:2'], ...options }),
  };
}

test('a send whose outcome is unknown goes to the next gateway under the same key', async (t) => {
  const { network, requests, admin } = administer(t, [undefined, { state: 'delivered' }]);

  const sent = admin.send('Herald', { target: 'Ann', prefix: 'MAIL', data: 1 });
  await network.pass(1_000);

  assert.equal((await sent).state, 'delivered');
  assert.notEqual(requests[0].url.port, requests[1].url.port);
  assert.equal(requests[0].body, requests[1].body);
  assert.ok(JSON.parse(requests[0].body).key);
});

test('peers are searched by a part of their ids', async (t) => {
  const { network, requests, admin } = administer(t, [{ peers: [{ id: 'Ann' }] }]);

  const page = admin.peers({ find: 'a&n', limit: 5 });
  await network.pass(1_000);

  assert.deepEqual(await page, { peers: [{ id: 'Ann' }] });
  assert.equal(requests[0].url.pathname + requests[0].url.search, '/v1/peers?find=a%26n&limit=5');
});

test('a kick finds a gateway that answers, and is then sent once', async (t) => {
  const { network, requests, admin } = administer(t, [undefined, {}]);

  const kick = outcome(admin.kick('Ann'));
  await network.pass(5_000);

  assert.deepEqual([(await kick).uncertain, requests.map(({ method }) => method)], [true, ['GET', 'GET', 'POST']]);
});

test('a forbidden call is made once more with a new token', async (t) => {
  let tokens = 0;
  const { network, requests, admin } = administer(t, [{ status: 403, code: 'forbidden' }, {}], {
    token: () => `t${++tokens}`,
  });

  const added = admin.addMember('realm/a b', 'A/n?');
  await network.pass(1_000);
  await added;

  assert.deepEqual(
    requests.map(({ headers }) => headers.Authorization),
    ['Bearer t1', 'Bearer t2'],
  );
  assert.equal(requests[1].url.pathname, '/v1/groups/%2Frealm%2Fa%20b/members/A%2Fn%3F');
});

test('a call ends after retryMs, or when the client is closed', async (t) => {
  const { network, admin } = administer(t, [], { retryMs: 1_000 });
  const first = outcome(admin.ban('Ann'));
  await network.pass(2_000);
  const second = outcome(admin.bans());

  admin.close();
  await network.pass(1_000);

  assert.deepEqual([(await first).code, (await second).code], ['unavailable', 'closed']);
});

test("hosting keeps a hosted peer's settings unless it is given some", async (t) => {
  const { requests, admin } = administer(t, [{ hosted: true }, { status: 404, code: 'not-found' }, {}, {}]);

  await admin.host('Ann');
  await admin.host('Bob');
  await admin.host('Ann', { ignore: [] });

  assert.deepEqual(
    requests.map(({ method, url }) => `${method} ${url.pathname}`),
    ['GET /v1/peers/Ann', 'GET /v1/peers/Bob', 'PUT /v1/peers/Bob', 'PUT /v1/peers/Ann'],
  );
});

test('only not-banned means that there is no ban', async (t) => {
  const [none, wrongUrl] = ['not-banned', 'not-found'].map((code) => ({ status: 404, code }));
  const { admin } = administer(t, [none, none, wrongUrl]);

  assert.deepEqual([await admin.getBan('Ann'), await admin.unban('Ann')], [undefined, false]);
  await assert.rejects(admin.getBan('Ann'), { code: 'not-found' });
});
