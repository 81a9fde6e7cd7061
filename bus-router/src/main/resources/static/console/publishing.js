import { call, withData } from './api.js';
import { field, onSubmit, optionalNumber } from './forms.js';
import { follow, goToJourney } from './journey.js';
import { onSelection, selectedBus } from './selection.js';
import { Sends } from './sends.js';

const sends = new Sends('publish');

onSelection(({ bus, isOther, formerPath }) => {
  const [onBus, within] = [field('publish', 'bus'), field('publish', 'within')];
  if (bus && isOther) {
    [onBus.value, within.value] = [bus.path, ''];
  } else if (bus?.path !== formerPath) {
    // Anybody may have moved or deleted it, so what the user has typed of other buses stays.
    if (onBus.value.trim() === formerPath) {
      onBus.value = bus?.path ?? '';
    }
    if (bus && within.value.trim() === formerPath) {
      within.value = bus.path;
    }
  }
});

onSubmit(
  'publish',
  ({ bus, topic, data, size, within, retain }) => {
    const selected = selectedBus();
    const message = {
      // By its id, so that a repeat finds the same bus after a move.
      bus: bus === selected?.path ? selected.id : bus,
      topic,
      size: optionalNumber(size),
      within: within || undefined,
      retain: optionalNumber(retain),
    };
    const bodyWith = withData(message, data);
    sends.send(`${topic} on ${bus}`, async (key) => {
      const { id } = await call('POST', 'v1/messages', bodyWith({ key }));
      follow(id);
      return { state: 'published', link: { label: 'Journey', onclick: () => goToJourney(id) } };
    });
  },
  { refreshes: false },
);
