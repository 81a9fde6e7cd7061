import { createRequire } from 'node:module';
import WebSocket from 'ws';
import { Peer } from '../../libs/js/src/index.js';

/** @type {import('./pair.js').Side} */
export default {
  versions: [`ws ${createRequire(import.meta.url)('ws/package.json').version}`],

  async receiver(url, pair, take) {
    const peer = new Peer({ url, id: `to-${pair}`, WebSocket });
    peer.handle('profile', take);
    await peer.ready;
  },

  async sender(url, pair) {
    const peer = new Peer({ url, id: `from-${pair}`, WebSocket });
    await peer.ready;
    const target = `to-${pair}`;
    return (data) => peer.sendObject({ target, prefix: 'profile', data });
  },
};
