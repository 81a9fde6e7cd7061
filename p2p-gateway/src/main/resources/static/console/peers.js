import { get } from './api.js';
import { byId, h, show } from './dom.js';
import { field, onSubmit } from './forms.js';
import { host } from './hosting.js';
import { PagedList, gather } from './lists.js';
import { throttled } from './live.js';
import { badgesOf, goToPeer, selectPeer, selectedPeer } from './peer.js';
import { connectAs } from './receiver.js';

/** @import { PeerView } from './hosting.js' */

const search = /** @type {HTMLInputElement} */ (byId('find'));

const peers = new PagedList(byId('peers'), {
  isEssential: true,
  empty: () =>
    search.value.trim()
      ? 'No peer has that in its id.'
      : 'Nobody is here yet. A player appears on connecting, and a hosted peer has an inbox even while away.',
  async load(limit) {
    const find = search.value;
    const page = await gather(limit, async (after, rest) => {
      // A search of very many peers takes many calls, and is given up once the user types on.
      const answer = find === search.value ? await get(['peers'], { find, after, limit: rest }) : { peers: [] };
      return { items: /** @type {PeerView[]} */ (answer.peers), next: answer.next };
    });
    const options = (/** @type {PeerView[]} */ some) => some.map(({ id }) => h('option', { value: id }));
    show(byId('peer-ids'), options(page.items));
    show(byId('hosted-ids'), options(page.items.filter((peer) => peer.hosted)));
    return page;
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

onSubmit('add', async ({ peer, throttle }, button) => {
  if (button === 'connect') {
    return connectAs(peer);
  }
  const hosted = await host(peer, throttle);
  field('send', 'sender').value = hosted.id;
  selectPeer(hosted.id);
  return hosted.isNew
    ? `Hosted ${hosted.id}.`
    : `${hosted.id} is hosted already, and keeps its inbox and the throttle ${hosted.throttle}.`;
});

/** @param {boolean} isAsked a search goes through all peers, so polls leave it out */
export async function refreshPeers(isAsked) {
  if (isAsked || !search.value.trim()) {
    await peers.refresh();
  }
}
