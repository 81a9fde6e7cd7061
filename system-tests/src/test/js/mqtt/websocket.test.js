import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { test } from 'node:test';
import mqtt from 'mqtt';
import WebSocket from 'ws';

const url = `${process.env.BUS_URL.replace('http', 'ws')}/mqtt`;

async function connect(t, options) {
  const client = await mqtt.connectAsync(url, { reconnectPeriod: 0, ...options });
  t.after(() => client.endAsync());
  return client;
}

for (const protocolVersion of [4, 5]) {
  test(
    `a burst and a large payload arrive whole and in order in version ${protocolVersion}`,
    { timeout: 60_000 },
    async (t) => {
      const [reader, writer] = await Promise.all([connect(t, { protocolVersion }), connect(t, { protocolVersion })]);
      const topic = `npm/${protocolVersion}`;
      const sent = [randomBytes(900_000), ...Array.from({ length: 5000 }, (_, n) => Buffer.from(`${n}`))];
      await reader.subscribeAsync(topic, { qos: 1 });
      const messages = on(reader, 'message');

      await Promise.all(sent.map((payload) => writer.publishAsync(topic, payload, { qos: 1 })));

      for (const payload of sent) {
        assert.deepEqual((await messages.next()).value[1], payload);
      }
    },
  );
}

test('the subprotocol of Godot’s add-on is taken, and a packet may span frames', { timeout: 60_000 }, async () => {
  const socket = new WebSocket(url, 'mqttv3.1');
  await once(socket, 'open');
  for (const byte of Buffer.from('100c00044d5154540402003c0000', 'hex')) {
    socket.send(Buffer.of(byte));
  }

  assert.equal(socket.protocol, 'mqttv3.1');
  assert.equal((await once(socket, 'message'))[0].toString('hex'), '20020000');
  socket.send('text');
  await once(socket, 'close');
});

test('another subprotocol is refused', { timeout: 60_000 }, async () => {
  await assert.rejects(once(new WebSocket(url, 'stomp'), 'open'), /400/);
});
