import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { BusClient, NamingClient, Peer } from '../../../../../libs/js/src/index.js';
import { capture, open, openSite, paste, press, sees, toast } from './browser.js';
import { testOperatorsJobs } from './jobs.js';
import { BUS_URL, GATEWAY_URL, NAMING_URL, PROXY_URL, eventually, mint } from './services.js';
import { testSwaggerUi } from './swagger.js';

describe("an operator's jobs", { concurrency: true }, () => {
  testOperatorsJobs();
});

describe('tokens', { concurrency: true }, () => {
  test('on another site the client outlives its first token, and is told of a wrong one', async (t) => {
    const page = await openSite(t, `${NAMING_URL}/actuator/health`);
    const minted = [];
    await page.exposeFunction('login', () => minted[minted.push(mint('peer', minted.length > 0 ? 600 : 5)) - 1]);
    const game = await page.evaluateHandle(async (url) => {
      const served = await import(`${url}/console/js/src/index.js`);
      const stranger = new served.Peer({ url, token: 'wrong' });
      const refusal = await stranger.ready.catch((error) => error.code).finally(() => stranger.close());
      const peer = new served.Peer({ url, token: globalThis.login, hosted: true });
      const states = [];
      peer.on('connected', (connected) => states.push(connected));
      await peer.ready;
      return { peer, refusal, states };
    }, GATEWAY_URL);

    const headers = { Authorization: `Bearer ${minted[0]}` };
    await eventually(async () => (await fetch(`${GATEWAY_URL}/v1/peers/operator`, { headers })).status === 401);
    const seen = await game.evaluate(async ({ peer, refusal, states }) => {
      await peer.sendObject({ target: peer.id, prefix: 'NOTE', data: 'still here' });
      return { refusal, id: peer.id, states };
    });

    assert.deepEqual(seen, { refusal: 'unauthorized', id: 'operator', states: [true] });
  });

  test('a console says why a token is refused, keeps its own behind a proxy, and forgets it', async (t) => {
    const page = await open(t, PROXY_URL, 'naming/');
    await sees(page, '#notice', 'asks for a token', 'shardwire token', './dev token');
    await capture(page, 'token-asked');
    await paste(page, mint('metrics'));
    await sees(page, '#notice', 'was refused', 'naming:read');

    await paste(page, mint('naming:read'));
    await press(page, 'Drain', '.instance', 'zone-2');
    await toast(page, 'naming:write');

    await page.goto(`${PROXY_URL}/gateway/`);
    await sees(page, '#notice', 'was refused', 'peer:admin');
    await paste(page, mint('peer:admin'));
    await page.goto(`${PROXY_URL}/naming/`);
    await sees(page, '#status', 'Live');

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

  testSwaggerUi(`${PROXY_URL}/naming`, 'register');
});
