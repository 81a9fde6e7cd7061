import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { BusClient, NamingClient, Peer } from '../../../../../libs/js/src/index.js';
import { capture, fits, open, openSite, paste, press, sees, toast } from './browser.js';
import { testOperatorsJobs } from './jobs.js';
import { BUS_URL, GATEWAY_URL, NAMING_URL, mint } from './services.js';

describe("an operator's jobs, and a game's page beside them", { concurrency: true }, () => {
  testOperatorsJobs();

  test('on another site the client outlives its first token, and is told of a wrong one', async (t) => {
    const page = await openSite(t, `${NAMING_URL}/actuator/health`);
    const lifetimes = [5];
    await page.exposeFunction('login', () => mint('peer', lifetimes.shift()));

    const seen = await page.evaluate(async (url) => {
      const served = await import(`${url}/console/js/src/index.js`);
      const peer = new served.Peer({ url, token: globalThis.login, hosted: true });
      const states = [];
      peer.on('connected', (connected) => states.push(connected));
      await peer.ready;
      const firstTokenExpired = new Promise((resolve) => setTimeout(resolve, 6_000));
      const stranger = new served.Peer({ url, token: 'wrong' });
      const refusal = await stranger.ready.catch((error) => error.code).finally(() => stranger.close());
      await firstTokenExpired;
      await peer.sendObject({ target: peer.id, prefix: 'NOTE', data: 'still here' });
      return { refusal, id: peer.id, states };
    }, GATEWAY_URL);

    assert.deepEqual(seen, { refusal: 'unauthorized', id: 'operator', states: [true] });
  });
});

describe('tokens', { concurrency: true }, () => {
  test('the naming console says why a token is refused, takes one that only reads, and forgets it', async (t) => {
    const page = await open(t, NAMING_URL);
    await sees(page, '#notice', 'asks for a token');
    await capture(page, 'token-asked');
    await paste(page, mint('metrics'));
    await sees(page, '#notice', 'was refused', 'naming:read');

    await paste(page, mint('naming:read'));
    await press(page, 'Drain', '.instance', 'zone-2');
    await toast(page, 'naming:write');

    await page.getByRole('button', { name: 'Forget' }).click();
    await sees(page, '#notice', 'asks for a token');
  });

  test('each client takes up what its token function has come to grant', async (t) => {
    const headers = { Authorization: `Bearer ${mint('bus:admin')}` };
    for (const path of ['/first', '/second', '/third']) {
      await fetch(`${BUS_URL}/v1/buses`, { method: 'POST', headers, body: JSON.stringify({ path }) });
    }
    let [scope, claims] = ['peer bus:subscribe naming:read', {}];
    const token = () => mint(scope, 600, { sub: 'newcomer', ...claims });
    const naming = new NamingClient({ url: NAMING_URL, token, watch: [] });
    const [bus, peer] = [new BusClient({ url: BUS_URL, token }), new Peer({ url: GATEWAY_URL, token })];
    t.after(() => [naming, bus, peer].forEach((client) => client.close()));
    await Promise.all([naming.ready, peer.ready, bus.subscribe({ bus: '/first' }, () => {})]);
    const states = [];
    peer.on('connected', (connected) => states.push(connected));

    // A claim that the first token lacks takes a new socket.
    [scope, claims] = [`${scope} bus:publish naming:write`, { buses: ['/first'] }];
    await peer.join('/first');
    await bus.publish({ bus: '/first', topic: 'note', data: 1 });
    await naming.register({ service: 'zone', id: 'granted', addresses: ['a:1'] });
    assert.deepEqual(states.splice(0), [false, true]);

    // A wider one does not.
    claims.buses.push('/second');
    await peer.sendObject({ target: '/second', prefix: 'NOTE', data: 1 });
    await bus.publish({ bus: '/second', topic: 'note', data: 1 });
    await assert.rejects(peer.join('/third'), { code: 'forbidden' });
    claims.buses.push('/third');
    await peer.refreshToken();
    await peer.join('/third');
    assert.deepEqual(states, []);
  });

  test('Swagger UI offers to take a token, and fits the screen', async (t) => {
    const page = await open(t, GATEWAY_URL, 'swagger-ui/index.html');

    await sees(page, '.auth-wrapper button', 'Authorize');
    await fits(page);
  });
});
