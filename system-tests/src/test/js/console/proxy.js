import assert from 'node:assert/strict';
import { test } from 'node:test';
import { capture, fits, open, openSite, sees } from './browser.js';
import { BARE_PROXY_URL, BUS_URL, NAMING_URL, rest } from './services.js';

const trials = [
  [NAMING_URL, 'register', '201'],
  [`${BARE_PROXY_URL}/bus`, 'createBus', '20[01]'],
];

export function testProxies() {
  for (const [url, operationId, status] of trials) {
    test(`Swagger UI at ${url} tries out ${operationId}, fits a phone and links back`, async (t) => {
      const page = await open(t, url, 'swagger-ui.html');
      const operation = page.locator(`.opblock[id$="-${operationId}"]`);

      await operation.locator('.opblock-summary-control').click();
      await operation.getByRole('button', { name: 'Execute' }).click();

      await sees(page, '.live-responses-table .response .response-col_status', new RegExp(`^${status}`));
      await sees(page, '.request-url', `${url}/v1/`);
      const asyncApi = await page.getByRole('link', { name: 'AsyncAPI' }).evaluate((anchor) => anchor.href);
      assert.equal(asyncApi, `${url}/v3/asyncapi.json`);
      assert.equal(await page.locator('.bar a').evaluate((anchor) => anchor.href), `${url}/`);
      await page.setViewportSize({ width: 360, height: 740 });
      await capture(page, `swagger-${operationId}`);
      await fits(page);
    });
  }

  test('an event stream comes through a proxy on its defaults as it happens', { timeout: 60_000 }, async () => {
    await rest('POST', `${BUS_URL}/v1/buses`, { path: '/streamed' });
    const url = `${BARE_PROXY_URL}/bus/v1/messages?bus=/streamed`;
    const stream = await fetch(url, { headers: { Accept: 'text/event-stream' } });
    await rest('POST', `${BUS_URL}/v1/messages`, { bus: '/streamed', topic: 'note', data: 'at once' });

    let text = '';
    for await (const piece of stream.body.pipeThrough(new TextDecoderStream())) {
      text += piece;
      if (text.includes('at once')) {
        break;
      }
    }

    assert.match(text, /^data: .*"at once"/m);
  });

  test('through either proxy, a page of another origin can neither write nor open a socket', async (t) => {
    for (const [site, bus] of [
      [NAMING_URL, `${BARE_PROXY_URL}/bus`],
      [`${BARE_PROXY_URL}/naming`, BUS_URL],
    ]) {
      const page = await openSite(t, `${site}/actuator/health`);

      const socketEvent = await page.evaluate(async (url) => {
        await fetch(`${url}/v1/buses`, { method: 'POST', mode: 'no-cors', body: '{"path":"/foreign"}' });
        const socket = new globalThis.WebSocket(`${url.replace('http', 'ws')}/v1/ws`);
        return new Promise((resolve) => (socket.onopen = socket.onerror = (event) => resolve(event.type)));
      }, bus);

      assert.deepEqual([socketEvent, (await fetch(`${BUS_URL}/v1/buses/foreign`)).status], ['error', 404]);
    }
  });
}
