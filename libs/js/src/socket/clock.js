/** @import { Answer, Frame } from './connection.js' */

const PING_MS = 5_000;

/** An answer that took longer may have left loose bounds, which would let short calls expire early. */
const SLOW_MS = 100;

/** How much faster or slower than ours the service's clock may run. */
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
 * The earliest and the latest that it can be on the clock of the replica that holds the socket. A frame may have lain in a
 * buffer for any time, so only this clock tells whether its deadline has passed. It pings only on sockets that use it.
 */
export class ServiceClock {
  #request;
  /** @type {{nowMs: number, askedAt: Moment} | undefined} */
  #reading;
  /** @type {{nowMs: number, answeredAt: Moment} | undefined} */
  #floor;
  #slowInARow = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {(frame: Frame, answer: Answer) => void} request */
  constructor(request) {
    this.#request = request;
  }

  get isKnown() {
    return this.#floor !== undefined;
  }

  /**
   * @param {number} ms
   * @returns {number} a deadline that will have passed on the service's clock once that time has, if it is known
   */
  deadlineIn(ms) {
    return Math.floor(this.#earliestMs() + ms);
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
    const tookMs = msSince(askedAt);
    const latestMs = nowMs + DRIFT * tookMs;
    // The service is ahead of what we knew if both of our clocks stood still, as in a paused virtual machine.
    if (latestMs <= knownMs || nowMs > knownMs) {
      this.#reading = { nowMs, askedAt };
    }
    // The service is behind what we knew if our wall clock was set forward.
    if (nowMs >= this.#earliestMs() || latestMs < this.#earliestMs()) {
      this.#floor = { nowMs, answeredAt: moment() };
    }
    // A link that is always slow gives no closer bounds for being asked more often, so the wait doubles.
    const delayMs = tookMs > SLOW_MS ? Math.min(PING_MS, SLOW_MS * 2 ** this.#slowInARow) : PING_MS;
    this.#slowInARow = tookMs > SLOW_MS ? this.#slowInARow + 1 : 0;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.ask(), delayMs);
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
    this.#floor = undefined;
    this.#slowInARow = 0;
    clearTimeout(this.#timer);
  }

  #earliestMs() {
    return this.#floor ? this.#floor.nowMs + msSince(this.#floor.answeredAt) / DRIFT : -Infinity;
  }

  #latestMs() {
    return this.#reading ? this.#reading.nowMs + DRIFT * msSince(this.#reading.askedAt) : Infinity;
  }
}
