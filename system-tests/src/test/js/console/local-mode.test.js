// One process for all, so that they share a browser.
import { describe } from 'node:test';
import { testFirefox } from './firefox.js';
import { testOperatorsJobs } from './jobs.js';
import { testProxies } from './proxy.js';
import { testRestart } from './restart.js';
import { BARE_PROXY_URL } from './services.js';
import { testSwaggerUi } from './swagger.js';

describe("an operator's jobs", { concurrency: true }, testOperatorsJobs);

describe('other ways in', { concurrency: 2 }, () => {
  testFirefox();
  testSwaggerUi(`${BARE_PROXY_URL}/bus`, 'createBus');
  testProxies();
});

testRestart();
