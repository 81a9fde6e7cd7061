import { get } from './api.js';
import { byId, h } from './dom.js';
import { field, onSubmit } from './forms.js';
import { host } from './hosting.js';
import { PagedList, gather } from './lists.js';
import { throttled } from './live.js';
import { badgesOf, goToPeer, selectPeer, selectedPeer } from './peer.js';
import { connectAs } from './receiver.js';
import { MAX_SUGGESTIONS, suggest } from './suggestions.js';

/** @import { PeerView } from './hosting.js' */

/** No call lists only the hosted peers, so they are picked from this many. */
const MAX_SIFTED = 1_000;

const search = /** @type {HTMLInputElement} */ (byId('find'));

const peers = new PagedList(byId('peers'), {
  isEssential: true,
  empty: () =>
    search.value.trim()
      ? 'No peer has that in its id.'
      : 'Nobody is here yet. A player appears on connecting, and a hosted peer has an inbox even while away.',
  load(limit) {
    const find = search.value;
    return gather(limit, async (after, rest) => {
      // A search of very many peers takes many calls, and is given up once the user types on.
      const answer = find === search.value ? await get(['peers'], { find, after, limit: rest }) : { peers: [] };
      return { items: /** @type {PeerView[]} */ (answer.peers), next: answer.next };
    });
  },
  row: (peer) =>
    h(
      'li',
      { key: peer.id, ariaCurrent: String(peer.id === selectedPeer()) },
      h('button', { className: 'name', onclick: () => goToPeer(peer.id) }, peer.id),
      badgesOf(peer),
    ),
});

const searchSoon = throttled(() => peers.update());
search.addEventListener('input', () => {
  peers.clear();
  searchSoon();
});

suggest('peer-ids', async (find) => (await firstPeers(find, MAX_SUGGESTIONS)).map(({ id }) => id));
suggest('hosted-ids', async (find) =>
  (await firstPeers(find, MAX_SIFTED)).filter(({ hosted }) => hosted).map(({ id }) => id),
);

onSubmit('add', async ({ peer, throttle }, button) => {
  if (button === 'connect') {
    return connectAs(peer);
  }
  const hosted = await host(peer, throttle);
  field('send', 'sender').value ||= hosted.id;
  selectPeer(hosted.id);
  return hosted.isNew
    ? `Hosted ${hosted.id}.`
    : `${hosted.id} is hosted already, and keeps its inbox and the throttle ${hosted.throttle}.`;
});

/** @param {boolean} isAsked */
export async function refreshPeers(isAsked) {
  await (search.value.trim() ? peers.refreshAside(isAsked) : peers.refresh(isAsked));
}

/**
 * @param {string} find
 * @param {number} limit
 * @returns {Promise<PeerView[]>}
 */
async function firstPeers(find, limit) {
  return (await get(['peers'], { find, limit })).peers;
}
