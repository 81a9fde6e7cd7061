// A responder in a process of its own, so that a test can freeze it. It tells its parent of each call that it starts.
import process from 'node:process';
import { BusClient } from 'shardwire';
import { BUS_URL } from './support.js';

const bus = new BusClient({ url: BUS_URL });
await bus.serve({ bus: process.argv[2] }, ({ data }) => {
  process.send(data);
  return data;
});
process.on('disconnect', () => bus.close());
process.send('serving');
