import { Deferred } from '../deferred.js';
import { ShardwireError } from '../errors.js';
import { Pace } from '../pace.js';

/** @import { ServiceClock } from '../socket/clock.js' */

const MAX_WAITING = 10_000;

/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * @typedef {object} Task a call or a job
 * @property {number} deadlineMs on the service's clock; it may move later
 * @property {(signal: AbortSignal) => Promise<void>} run calls the handler at once, and never rejects
 * @property {(why: ShardwireError) => void} skip called in place of `run`
 */

/** @typedef {{task: Task, isInDoubt: boolean}} Waiting in doubt until the clock has been read since it came */
/** @typedef {{controller: AbortController, timer?: ReturnType<typeof setTimeout>}} Running */

/** Starts tasks in order, so many at a time, and none whose deadline may have passed. */
export class Runner {
  #clock;
  #concurrency;
  #expired;
  #pace = new Pace(() => this.#startWaiting());
  /** @type {Waiting[]} */
  #waiting = [];
  /** @type {Map<Task, Running>} */
  #running = new Map();
  #isAskingClock = false;
  /** @type {Deferred<void> | undefined} */
  #idle;

  /**
   * @param {ServiceClock} clock
   * @param {number} concurrency an aborted task counts until its handler ends
   * @param {() => ShardwireError} expired makes the reason for a task whose deadline has come
   */
  constructor(clock, concurrency, expired) {
    this.#clock = clock;
    this.#concurrency = concurrency;
    this.#expired = expired;
  }

  /** @param {Task} task */
  add(task) {
    if (this.#waiting.length < MAX_WAITING) {
      this.#waiting.push({ task, isInDoubt: true });
    } else {
      task.skip(new ShardwireError({ code: 'queue-full', detail: `${MAX_WAITING} others wait for this handler.` }));
    }
    this.#startWaiting();
  }

  /**
   * Skips a task that waits, or aborts the signal of one that runs.
   *
   * @param {Task} task
   * @param {ShardwireError} why
   */
  abort(task, why) {
    const index = this.#waiting.findIndex((waiting) => waiting.task === task);
    if (index >= 0) {
      this.#waiting.splice(index, 1);
      task.skip(why);
      this.#checkIdle();
    }
    const running = this.#running.get(task);
    clearTimeout(running?.timer);
    running?.controller.abort(why);
  }

  /** @param {ShardwireError} why */
  abortAll(why) {
    this.skipWaiting(why);
    [...this.#running.keys()].forEach((task) => this.abort(task, why));
  }

  /** @param {ShardwireError} why */
  skipWaiting(why) {
    this.#waiting.splice(0).forEach(({ task }) => task.skip(why));
    this.#checkIdle();
  }

  /** Resolves once no task waits or runs. */
  idle() {
    const { promise } = (this.#idle ??= new Deferred());
    this.#checkIdle();
    return promise;
  }

  #startWaiting() {
    while (this.#waiting.length > 0 && !this.#pace.isOnBreak) {
      const [{ task, isInDoubt }] = this.#waiting;
      if (this.#clock.leftMs(task.deadlineMs) > 0) {
        if (this.#running.size >= this.#concurrency) {
          return;
        }
        this.#waiting.shift();
        this.#start(task);
      } else if (isInDoubt) {
        this.#askClock();
        return;
      } else {
        this.#waiting.shift();
        task.skip(this.#expired());
      }
    }
    this.#checkIdle();
  }

  /** After a slow answer or a change of the wall clock, the clock runs ahead, and a fresh task looks expired. */
  #askClock() {
    if (!this.#isAskingClock) {
      this.#isAskingClock = true;
      const doubted = [...this.#waiting];
      this.#clock.ask(() => {
        this.#isAskingClock = false;
        doubted.forEach((waiting) => (waiting.isInDoubt = false));
        this.#startWaiting();
      });
    }
  }

  /** @param {Task} task */
  async #start(task) {
    /** @type {Running} */
    const running = { controller: new AbortController() };
    this.#running.set(task, running);
    this.#watch(task, running);
    await this.#pace.run(() => task.run(running.controller.signal));
    clearTimeout(running.timer);
    this.#running.delete(task);
    this.#startWaiting();
  }

  /**
   * @param {Task} task
   * @param {Running} running
   */
  #watch(task, running) {
    const leftMs = () => this.#clock.leftMs(task.deadlineMs);
    const check = () => (leftMs() > 0 ? this.#watch(task, running) : running.controller.abort(this.#expired()));
    // The clock runs a little faster than a timer, so the last second has a timer of its own.
    running.timer = setTimeout(check, Math.min(MAX_TIMER_MS, leftMs() > 1_000 ? leftMs() * 0.9 : Math.ceil(leftMs())));
  }

  #checkIdle() {
    if (this.#waiting.length === 0 && this.#running.size === 0) {
      this.#idle?.resolve();
      this.#idle = undefined;
    }
  }
}
