import { arrivals, setArrivalsOpen } from './arrivals.js';
import { byId, h, show } from './dom.js';
import { onSelection, selectedBus } from './selection.js';
import { queues, retained } from './stored.js';
import { sessions, subscribers } from './subscribers.js';

/** The lists about the selected bus, by the tab that shows them. Only those in sight are read. */
const PANELS = {
  Arrivals: [arrivals],
  Retained: [retained],
  Queues: [queues],
  Subscribers: [subscribers, sessions],
};

/** @type {keyof typeof PANELS} */
let open = 'Arrivals';

draw();
onSelection(({ bus, isOther }) => {
  show(byId('panels-title'), bus && ['On ', h('bdi', {}, bus.path), ', in the world ', h('bdi', {}, bus.world)]);
  if (isOther) {
    openPanel(open);
  }
});

/** @param {boolean} isAsked */
export async function refreshPanel(isAsked) {
  if (selectedBus()) {
    await Promise.all(PANELS[open].map((list) => list.refresh(isAsked)));
  }
}

/** @param {keyof typeof PANELS} name */
function openPanel(name) {
  open = name;
  setArrivalsOpen(name === 'Arrivals');
  draw();
  for (const list of PANELS[open]) {
    list.clear();
    if (selectedBus()) {
      list.update();
    }
  }
}

function draw() {
  const names = /** @type {(keyof typeof PANELS)[]} */ (Object.keys(PANELS));
  show(
    byId('tabs'),
    names.map((name) => h('button', { ariaPressed: String(name === open), onclick: () => openPanel(name) }, name)),
  );
  names.forEach((name) => (byId(`${name.toLowerCase()}-panel`).hidden = name !== open || !selectedBus()));
  byId('panels-title').hidden = !selectedBus();
  byId('no-panel').hidden = Boolean(selectedBus());
}
