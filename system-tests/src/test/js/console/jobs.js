import assert from 'node:assert/strict';
import { test } from 'node:test';
import { enter, jobsOn, open } from './browser.js';
import { followMessages } from './bus-messages.js';
import { shapeTrees } from './bus-trees.js';
import { runPeers } from './gateway.js';
import { runRegistry } from './naming.js';
import { BUS_URL, GATEWAY_URL, NAMING_URL } from './services.js';

const CONSOLES = [
  ['naming', NAMING_URL, [runRegistry]],
  ['bus', BUS_URL, [shapeTrees, followMessages]],
  ['gateway', GATEWAY_URL, [runPeers]],
];

/** Adds a test for each console, all of which can run side by side. They begin with empty services. */
export function testOperatorsJobs() {
  for (const [name, url, parts] of CONSOLES) {
    test(`the ${name} console`, { concurrency: false }, async (t) => {
      const page = await open(t, url);
      const job = jobsOn(t, page);
      await enter(page);

      await job('links to the other two, and to Swagger UI', async () => {
        await page.locator('.consoles a:nth-child(3)').waitFor();
        const links = await page.locator('.bar a').evaluateAll((anchors) => anchors.map((anchor) => anchor.href));
        const consoles = CONSOLES.map(([, address]) => `${address}/`);
        assert.deepEqual(links, [...consoles, `${url}/swagger-ui.html`, `${url}/v3/asyncapi.json`]);
      });
      for (const part of parts) {
        await part(job, page);
      }
    });
  }
}
