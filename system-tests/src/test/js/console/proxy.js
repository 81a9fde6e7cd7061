import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openSite } from './browser.js';
import { BARE_PROXY_URL, BUS_URL, NAMING_URL, rest } from './services.js';

export function testProxies() {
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
