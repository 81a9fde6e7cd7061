// Only type-checked. An expected error that does not occur is an error too.
import { BusClient, GatewayAdmin, NamingClient, Peer } from 'shardwire';

const url = 'http://localhost:8081';
const [naming, bus, peer] = [new NamingClient({ url }), new BusClient({ url }), new Peer({ url, id: 'Éowyn' })];

/** @type {import('shardwire').Entry[]} */
export const zones = naming.instances('zone');
naming.on('changes', ([{ entry }]) => entry.addresses[0].toLowerCase());
(await bus.subscribe({ bus: '/ship' }, ({ topic }) => topic.split('.'))).unsubscribe();
peer.handle('NOTE', (_data, sender) => sender.toLowerCase());
const server = await bus.serve({ bus: '/shop' }, ({ subject }, { signal }) => signal.aborted || subject?.length);
const worker = await bus.work({ bus: '/mail', queue: 'senders' }, ({ attempt }) => attempt.toFixed());
await Promise.all([server.drain(), worker.drain()]);
(await bus.request({ bus: '/shop', topic: 'buy', data: 1 })).headers?.trace.trim();
(await bus.publish({ bus: '/ship', topic: 'log', data: 1, retain: 1 })).trim();
(await bus.topology.create('/ship')).path.trim();
peer.serve('TRADE', (_data, sender, { prefix, signal }) => signal.aborted || sender + prefix.trim());
peer.on('members', ({ members }) => members[0].id.trim());
peer.on('removed', ({ reason, until }) => reason.trim() + until?.trim());
(await peer.sendObject({ target: 'Faramir', prefix: 'NOTE', data: 1 })).id.trim();
(await new GatewayAdmin({ url }).getBan('Gríma'))?.reason.trim();
await Promise.all([naming, bus, peer].map((client) => client.refreshToken()));

// @ts-expect-error there is no such event
naming.on('change', () => {});
// @ts-expect-error a topic is required
bus.publish({ bus: '/ship', data: 1 });
// @ts-expect-error only a transient message replaces another
bus.publish({ bus: '/ship', topic: 'move', data: 1, replaces: 'ann' });
// @ts-expect-error a transient message has no id
(await bus.publish({ bus: '/ship', topic: 'move', data: 1, transient: true })).trim();
// @ts-expect-error there is no such priority
peer.sendObject({ target: 'Faramir', prefix: 'NOTE', data: 1, priority: 'URGENT' });
// @ts-expect-error there is no such role
new GatewayAdmin({ url }).addMember('/party', 'Faramir', { role: 'leader' });
