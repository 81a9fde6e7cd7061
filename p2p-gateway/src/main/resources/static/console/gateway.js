import { bans } from './bans.js';
import { startConsole } from './frame.js';
import { refreshGroup } from './groups.js';
import { refreshPeer } from './peer.js';
import { refreshPeers } from './peers.js';
import './sending.js';

startConsole('gateway', async (isAsked) => {
  await Promise.all([refreshPeers(isAsked), refreshPeer(isAsked), refreshGroup(isAsked), bans.refresh(isAsked)]);
});
