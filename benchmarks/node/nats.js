import { connect } from '@nats-io/transport-node';
import { readFileSync } from 'node:fs';

const CLIENT = '@nats-io/transport-node';
const { version } = JSON.parse(readFileSync(new URL(`node_modules/${CLIENT}/package.json`, import.meta.url), 'utf8'));

/** The default of one second would fail a run with many values in flight. */
const TIMEOUT_MS = 60_000;

/** @type {import('./pair.js').Side} */
export default {
  versions: [`${CLIENT} ${version}`],

  async receiver(url, pair, take) {
    const connection = await connect({ servers: url });
    connection.subscribe(`to.${pair}`, {
      callback(error, request) {
        if (error) {
          throw error;
        }
        take(request.json());
        request.respond();
      },
    });
    await connection.flush();
  },

  async sender(url, pair) {
    const connection = await connect({ servers: url });
    const subject = `to.${pair}`;
    return (value) => connection.request(subject, JSON.stringify(value), { timeout: TIMEOUT_MS });
  },
};
