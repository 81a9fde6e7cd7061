/** @import { Answer, Frame } from './connection.js' */

const PING_MS = 5_000;

/** How much faster than ours the service's clock may run. */
const DRIFT = 1.001;

/** @typedef {{steadyMs: number, wallMs: number}} Moment */

/** @returns {Moment} */
export function moment() {
  return { steadyMs: performance.now(), wallMs: Date.now() };
}

/**
 * The steady clock may stop while a laptop sleeps, and the wall clock may be set back, so the longer time counts.
 *
 * @param {Moment} start
 */
export function msSince({ steadyMs, wallMs }) {
  return Math.max(performance.now() - steadyMs, Date.now() - wallMs);
}

/**
 * The latest that it can be on the clock of the replica that holds the socket. A frame may have lain in a buffer for any
 * time, so only this clock tells whether its deadline has passed. It pings only on sockets that have a use for it.
 */
export class ServiceClock {
  #request;
  /** @type {{nowMs: number, askedAt: Moment} | undefined} */
  #reading;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {(frame: Frame, answer: Answer) => void} request */
  constructor(request) {
    this.#request = request;
  }

  /**
   * @param {number} deadlineMs on the service's clock
   * @returns {number} the least time that is left; 0 or less if it may have passed
   */
  leftMs(deadlineMs) {
    return deadlineMs - this.#latestMs();
  }

  /**
   * @param {number} nowMs from an answer
   * @param {Moment} askedAt when its request was sent, which is the earliest that the service can have read its clock
   */
  learn(nowMs, askedAt) {
    const knownMs = this.#latestMs();
    const isCloser = nowMs + DRIFT * msSince(askedAt) <= knownMs;
    // The service is ahead of what we knew if both of our clocks stood still, as in a paused virtual machine.
    if (isCloser || nowMs > knownMs) {
      this.#reading = { nowMs, askedAt };
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.ask(), PING_MS);
  }

  /** @param {() => void} then called after the answer, or the socket's end */
  ask(then = () => {}) {
    const askedAt = moment();
    const ok = (/** @type {Frame} */ pong) => {
      this.learn(pong.nowMs, askedAt);
      then();
    };
    this.#request({ type: 'ping', clock: true }, { ok, fail: then });
  }

  /** The next socket may have another clock. */
  forget() {
    this.#reading = undefined;
    clearTimeout(this.#timer);
  }

  #latestMs() {
    return this.#reading ? this.#reading.nowMs + DRIFT * msSince(this.#reading.askedAt) : Infinity;
  }
}
