import { saveToken, token } from './api.js';
import { byId, h, show } from './dom.js';

/** @import { ShardwireError } from './js/src/index.js' */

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
  h('button', {}, 'Use token'),
  token() && h('button', { type: 'button', className: 'quiet', onclick: () => useToken('') }, 'Forget'),
  h('output'),
);

/** @type {string} */
let neededScopes;

/**
 * Adds what all consoles share: the bar with its links and status, and the token field.
 *
 * @param {string} title
 * @param {string} scopes what a token needs to use the whole page
 */
export function startPage(title, scopes) {
  neededScopes = scopes;
  const brand = h('h1', {}, h('img', { src: 'console/icon.svg', alt: '' }), 'Shardwire ', h('span', {}, title));
  const links = h(
    'nav',
    {},
    h('a', { href: 'swagger-ui.html' }, 'Swagger UI'),
    h('a', { href: 'v3/asyncapi.json' }, 'AsyncAPI'),
  );
  document.body.prepend(h('header', { className: 'bar' }, brand, status, tokenForm, links), notice);
  onSubmit('token', (values) => useToken(values.token));
}

/**
 * Refreshes now and then at intervals, and shows in the bar how that goes.
 *
 * @param {() => Promise<string | void>} refresh may return why what it shows is not up to date
 * @param {number} intervalMs
 * @returns {() => Promise<void>} refreshes out of turn
 */
export function keepFresh(refresh, intervalMs) {
  // One at a time, so that a slow answer never overwrites a newer one.
  let latest = Promise.resolve();
  const again = () => (latest = latest.then(refresh).then(showHealth, showFailure));
  const loop = async () => {
    if (!document.hidden) {
      await again();
    }
    setTimeout(loop, intervalMs);
  };
  again().then(() => setTimeout(loop, intervalMs));
  return again;
}

/**
 * Runs an action on a form's values, and shows its result or refusal in the form's `output`.
 *
 * @param {string} formId
 * @param {(values: Record<string, string>, button: string) => Promise<string | void> | void} action
 */
export function onSubmit(formId, action) {
  const form = /** @type {HTMLFormElement} */ (byId(formId));
  const output = /** @type {HTMLOutputElement} */ (form.querySelector('output'));
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (form.ariaBusy) {
      return;
    }
    const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));
    form.ariaBusy = 'true';
    try {
      output.value = (await action(values, event.submitter?.getAttribute('value') ?? '')) ?? '';
      output.className = '';
    } catch (error) {
      output.value = describe(error);
      output.className = 'bad';
    }
    form.ariaBusy = null;
  });
}

/** @param {unknown} error */
export function describe(error) {
  const { code, message } = /** @type {ShardwireError} */ (error);
  return code ? `${message} (${code})` : message;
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

/** @param {ShardwireError} error */
function showFailure(error) {
  if (error.status !== 401 && error.status !== 403) {
    showStatus('Reconnecting', 'warn', `${error.message} What you see is the last known state.`);
    return;
  }
  const mint = h('code', {}, './dev token');
  const why = token() ? `The token was refused: ${error.message}` : 'This service asks for a token.';
  tokenForm.hidden = false;
  document.body.classList.add('locked');
  const scopes = h('code', {}, neededScopes);
  showStatus('Needs a token', 'bad', why, ' Paste one with ', scopes, ' in the field above. ', mint, ' mints one.');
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
