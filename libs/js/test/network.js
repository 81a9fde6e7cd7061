import FakeTimers from '@sinonjs/fake-timers';
import { BusClient, Peer } from '../src/index.js';

/** A clock that the test moves, and sockets whose other end the test plays. Nothing leaves the process. */
export function fakeNetwork(t) {
  const toFake = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date'];
  const clock = FakeTimers.install({ now: 1_700_000_000_000, toFake });
  t.after(() => clock.uninstall());
  t.mock.method(performance, 'now', () => clock.now);
  t.mock.method(globalThis, 'fetch', () => Promise.reject(new TypeError('fetch failed')));
  const sockets = [];

  class WebSocket {
    sent = [];
    texts = [];
    bufferedAmount = 0;

    constructor(url) {
      this.url = new URL(url);
      this.dialledAt = clock.now;
      sockets.push(this);
      if (network.isDown) {
        queueMicrotask(() => this.onerror());
      }
    }

    send(text) {
      this.texts.push(text);
      this.sent.push(JSON.parse(text));
    }

    close(code) {
      this.closedWith = code;
    }

    /** The frames of one type that the client has sent since the last call for that type. */
    take(type) {
      const taken = this.sent.filter((frame) => frame.type === type);
      this.sent = this.sent.filter((frame) => frame.type !== type);
      return taken;
    }

    push(...frames) {
      this.pushText(JSON.stringify(frames));
    }

    pushText(data) {
      this.onmessage({ data });
    }

    ok(request, fields) {
      this.push({ type: 'ok', ref: request.ref, ...fields });
    }

    refuse(request, status, code) {
      this.push({ type: 'error', ref: request.ref, status, code, detail: code });
    }

    drop(code = 1006) {
      this.onclose({ code, reason: '' });
    }
  }

  const network = {
    clock,
    sockets,
    isDown: false,
    options: { url: 'http://localhost:1', WebSocket },
    peerOptions: { url: 'http://localhost:1', WebSocket, id: 'Éowyn' },
    pass: (ms) => clock.tickAsync(ms),

    /** Waits for the client's next dial, and lets it in. */
    async accept() {
      const dialled = sockets.length;
      while (sockets.length === dialled) {
        if (clock.countTimers() === 0) {
          throw new Error('The client has stopped dialling.');
        }
        await clock.nextAsync();
      }
      sockets.at(-1).onopen();
      return sockets.at(-1);
    },
  };
  return network;
}

/** Everything that a client emits under one name. */
export function heard(client, name) {
  const values = [];
  client.on(name, (value) => values.push(value));
  return values;
}

/** What a promise ends with, without an unheard rejection in the meantime. */
export function outcome(promise) {
  return promise.catch((error) => error);
}

/** Lets a naming client's next dial in, and answers its hello. */
export async function greet(network, epoch = 'a', entries = []) {
  const socket = await network.accept();
  [socket.hello] = socket.take('hello');
  socket.push({ type: 'sync', mode: 'snapshot', epoch, revision: 1, graceMs: 10_000, entries, tombstones: [] });
  socket.ok(socket.hello);
  return socket;
}

/** Grants every request of this type that the client has sent, and returns them. */
export function grant(socket, type, fields) {
  const requests = socket.take(type);
  requests.forEach((request) => socket.ok(request, fields));
  return requests;
}

/** Lets a peer's next dial in, and makes it ready. */
export async function admit(network, ready) {
  const socket = await network.accept();
  socket.push({ type: 'ready', peer: 'Éowyn', hosted: true, ...ready });
  return socket;
}

/** A bus client with an open socket that never counts as silent. */
export async function connectBus(t, options) {
  const network = fakeNetwork(t);
  const bus = new BusClient({ ...network.options, silenceMs: 1e7, ...options });
  return { network, bus, socket: await network.accept() };
}

/** Answers the pings that the client has sent, as a service whose clock says `nowMs`. */
export function pong(socket, nowMs) {
  socket.take('ping').forEach(({ ref }) => socket.push({ type: 'pong', ref, nowMs }));
}

/** A handler whose runs the test ends, each by its `resolve` or `reject`. */
export function heldHandler() {
  const runs = [];
  const handler = (value, context) =>
    new Promise((resolve, reject) => runs.push({ value, ...context, resolve, reject }));
  return { runs, handler };
}

/** A peer that is ready, on a socket that never counts as silent. */
export async function connectPeer(t) {
  const network = fakeNetwork(t);
  const peer = new Peer({ ...network.peerOptions, silenceMs: 1e7 });
  return { network, peer, socket: await admit(network) };
}
