// Keeps all three clients busy while the test kills and restarts the services, then checks what they saw.
import assert from 'node:assert/strict';
import { BusClient, NamingClient, Peer } from 'shardwire';
import { BUS_URL, GATEWAY_URL, NAMING_URL, heard, rest, until } from './support.js';

await rest('POST', `${BUS_URL}/v1/buses`, { path: '/survivors' });
const naming = new NamingClient({ url: NAMING_URL, watch: ['survivor'] });
const bus = new BusClient({ url: BUS_URL });
const sender = new Peer({ url: GATEWAY_URL, id: 'survivor-1' });
const target = new Peer({ url: GATEWAY_URL, id: 'survivor-2', hosted: true });

const [fromBus, fromPeer, fromGroup] = [[], [], []];
target.handle('COUNT', (data) => fromPeer.push(data));
target.handle('NEWS', (data) => fromGroup.push(data));
await target.join('/survivors');
await bus.subscribe({ bus: '/survivors', pattern: 'count' }, ({ data }) => fromBus.push(data));
await naming.register({ service: 'survivor', id: '1', addresses: ['10.0.0.1:7000'] });
await until(() => naming.find('survivor', '1'));

const firstEpoch = naming.cursor.epoch;
const [changes, busGaps, peerGaps] = [heard(naming, 'changes'), heard(bus, 'gap'), heard(target, 'gap')];
const connections = [bus, sender, target].map((client) => heard(client, 'connected'));

const sent = [];
const answers = [];
const traffic = setInterval(() => {
  const data = sent.length;
  sent.push(data);
  answers.push(bus.publish({ bus: '/survivors', topic: 'count', data }));
  answers.push(sender.sendObject({ target: 'survivor-2', prefix: 'COUNT', data }));
}, 20);
await until(() => fromBus.length > 5 && fromPeer.length > 5);
console.log('under way');

await until(() => connections.every((states) => states.includes(false) && states.at(-1)));
await until(() => naming.isCurrent && naming.cursor.epoch !== firstEpoch && peerGaps.length > 0);
clearInterval(traffic);
await Promise.all(answers);
await sender.sendObject({ target: '/survivors', prefix: 'NEWS', data: 'we are back' });
await until(() => fromGroup.length > 0 && [fromBus, fromPeer].every((received) => received.length >= sent.length));
await naming.register({ service: 'survivor', id: '2', addresses: ['10.0.0.2:7000'] });
await until(() => naming.find('survivor', '2'));

assert.deepEqual(fromBus, sent);
assert.deepEqual(fromPeer, sent);
assert.deepEqual(fromGroup, ['we are back']);
assert.deepEqual(
  changes.flat().map(({ kind, entry }) => `${kind} ${entry.id}`),
  ['added 2'],
);
assert.deepEqual(busGaps, []);
assert.ok(peerGaps.every(({ group }) => group === '/survivors'));

// The process ends by itself only if closing leaves nothing behind.
[naming, bus, sender, target].forEach((client) => client.close());
console.log(`survived, with ${sent.length} messages each way`);
