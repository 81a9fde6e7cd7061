import { Peer } from 'shardwire';
import * as view from './view.js';

const HALL = '/arena/hall';

view.onSubmit('#login', async ({ name }) => play(name, (await logIn(name)).gateway));

/** @param {string} name */
async function logIn(name) {
  const response = await fetch('login', { method: 'POST', body: new URLSearchParams({ name }) });
  const answer = await response.json();
  if (!response.ok) {
    throw new Error(answer.detail);
  }
  return answer;
}

/**
 * @param {string} name
 * @param {string} url a gateway's
 */
async function play(name, url) {
  // The client reconnects and renews its token by itself. Hosted, the player has an inbox for mail.
  const peer = new Peer({ url, token: async () => (await logIn(name)).token, hosted: true });
  const zones = new Set();
  let zone = '';
  let goal = { x: 100 + Math.random() * 600, y: 100 + Math.random() * 320 };

  // The lobby puts the player in a zone, and in another if that one dies. During a move it is in both.
  const showZone = () => view.showZone((zone = [...zones].at(-1) ?? ''));
  peer.on('joined', ({ group }) => zones.add(group) && showZone());
  peer.on('left', ({ group }) => zones.delete(group) && showZone());
  peer.on('members', ({ members }) => view.showMembers(members));
  peer.on('connected', (isUp) => view.notify(isUp ? '' : 'Reconnecting…'));
  peer.on('removed', ({ code, reason }) => view.showLogin(`You were ${code}: ${reason}`));
  peer.on('superseded', () => view.showLogin('You have logged in somewhere else.'));

  peer.handle('CHAT', (text, sender, { group }) => group === HALL && view.addLine('#chat', sender, text));
  peer.handle('STATE', (figures, sender) => {
    // Any player could send this prefix too, but no player's id is a path.
    if (sender === zone) {
      view.showField(figures, name);
      // Answering each state also tells the zone that the player is still here.
      peer.sendObject({ target: zone, prefix: 'GOTO', data: goal, transient: true, replaces: 'goal' });
    }
  });

  view.onPoint((point) => (goal = point));
  view.onSubmit('#say', ({ text }) => peer.sendObject({ target: HALL, prefix: 'CHAT', data: text }));
  view.onSubmit('#write', async ({ to, text }) => {
    await peer.sendObject({ target: to, prefix: 'MAIL', data: text });
    view.notify(`Sent to ${to}.`);
  });
  view.onSubmit('#shop', async ({ item }) => {
    const { data: purse } = await peer.request({ target: zone, prefix: 'BUY', data: item });
    view.notify(`The ${item} is yours. You have ${purse.gold} gold left.`);
  });

  try {
    view.clear();
    await peer.join(HALL, { last: 50, presence: true });
    await peer.request({ target: HALL, prefix: 'PLAY', data: null });
    view.showGame();
    // A letter leaves the inbox once it is handled, so not before the player can see it.
    peer.handle('MAIL', (text, sender, { group }) => !group && view.addLine('#mail', sender, text));
    // Under any other prefix it would stay, and one player could fill another's inbox for good.
    peer.handle('*', () => {});
  } catch (error) {
    peer.close();
    throw error;
  }
}
