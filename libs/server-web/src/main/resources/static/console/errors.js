/** The services' advice names calls. A console has a button for each. */
export const ADVICE = /** @type {[RegExp, string][]} */ ([
  [/Create it with POST \S+\./, 'Make it under “Create a bus”.'],
  [/Create it on the bus router, with POST \S+\./, "Make it in the bus router's console."],
  [/Name it as 'world' in POST \S+\./, 'Give it as “World” under “Create a bus”.'],
  [/Clear some with DELETE \S+\./, 'Clear some under “Retained”.'],
  [/End them with DELETE \S+\./, 'End them under “Subscribers”.'],
  [/Host it with PUT \S+\./, 'Press “Host it” first.'],
  [/PATCH drains it/, '“Drain” drains it'],
  [/GET \/v1\/tombstones says/, '“Departures” says'],
  [/, or null for /, ', or empty for '],
  [/: send it again with the same 'key'/, ''],
  [/ Use the 'id' of a recent publish\./, ''],
]);

const QUOTED_FIELD = /'([A-Za-z]+)(?:\[\d+\]| key)?'/g;

/**
 * An error in the words of the page: its labels for the API's fields, and its buttons for the API's calls.
 *
 * @param {unknown} error
 * @param {Element} [form] the one that the failed call was made from
 */
export function describe(error, form) {
  const { message } = /** @type {Error} */ (error);
  const advised = ADVICE.reduce((text, [call, button]) => text.replace(call, button), message);
  const labelled = advised
    .replace(QUOTED_FIELD, (quoted, name) => (form && labelOf(name, form)) ?? quoted)
    .replace(/(?<= until )\d{4}-[\d-]+T[\d:.]+Z/, (instant) => new Date(instant).toLocaleString('en-GB'))
    .replace(/^The token's 'scope' must include .*/, '$& Add it to the --scopes of shardwire token.');
  // The selected bus has no field, and so no label.
  return labelled.replace(/^'\w+' names no bus:/, 'There is no bus');
}

/**
 * A control has the name of its API field, or gives that as `data-api`.
 *
 * @param {string} name
 * @param {Element} form
 */
function labelOf(name, form) {
  const controlsIn = (/** @type {Element | null} */ part) => [
    .../** @type {Iterable<HTMLInputElement>} */ (part?.querySelectorAll('label [name]') ?? []),
  ];
  const controls = [...controlsIn(form), ...controlsIn(form.closest('.card'))];
  // A service quotes what the user typed as it quotes a field.
  if (controls.some((control) => control.value.trim() === name)) {
    return undefined;
  }
  const label = controls.find((control) => (control.dataset.api ?? control.name) === name)?.closest('label');
  const words = [...(label?.childNodes ?? [])].filter((node) => node instanceof Text).map((text) => text.data);
  return label ? `“${words.join('').trim().replace(/\s+/g, ' ')}”` : undefined;
}
