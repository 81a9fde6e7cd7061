// Waits while the test empties Redis, then checks that each client was told, or has put things right.
import assert from 'node:assert/strict';
import { BusClient, NamingClient, Peer } from 'shardwire';
import { BUS_URL, GATEWAY_URL, NAMING_URL, heard, rest, until } from './support.js';

await rest('POST', `${BUS_URL}/v1/buses`, { path: '/doomed' });
const naming = new NamingClient({ url: NAMING_URL, watch: ['keeper'] });
const bus = new BusClient({ url: BUS_URL });
const peer = new Peer({ url: GATEWAY_URL, id: 'keeper', hosted: true });

const notes = [];
const note = (data) => peer.sendObject({ target: 'keeper', prefix: 'NOTE', data });
peer.handle('NOTE', (data, _sender, { cursor }) => notes.push({ data, throughInbox: Boolean(cursor) }));
await note('before');
await bus.subscribe({ bus: '/doomed' }, () => {});
await naming.register({ service: 'keeper', id: '1', addresses: ['10.0.0.1:7000'] });
await until(() => notes.length === 1 && naming.find('keeper', '1'));

const firstEpoch = naming.cursor.epoch;
const [changes, ended, gaps] = [heard(naming, 'changes'), heard(bus, 'ended'), heard(peer, 'gap')];
console.log('under way');

await until(() => naming.find('keeper', '1').epoch !== firstEpoch);
await until(() => ended.length > 0 && gaps.length > 0);
await note('after');
await until(() => notes.length === 2);

assert.deepEqual(changes, []);
assert.equal(ended[0].error.code, 'bus-gone');
assert.deepEqual(gaps[0], {});
assert.deepEqual(notes[1], { data: 'after', throughInbox: true });

[naming, bus, peer].forEach((client) => client.close());
console.log('survived');
