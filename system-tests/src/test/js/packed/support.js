import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { env } from 'node:process';
import { setTimeout as pause } from 'node:timers/promises';

export const { NAMING_URL, BUS_URL, GATEWAY_URL } = env;

export async function rest(method, url, body) {
  const headers = body && { 'Content-Type': 'application/json' };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, text);
  return text && JSON.parse(text);
}

export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `Never true: ${condition}`);
    await pause(10);
  }
}

export function closing(t, client) {
  t.after(() => client.close());
  return client;
}

export function heard(client, name) {
  const values = [];
  client.on(name, (value) => values.push(value));
  return values;
}

/** A way to a service on which the test can break the connections that are open. Later ones work. */
export async function faultyLink(t, serviceUrl) {
  const { hostname, port } = new URL(serviceUrl);
  const links = [];
  const server = net.createServer((client) => {
    const service = net.connect(port, hostname);
    client
      .on('error', () => {})
      .pipe(service.on('error', () => {}))
      .pipe(client);
    links.push({ client, service });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => links.splice(0).forEach(({ client, service }) => [client, service].forEach((end) => end.destroy()));
  t.after(() => server.close() && cut());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut,
    dropReplies: () => links.forEach(({ client, service }) => service.unpipe(client).resume()),
  };
}
