// The clients of client-gateways. NodePairs.java starts this, and then sends lines that say how many values each pair
// keeps in flight. Each is answered with how many are done and in flight in all.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { Pair } from './pair.js';

const PAIRS = 20;

const [port, profilesFile, sideName, sendersUrl, receiversUrl] = process.argv.slice(2);
const profiles = JSON.parse(readFileSync(profilesFile, 'utf8'));
/** @type {import('./pair.js').Side} */
const side = (await import(`./${sideName}.js`)).default;

/** @type {import('node:net').Socket | undefined} */
let control;

/** @param {unknown} cause */
function fail(cause) {
  console.error(cause);
  control?.write(`failed with ${cause}\n`);
}

/** @type {Pair[]} */
const pairs = [];
for (let index = 0; index < PAIRS; index++) {
  const pair = new Pair(index, profiles, await side.sender(sendersUrl, index), fail);
  await side.receiver(receiversUrl, index, (value) => pair.take(value));
  pairs.push(pair);
}

/** @param {'done' | 'inFlight'} count */
const total = (count) => pairs.reduce((sum, pair) => sum + pair[count], 0);

createServer({ noDelay: true }, (socket) => {
  control = socket;
  createInterface({ input: socket }).on('line', (limit) => {
    socket.write(`${total('done')} ${total('inFlight')}\n`);
    pairs.forEach((pair) => pair.keep(Number(limit)));
  });
}).listen(Number(port), '127.0.0.1', () => {
  console.log(`Ready with ${[`Node ${process.versions.node}`, ...side.versions].join(', ')}`);
});
