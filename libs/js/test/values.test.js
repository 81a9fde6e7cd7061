import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { BusClient, NamingClient, Peer, parse, stringify } from '../src/index.js';
import { admit, fakeNetwork, grant, greet } from './network.js';

const eight = Uint8Array.of(0, 1, 2, 253, 254, 255, 6, 7);
const kindsOfBytes = {
  ArrayBuffer: eight.slice(2, 6).buffer,
  Uint8Array: eight.subarray(2, 6),
  Uint16Array: new Uint16Array(eight.buffer, 2, 2),
  DataView: new DataView(eight.buffer, 2, 4),
  Buffer: Buffer.from([2, 253, 254, 255]),
  'ArrayBuffer of another context': runInNewContext('Uint8Array.of(2, 253, 254, 255).buffer'),
};
for (const [kind, bytes] of Object.entries(kindsOfBytes)) {
  test(`the bytes of a ${kind} arrive as bytes`, () => {
    assert.equal(stringify(bytes), '{"$bytes":"Av3+/w=="}');
    assert.deepEqual(parse(stringify({ in: [bytes] })), { in: [Uint8Array.of(2, 253, 254, 255)] });
  });
}

test('bytes of any length arrive whole', () => {
  for (const length of [0, 1, 8_192, 8_193, 700_000]) {
    const bytes = Uint8Array.from({ length }, (_, at) => at * 7);
    assert.equal(stringify(bytes), `{"$bytes":"${Buffer.from(bytes).toString('base64')}"}`);
    assert.deepEqual(parse(stringify(bytes)), bytes);
  }
});

test("a user's own $bytes key is written as the gateway writes it, and the other tags pass as they are", () => {
  assert.equal(stringify({ $bytes: 'aGk=', left: undefined }), '{"$table":[["$bytes","aGk="]]}');
  assert.deepEqual(parse('{"$table":[["$bytes","aGk="]]}'), { $bytes: 'aGk=' });
  for (const text of ['{"$bytes":5}', '{"$bytes":"aGk=","b":1}', '{"$table":[[5,"x"]]}', '{"$number":"inf"}']) {
    assert.deepEqual([parse(text), stringify(JSON.parse(text))], [JSON.parse(text), text]);
  }
  for (const $bytes of ['not base64!', 'aG k=']) {
    assert.deepEqual(parse(JSON.stringify({ $bytes })), { $bytes });
  }
});

test('toJSON is honoured, and undefined members are left out, as by JSON.stringify', () => {
  class Vector {
    x = 1;
    y = undefined;
  }
  const value = {
    at: new Date(0),
    keyed: { toJSON: (key) => key },
    nothing: { toJSON: () => undefined },
    absent: undefined,
    vectors: [new Vector(), Object.create(null), new Number(2), runInNewContext('({ a: [{}] })')],
  };

  assert.equal(stringify(value), JSON.stringify(value));
  assert.equal(stringify({ toJSON: () => Uint8Array.of(1) }), '{"$bytes":"AQ=="}');
});

const cycle = { next: {} };
cycle.next.back = cycle;
class Secretive {
  #gold = 5;

  get gold() {
    return this.#gold;
  }
}
class Wallet {
  owner = 'a';
  #gold = 3;

  spend() {
    return --this.#gold;
  }
}
class Hand extends Array {
  get top() {
    return this.at(-1);
  }
}
const losses = [
  [{ hp: NaN }, "'data.hp' is NaN"],
  [[1, [-Infinity]], "'data[1][0]' is -Infinity"],
  [{ 'a b': new Map([[1, 2]]) }, `'data["a b"]' is an instance of Map`],
  [new Set([1]), "'data' is an instance of Set"],
  [{ why: new RangeError('x') }, "'data.why' is an instance of RangeError"],
  [{ pattern: /x/ }, "'data.pattern' is an instance of RegExp"],
  [{ late: Promise.resolve() }, "'data.late' is an instance of Promise"],
  [{ file: new Blob(['x']) }, "'data.file' is an instance of Blob"],
  [{ purse: new Secretive() }, "'data.purse' has the getter gold"],
  [
    new (class Heir extends Secretive {
      name = 'a';
    })(),
    "'data' has the getter gold",
  ],
  [{ party: [new Wallet()] }, "'data.party[0]' has the private field #gold"],
  [{ hand: Hand.of(1) }, "'data.hand' has the getter top"],
  [Object.assign(Object.create({ hp: 9 }), { name: 'a' }), "'data' has the inherited field hp"],
  [{ hero: { hp: 1, [Symbol('gold')]: 9 } }, "'data.hero' has the key Symbol(gold)"],
  [Object.assign([1], { [Symbol('gold')]: 9 }), "'data' has the key Symbol(gold)"],
  [{ rows: Object.assign([1, 2], { total: 9 }) }, "'data.rows' has the member total beside its items"],
  [Object.assign([], { none: undefined, [-1]: 9 }), "'data' has the member -1 beside its items"],
  [{ at: new Date(NaN) }, "'data.at' is an invalid Date"],
  [{ run() {} }, "'data.run' is a function"],
  [{ kind: Symbol('x') }, "'data.kind' is a symbol"],
  [[1, undefined], "'data[1]' is undefined"],
  [new Array(2), "'data[0]' is undefined"],
  [{ n: { toJSON: () => NaN } }, "'data.n' is NaN"],
  [cycle, "'data.next.back' refers to an object that holds it"],
];
for (const [value, start] of losses) {
  test(`a TypeError says that ${start}`, () => {
    assert.throws(
      () => stringify(value),
      (error) => error instanceof TypeError && error.message.startsWith(start),
    );
  });
}

test('an instance whose data is all public is sent as its fields, even if it has none', () => {
  class Ping {
    describe() {}
  }
  class Player extends Ping {
    static #count = 0;
    id = ++Player.#count;
    border = this.#solid();

    #solid() {
      return '1px solid #fff';
    }
  }
  Player.prototype.isPlayer = true;

  assert.equal(stringify([new Ping(), new Player()]), '[{},{"id":1,"border":"1px solid #fff"}]');
});

test('what is not enumerable, or is undefined, is left out under any key', () => {
  const hidden = { observer: { value: {} }, [Symbol('admin')]: { value: {} } };
  const unset = { none: undefined, [Symbol('none')]: undefined };
  const marked = (value) => Object.defineProperties(Object.assign(value, unset), hidden);

  assert.equal(stringify(marked({ bag: marked([1]) })), '{"bag":[1]}');
  assert.equal(stringify(marked({ bag: marked([1n]) })), '{"bag":[1]}');
});

test('toJSON says what to send of an instance that hides something', () => {
  assert.equal(stringify(Object.assign(new Wallet(), { toJSON: () => 3 })), '3');
});

test('an integer is a BigInt exactly where a number cannot hold it', () => {
  const text = String.raw`[9007199254740991, 9007199254740992, -76561198012345677, 1e21, 12345678901234567.5,
    0.12345678901234567, "76561198012345677", "\" 76561198012345677", "\\",76561198012345677]`;

  assert.deepEqual(parse(text), [
    ...[9007199254740991, 9007199254740992n, -76561198012345677n, 1e21, 12345678901234568, 0.12345678901234566],
    ...['76561198012345677', '" 76561198012345677', '\\', 76561198012345677n],
  ]);
  assert.equal(parse('76561198012345677'), 76561198012345677n);
  assert.equal(stringify({ steamId: 76561198012345677n }), '{"steamId":76561198012345677}');
});

test('any value arrives equal', () => {
  let seed = 13;
  const below = (count) => (seed = (seed * 48_271) % 2_147_483_647) % count;
  const pick = (choices) => choices[below(choices.length)];
  const words = ['$bytes', '$table', '$number', '__proto__', 'aGk=', '"', '\\', ':12345678901234567', 'é\ud83d'];
  const leaves = [null, true, 7, -0.5, 2 ** 60, -1e300, 2n ** 64n, -(2n ** 53n), Uint8Array.of(9), ...words];
  const some = (make) => Array.from({ length: pick([0, 1, 1, 1, 2]) }, make);
  const random = (depth) =>
    pick(
      [
        () => pick(leaves),
        () => some(() => random(depth - 1)),
        () => Object.fromEntries(some(() => [pick(words), random(depth - 1)])),
        () => ({ $table: [[pick(words.slice(0, 2)), pick([random(depth - 1), [['$bytes', 'aGk=']]])]] }),
      ].slice(0, depth > 0 ? 4 : 1),
    )();

  for (let round = 0; round < 5_000; round++) {
    const value = random(4);
    assert.deepEqual(parse(stringify(value)), value);
  }
});

const data = { steamId: 76561198012345677n, avatar: Uint8Array.of(255) };
const onTheWire = '"data":{"steamId":76561198012345677,"avatar":{"$bytes":"/w=="}}';

test('a bus client sends and receives such values, and refuses a lossy one alone', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const received = [];
  bus.subscribe({ bus: '/A' }, (message) => received.push(message.data));
  const socket = await network.accept();
  const [{ sub }] = grant(socket, 'subscribe');

  await assert.rejects(bus.publish({ bus: '/A', topic: 't', data: { hp: NaN } }), /^TypeError: 'data.hp' is NaN/);
  await assert.rejects(
    bus.publish({ bus: '/A', topic: 't', data: 'a'.match(/a/) }),
    /^TypeError: 'data' has the member/,
  );
  bus.publish({ bus: '/A', topic: 't', data });
  grant(socket, 'producer');
  const head = `"type":"message","sub":"${sub}","cursor":"c"`;
  socket.pushText(`[{${head},"data":1},{${head},${onTheWire}}]`);

  assert.ok(socket.texts.at(-1).includes(onTheWire));
  assert.deepEqual(received, [1, data]);
});

test('a peer sends and receives such values, and refuses a lossy one alone', async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  const received = [];
  peer.handle('P', (value) => received.push(value));
  const socket = await admit(network);

  await assert.rejects(peer.sendObject({ target: 'A', prefix: 'P', data: new Map() }), /^TypeError: 'data' is an/);
  peer.sendObject({ target: 'A', prefix: 'P', data });
  socket.pushText(`{"type":"object","prefix":"P",${onTheWire}}`);

  assert.ok(socket.texts.at(-1).includes(onTheWire));
  assert.deepEqual(received, [data]);
});

test("an entry's metadata is text under any key, and what is not is refused alone", async (t) => {
  const network = fakeNetwork(t);
  const naming = new NamingClient(network.options);
  const zone = (id, metadata) => ({ service: 'zone', id, addresses: ['a:1'], metadata });

  await assert.rejects(naming.register(zone('1', new Map())), /^TypeError: 'metadata' is an instance of Map/);
  await assert.rejects(naming.register(zone('1', { key: eight })), /^TypeError: 'metadata.key' is bytes/);
  naming.register(zone('2', { $bytes: 'aGk=' }));
  naming.register(zone('3', { owner: 76561198012345677n }));
  const socket = await greet(network, 'a', [zone('2', { $bytes: 'aGk=' })]);

  assert.deepEqual(
    socket.take('register').map(({ metadata }) => metadata),
    [{ $bytes: 'aGk=' }, { owner: '76561198012345677' }],
  );
  assert.deepEqual(naming.find('zone', '2').metadata, { $bytes: 'aGk=' });
});
