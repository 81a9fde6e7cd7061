import { get } from './api.js';
import { refreshDepartures } from './departures.js';
import { byId, show } from './dom.js';
import { number } from './format.js';
import { startConsole } from './frame.js';
import './registering.js';
import { watchRegistry } from './registry.js';

startConsole('naming', async (isAsked) => {
  const { epoch, revision, replicas, stale } = await get(['status']);
  show(byId('epoch'), epoch);
  show(byId('revision'), number(revision));
  show(byId('replicas'), replicas);
  // Not before, since the service must first have let this page in.
  const isCurrent = watchRegistry();
  await refreshDepartures(`${epoch}:${revision}`, isAsked);
  if (stale) {
    return 'This replica is cut off from Redis, so later changes may exist.';
  }
  if (!isCurrent) {
    return 'The socket to the registry is down, so the instances are the last ones known.';
  }
});
