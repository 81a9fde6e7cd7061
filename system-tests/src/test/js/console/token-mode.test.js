import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { env } from 'node:process';
import { describe, test } from 'node:test';
import { BUS_URL, GATEWAY_URL, NAMING_URL, capture, open, openSite, sees, submit } from './browser.js';

function mint(scope, seconds = 600) {
  const part = (fields) => Buffer.from(JSON.stringify(fields)).toString('base64url');
  const exp = Math.ceil(Date.now() / 1000) + seconds;
  const signed = `${part({ alg: 'HS256', typ: 'JWT' })}.${part({ sub: 'operator', scope, exp })}`;
  return `${signed}.${createHmac('sha256', env.TOKEN_SECRET).update(signed).digest('base64url')}`;
}

async function paste(page, token) {
  await page.getByLabel('Token').fill(token);
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Use token' }).click()]);
}

/** Pastes a token with just the scopes that the page asks for. */
async function unlock(page) {
  await sees(page, '#status', 'Needs a token');
  assert.equal(await page.locator('main').isVisible(), false);
  await paste(page, ` Bearer ${mint(await page.locator('#notice code').first().textContent())} `);
  await sees(page, '#status', 'Live');
}

describe('token mode', { concurrency: true }, () => {
  test('the naming console says why a token is refused, takes a good one, and forgets it', async (t) => {
    const page = await open(t, NAMING_URL);
    await sees(page, '#notice', 'asks for a token');
    await capture(page, 'token-asked');
    await paste(page, mint('metrics'));
    await sees(page, '#notice', 'was refused', 'naming:read');

    await unlock(page);
    await sees(page, '.service h3', 'bus-router');

    await page.getByRole('button', { name: 'Forget' }).click();
    await sees(page, '#notice', 'asks for a token');
  });

  test('the bus console works with a token', async (t) => {
    const page = await open(t, BUS_URL);
    await unlock(page);

    await submit(page, '#create', { path: '/vault' }, 'Create');
    await submit(page, '#publish', {}, 'Publish');

    await sees(page, '#arrivals li', 'sensor.sweep');
    await sees(page, '.bus.reached', 'vault');
  });

  test('the gateway console works with a token', async (t) => {
    const page = await open(t, GATEWAY_URL);
    await unlock(page);

    await submit(page, '#add', { peer: 'Éowyn' }, 'Host it');
    await submit(page, '#add', { peer: 'Faramir' }, 'Connect this page as it');
    await submit(page, '#send', {}, 'Send');

    await sees(page, '#received li', 'Éowyn', 'well met');
  });

  test('on another site the client outlives its first token, and is told of a wrong one', async (t) => {
    const page = await openSite(t, `${NAMING_URL}/actuator/health`);
    const lifetimes = [5];
    await page.exposeFunction('login', () => mint('peer', lifetimes.shift()));

    const seen = await page.evaluate(async (url) => {
      const { Peer } = await import(`${url}/console/js/src/index.js`);
      const peer = new Peer({ url, token: globalThis.login, hosted: true });
      const states = [];
      peer.on('connected', (connected) => states.push(connected));
      await peer.ready;
      const firstTokenExpired = new Promise((resolve) => setTimeout(resolve, 6_000));
      const stranger = new Peer({ url, token: 'wrong' });
      const refusal = await stranger.ready.catch((error) => error.code).finally(() => stranger.close());
      await firstTokenExpired;
      await peer.sendObject({ target: peer.id, prefix: 'NOTE', data: 'still here' });
      return { refusal, id: peer.id, states };
    }, GATEWAY_URL);

    assert.deepEqual(seen, { refusal: 'unauthorized', id: 'operator', states: [true] });
  });
});
