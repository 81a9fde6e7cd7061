// Draws the game. It knows nothing of the network, and shows what players wrote only as text.

/** @typedef {{name: string, x: number, y: number, purse: {gold: number, items: string[]}}} Figure */

const MAX_LINES = 100;

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);

/** @type {Map<string, SVGElement>} by the player's name */
const drawn = new Map();

/**
 * @param {string} form
 * @param {(fields: Record<string, string>) => Promise<unknown>} action
 */
export function onSubmit(form, action) {
  find(form).onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const fields = /** @type {Record<string, string>} */ (
      Object.fromEntries(new FormData(find(form), event.submitter))
    );
    find(form).reset();
    notify('');
    await action(fields).catch((error) => notify((error.responder ?? error).message));
  };
}

/** @param {(point: {x: number, y: number}) => void} listener */
export function onPoint(listener) {
  const field = find('#field');
  field.onpointerdown = field.onpointermove = (/** @type {PointerEvent} */ { buttons, clientX, clientY }) => {
    if (buttons) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(field.getScreenCTM().inverse());
      listener({ x, y });
    }
  };
}

/** @param {string} text */
export function notify(text) {
  find('#notice').textContent = text;
}

/** @param {string} why */
export function showLogin(why) {
  document.body.className = 'outside';
  notify(why);
}

export function showGame() {
  document.body.className = 'playing';
  document.querySelectorAll('ol').forEach((list) => (list.scrollTop = list.scrollHeight));
}

export function clear() {
  document.querySelectorAll('ol, ul').forEach((list) => list.replaceChildren());
}

/** @param {string} path */
export function showZone(path) {
  find('#zone').textContent = path.split('/').at(-1);
  // What the last zone refused no longer holds.
  notify('');
}

/** @param {{id: string}[]} members */
export function showMembers(members) {
  find('#members').replaceChildren(...members.map(({ id }) => element('li', id)));
}

/**
 * @param {string} list
 * @param {string} sender
 * @param {unknown} text
 */
export function addLine(list, sender, text) {
  const lines = find(list);
  lines.append(element('li', element('b', sender), typeof text === 'string' ? ` ${text.slice(0, 200)}` : ''));
  if (lines.children.length > MAX_LINES) {
    lines.firstChild.remove();
  }
  lines.scrollTop = lines.scrollHeight;
}

/**
 * @param {Figure[]} figures
 * @param {string} me
 */
export function showField(figures, me) {
  for (const [name, shape] of drawn) {
    if (!figures.some((figure) => figure.name === name)) {
      shape.remove();
      drawn.delete(name);
    }
  }
  for (const { name, x, y, purse } of figures) {
    const shape = drawn.get(name) ?? find('#field').appendChild(find('#figure > g').cloneNode(true));
    drawn.set(name, shape);
    shape.querySelector('text').textContent = name;
    shape.setAttribute('transform', `translate(${x} ${y})`);
    shape.setAttribute('class', [name === me ? 'me' : 'other', ...purse.items].join(' '));
    if (name === me) {
      find('#gold').textContent = `${purse.gold} gold`;
    }
  }
}

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
