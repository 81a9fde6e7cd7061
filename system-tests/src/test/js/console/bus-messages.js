import assert from 'node:assert/strict';
import { once } from 'node:events';
import mqtt from 'mqtt';
import { BusClient } from '../../../../../libs/js/src/index.js';
import {
  answer,
  capture,
  counts,
  doubleSubmit,
  fill,
  hurry,
  losingAnswer,
  press,
  sees,
  seesInView,
  submit,
  submitSees,
  toast,
} from './browser.js';
import { choose } from './bus-trees.js';
import { BUS_URL, client, eventually, router, token } from './services.js';

export async function followMessages(job, page) {
  const topicsOn = async (bus) => (await router('GET', `messages?bus=${bus}`)).messages.map(({ topic }) => topic);

  await job(
    'publishes once for a double click, a held key or a lost answer, and says what became of each',
    async () => {
      await submit(page, '#create', { path: '/once' }, 'Create');
      await fill(page, '#publish', { topic: 'clicked', data: '1', size: '' });
      await doubleSubmit(page, '#publish', 'Publish');
      await seesInView(page, '#publish li', 'published', 'clicked on /once');

      await page.locator('#publish [name=topic]').fill('held');
      await page.keyboard.down('Enter');
      await sees(page, '#publish li', 'published', 'held on /once');
      // This makes the page forget the first press, as the time until a key repeats does.
      await fill(page, '#publish', { topic: 'held' });
      await page.keyboard.down('Enter');
      await page.keyboard.up('Enter');

      await losingAnswer(page, /\/messages$/, () => submit(page, '#publish', { topic: 'lost' }, 'Publish'));
      await seesInView(page, '#publish li', 'published', 'lost on /once');
      await submit(page, '#publish', { topic: 'refused', size: '-1' }, 'Publish');
      await seesInView(page, '#publish li', 'not sent', 'refused on /once', '“Simulated size” must be');

      assert.deepEqual(await topicsOn('/once'), ['clicked', 'held', 'lost']);
    },
  );

  await job('pauses, steps and hurries a world, and a journey catches up after an outage', async () => {
    await router('POST', 'buses', { path: '/probe/relay/lander', world: 'trial', latencyMs: 5_000 });
    await router('PATCH', 'buses/%2Fprobe%2Frelay', { latencyMs: 2_000 });
    await choose(page, '/probe');
    await press(page, 'Pause', '#worlds li', 'trial');
    await toast(page, 'Paused trial');
    await submit(page, '#publish', { topic: 'ping', size: '1' }, 'Publish');
    await sees(page, '#journey li:first-child', '/probe/relay', 'due at 2.0 s');
    await press(page, 'Step', '#worlds li', 'trial');
    await sees(page, '#worlds li', 'trial', '2,000 ms');
    await submitSees(page, '#advance', { ms: '500' }, 'Step', 'reads 2,500 ms');
    await hurry(page);
    await sees(page, '#journey li:first-child', 'lander', 'due at 7.0 s');

    await page.context().setOffline(true);
    await hurry(page);
    await sees(page, '#journey', 'will catch up');
    await router('POST', 'worlds/trial/advance', { toNext: true });
    await page.context().setOffline(false);

    await sees(page, '#journey li:last-child:has(.good)', 'lander', '7.0 s');
    await press(page, 'Step', '#worlds li', 'trial');
    await toast(page, 'Nothing is in transit');
    await press(page, 'Resume', '#worlds li', 'trial');
    await toast(page, 'at speed 1');
    await submitSees(page, '#clock', { speed: '20' }, 'Save', 'Saved the clock of trial');
    await sees(page, '#worlds li', 'trial', 'speed 20');
    await submitSees(page, '#advance', {}, 'Step', 'by setting its “Speed” to 0');
  });

  await job('shows the recent history of a chosen bus, with the times of arrival', async () => {
    await router('POST', 'buses', { path: '/log' });
    const sixty = Array.from({ length: 60 }, (_, index) => ({ bus: '/log', topic: `entry.${index + 1}`, data: index }));
    const [{ id }] = await router('POST', 'messages', sixty);
    const { publishedAt } = await router('GET', `messages/${id}`);
    await choose(page, '/log');

    await sees(page, '#arrivals li:first-child', 'entry.60');
    await press(page, 'Show more', '#arrivals', '50 shown');
    await counts(page, `#arrivals time[datetime="${publishedAt}"]`, 60);
    await counts(page, '#arrivals .more', 0);
  });

  await job('shows 64-bit numbers and bytes as they were sent, and transient messages', async () => {
    const data = '{"steamId":76561198012345677,"avatar":{"$bytes":"/w=="}}';
    await submit(page, '#publish', { topic: 'exact', data, size: '' }, 'Publish');
    await sees(page, '#arrivals li', data);
    await eventually(async () => (await router('GET', 'subscribers?bus=/log')).total > 0);
    await router('POST', 'messages', { bus: '/log', topic: 'move', data: 7, transient: true });

    await sees(page, '#arrivals li:first-child:not(:has(button:text("Trace")))', 'move', 'transient');
  });

  await job('keeps, shows and clears a retained value', async () => {
    await submit(page, '#publish', { topic: 'shields', data: '80', retain: '1' }, 'Publish');
    await sees(page, '#publish li', 'published', 'shields');
    await press(page, 'Retained', '#tabs');
    await press(page, 'Clear', '#retained li', 'shields', '80');
    await answer(page, 'Clear', 'shields on /log');

    await toast(page, 'Cleared shields');
    await sees(page, '#retained', 'No retained value');
  });

  await job('dates a large list and reads it again, and takes no traffic while Arrivals is closed', async () => {
    await router('POST', 'messages', { bus: '/log', topic: 'map', data: 'x'.repeat(210_000), retain: 1 });
    await hurry(page);
    await sees(page, '#retained .more', 'As of');
    // The list stays large, or a reading that is still under way could take the button away.
    await router('POST', 'messages', { bus: '/log', topic: 'legend', data: 1, retain: 1 });
    await press(page, 'Read again', '#retained');
    await sees(page, '#retained li', 'legend');
    await Promise.all(['map', 'legend'].map((topic) => router('DELETE', `retained?bus=/log&topic=${topic}`)));
    await hurry(page);

    await sees(page, '#retained:not(:has(.more))', 'No retained value');
    assert.equal((await router('GET', 'subscribers?bus=/log')).total, 0);
  });

  await job('shows and deletes a queue', async (t) => {
    const worker = client(t, BusClient, { url: BUS_URL });
    worker.on('ended', () => {});
    await worker.work({ bus: '/log', queue: 'repairs', pattern: 'hull.>', prefetch: 1 }, () => new Promise(() => {}));
    await router('POST', 'messages', Array(3).fill({ bus: '/log', topic: 'hull.breach', data: 1 }));
    await press(page, 'Queues', '#tabs');
    await press(page, 'Delete', '#queues li', 'repairs', 'hull.>', '3 jobs · 1 held', '1 member');
    await answer(page, 'Delete', '3 jobs');

    await toast(page, 'Deleted the queue repairs');
    await sees(page, '#queues', 'no work queue');
  });

  await job('shows who subscribes and serves, and ends the session of an MQTT client', async (t) => {
    await client(t, BusClient, { url: BUS_URL }).serve({ bus: '/log', pattern: 'shop.*' }, () => 1);
    const login = { clientId: 'sensor-7', username: '/log', password: token, reconnectPeriod: 0 };
    const sensor = await mqtt.connectAsync(`${BUS_URL.replace('http', 'ws')}/mqtt`, login);
    t.after(() => sensor.end(true));
    await sensor.subscribeAsync('door/+');
    await press(page, 'Subscribers', '#tabs');

    await sees(page, '#subscribers li', 'shop.*', 'serves', token ? 'socket · server' : 'socket');
    await sees(page, '#subscribers li', 'door.*', 'subscribes', 'MQTT client sensor-7');
    await sees(page, '#subscribers .more', /of the router at http\S+ only/);
    await capture(page, 'bus-subscribers');
    const closed = once(sensor, 'close');
    await press(page, 'End', '#sessions li', 'sensor-7', 'connected');
    await answer(page, 'End');
    await closed;
    await hurry(page);
    await sees(page, '#sessions', 'No MQTT client');
    await press(page, 'Arrivals', '#tabs');
    await sees(page, '#arrivals .more', 'missed while this list is out of sight');
  });
}
