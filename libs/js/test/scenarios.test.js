import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { RegistryView } from '../src/naming/view.js';

const folder = new URL('../../naming-client/src/test/resources/scenarios/', import.meta.url);
const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
const nameOf = ({ service, id }) => `${service}/${id}`;

test("the Java client's scenario files are found", () => assert.notEqual(files.length, 0));

for (const file of files) {
  const { name, steps } = JSON.parse(readFileSync(new URL(file, folder), 'utf8'));
  test(name, () => {
    const view = new RegistryView();
    steps.forEach(({ expect, ...step }, index) => {
      const changes = take(step, view);

      const entries = view.services().flatMap((service) => view.instances(service));
      assert.deepEqual(
        {
          step: index + 1,
          events: changes.map(({ kind, entry }) => `${kind} ${nameOf(entry)}`).sort(),
          view: entries.map(nameOf).sort(),
          unconfirmed: entries
            .filter((entry) => view.isUnconfirmed(entry))
            .map(nameOf)
            .sort(),
          current: view.isCurrent,
          ...(expect.cursor && { cursor: view.cursor }),
        },
        {
          ...expect,
          step: index + 1,
          events: expect.events.toSorted(),
          view: expect.view.toSorted(),
          unconfirmed: expect.unconfirmed.toSorted(),
        },
      );
    });
  });
}

function take({ frame, disconnected, advanceMs }, view) {
  if (advanceMs) {
    return view.advance(advanceMs);
  }
  if (disconnected) {
    return view.onDisconnected() ?? [];
  }
  return frame.type === 'stale' ? (view.onStale() ?? []) : view.onSync(frame);
}
