import './editing.js';
import { startConsole } from './frame.js';
import { refreshPanel } from './panels.js';
import './publishing.js';
import { refreshTrees } from './trees.js';
import { worlds } from './worlds.js';

startConsole('bus', async (isAsked) => {
  // First, since it finds out where the selected bus is now.
  await refreshTrees(isAsked);
  await Promise.all([refreshPanel(isAsked), worlds.refresh()]);
});
