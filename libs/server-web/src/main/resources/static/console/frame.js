import { call, saveToken, token } from './api.js';
import { h, show } from './dom.js';
import { onSubmit } from './forms.js';
import { poll } from './live.js';

/** @import { ShardwireError } from './js/src/index.js' */
/** @typedef {keyof typeof CONSOLES} Console */

const CONSOLES = {
  naming: { title: 'Naming service', scopes: 'naming:read naming:write' },
  bus: { title: 'Bus router', scopes: 'bus:subscribe bus:publish bus:admin' },
  gateway: { title: 'P2P gateway', scopes: 'peer:admin' },
};

/** @type {Promise<Partial<Record<Console, string>>>} the addresses of those consoles that the service was told of */
export const links = call('GET', 'console/links.json').catch(() => ({}));

const status = h('span', { id: 'status', className: 'status', role: 'status' }, 'Connecting');
const notice = h('p', { id: 'notice', className: 'notice', role: 'alert', hidden: true });
const tokenForm = h(
  'form',
  { id: 'token', className: 'token', hidden: !token() },
  h('input', {
    name: 'token',
    type: 'password',
    ariaLabel: 'Token',
    autocomplete: 'off',
    placeholder: 'Paste a token',
  }),
  h('button', { className: 'quiet' }, 'Use token'),
  token() && h('button', { type: 'button', className: 'quiet', onclick: () => useToken('') }, 'Forget'),
  h('output'),
);

/**
 * Adds what all consoles share: the bar with its links, status and token field. Then it keeps the page fresh, and shows
 * in the bar how that goes.
 *
 * @param {Console} own
 * @param {(isAsked: boolean) => Promise<string | void>} read may return why what it shows is not up to date
 */
export function startConsole(own, read) {
  const consoles = h('nav', { className: 'consoles', ariaLabel: 'Consoles' }, consoleLinks(own, {}));
  const documents = h(
    'nav',
    { ariaLabel: 'API documents' },
    h('a', { href: 'swagger-ui.html' }, 'Swagger UI'),
    h('a', { href: 'v3/asyncapi.json' }, 'AsyncAPI'),
  );
  const brand = h('h1', {}, h('img', { src: 'console/icon.svg', alt: '' }), 'Shardwire');
  document.body.prepend(h('header', { className: 'bar' }, brand, consoles, status, tokenForm, documents), notice);
  links.then((known) => show(consoles, consoleLinks(own, known)));
  onSubmit('token', (values) => useToken(values.token), { refreshes: false });
  poll((isAsked) => read(isAsked).then(showHealth, (error) => showFailure(error, CONSOLES[own].scopes)));
}

/**
 * @param {Console} own
 * @param {Partial<Record<string, string>>} known
 */
function consoleLinks(own, known) {
  return Object.entries(CONSOLES).map(([name, { title }]) =>
    name === own
      ? h('a', { href: './', ariaCurrent: 'page' }, title)
      : known[name] && h('a', { href: known[name] }, title),
  );
}

/** @param {string} pasted */
function useToken(pasted) {
  saveToken(pasted);
  // Another token may see other things, so nothing that this one saw is kept.
  location.reload();
}

/** @param {string | void} doubt */
function showHealth(doubt) {
  document.body.classList.remove('locked');
  showStatus(doubt ? 'Not current' : 'Live', doubt ? 'warn' : 'good', doubt ?? '');
}

/**
 * @param {ShardwireError} error
 * @param {string} neededScopes for the whole page
 */
function showFailure(error, neededScopes) {
  if (error.status !== 401 && error.status !== 403) {
    showStatus('Reconnecting', 'warn', `${error.message} What you see is the last known state.`);
    return;
  }
  const mint = [h('code', {}, 'shardwire token'), ' mints one, as does ', h('code', {}, './dev token'), '.'];
  const why = token() ? `The token was refused: ${error.message}` : 'This service asks for a token.';
  tokenForm.hidden = false;
  document.body.classList.add('locked');
  const scopes = h('code', {}, neededScopes);
  showStatus('Needs a token', 'bad', why, ' Paste one with ', scopes, ' in the field above. ', ...mint);
}

/**
 * @param {string} text
 * @param {string} tone
 * @param {...(string | Node)} explanation
 */
function showStatus(text, tone, ...explanation) {
  show(status, text);
  status.className = `status ${tone}`;
  show(notice, explanation);
  notice.hidden = !explanation[0];
}
