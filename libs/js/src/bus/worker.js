import { ShardwireError } from '../errors.js';
import { reportFailure } from '../events.js';
import { MAX_TIMER_MS, Runner } from '../work/runner.js';
import { messageOf } from './message.js';
import { Resumable } from './resumable.js';

/** @import { Frame } from '../socket/connection.js' */
/** @import { ReconnectingSocket } from '../socket/socket.js' */
/** @import { Task } from '../work/runner.js' */
/** @import { Message } from './message.js' */
/** @import { Drainable, Place } from './resumable.js' */

const DEFAULT_PREFETCH = 16;
const RETRY_MS = 100;

/**
 * @typedef {object} WorkOptions
 * @property {string} bus a path or an id
 * @property {string} queue its name
 * @property {string} [pattern] every topic by default
 * @property {number} [ackSeconds] after which a silent worker's job goes to another; 30 by default
 * @property {number} [prefetch] how many jobs it works on at once; 16 by default
 * @property {number} [maxAttempts] 5 by default
 */

/** @typedef {Omit<Message, 'cursor'> & {attempt: number}} Job */
/** @typedef {(job: Job, context: {signal: AbortSignal}) => unknown} JobHandler */
/** @typedef {Task & {job: Job, timer?: ReturnType<typeof setTimeout>}} Held the timer is for its next `extend` */

/** @param {string} detail */
const jobLost = (detail) => new ShardwireError({ code: 'job-lost', detail, status: 409 });
const expired = () => jobLost("The job's time ran out before it could be extended.");

/**
 * A member of a work queue.
 *
 * @extends {Resumable<Drainable>}
 */
export class Worker extends Resumable {
  #socket;
  #settings;
  #handler;
  #reportLost;
  #runner;
  /** @type {string | undefined} another one means that Redis may have lost jobs */
  #epoch;
  /** @type {Set<Held>} the jobs that the router takes to be ours, as far as we know */
  #held = new Set();
  /** @type {Set<Promise<void>>} the acks and nacks that await their answers */
  #settling = new Set();
  /** @type {Promise<void> | undefined} */
  #drained;

  /**
   * @param {Place} place
   * @param {WorkOptions} options
   * @param {JobHandler} handler
   * @param {ReconnectingSocket} socket
   * @param {(lost: {subscription: Drainable, job: Job}) => void} reportLost
   */
  constructor(place, { bus, pattern = '>', ...settings }, handler, socket, reportLost) {
    const { unsubscribe } = place;
    super(place, { bus, pattern, queue: settings.queue, cursor: undefined, unsubscribe, drain: async () => {} });
    this.subscription.drain = () => (this.#drained ??= this.#drain());
    this.#socket = socket;
    this.#settings = settings;
    this.#handler = handler;
    this.#reportLost = reportLost;
    this.#runner = new Runner(socket.clock, settings.prefetch ?? DEFAULT_PREFETCH, expired);
  }

  frame() {
    return this.#drained ? undefined : { ...super.frame(), ...this.#settings, type: 'subscribe' };
  }

  /** @param {Frame} ok */
  onSubscribed(ok) {
    super.onSubscribed(ok);
    if (this.isEstablished && ok.epoch !== this.#epoch) {
      this.place.reportGap();
    }
    this.#epoch = ok.epoch;
    this.establish();
  }

  /** @param {Frame} frame */
  onFrame(frame) {
    if (frame.type === 'gap') {
      this.#epoch = frame.epoch;
      this.place.reportGap();
    } else if (frame.type === 'message' && !this.isRenewing) {
      this.#take(frame);
    }
  }

  /** @param {ShardwireError} why */
  onInterrupted(why) {
    this.#held.forEach((held) => this.#release(held));
    this.#runner.abortAll(jobLost(`The job has gone back to its queue. ${why.message}`));
  }

  /** @param {ShardwireError} why */
  onEnded(why) {
    this.onInterrupted(why);
  }

  /** @param {Frame} frame */
  #take(frame) {
    /** @type {Held} */
    const held = {
      job: { ...messageOf(frame), attempt: frame.attempt },
      deadlineMs: frame.deadlineMs,
      run: (signal) => this.#run(held, signal),
      skip: () => this.#settle(held, 'nack'),
    };
    this.#held.add(held);
    this.#extendLater(held);
    if (!this.#drained) {
      this.#runner.add(held);
    }
  }

  /**
   * @param {Held} held
   * @param {AbortSignal} signal
   */
  async #run(held, signal) {
    let hasThrown = false;
    try {
      await this.#handler(held.job, { signal });
    } catch (error) {
      reportFailure(error, signal);
      hasThrown = true;
    }
    // A handler that returns after the abort may have stopped early.
    const { aborted } = signal;
    // Not awaited, since the router may send the next job before its answer.
    const settled = this.#settle(held, hasThrown || aborted ? 'nack' : 'ack').then((wasTaken) => {
      this.#settling.delete(settled);
      if (aborted || (!hasThrown && !wasTaken)) {
        this.#reportLost({ subscription: this.subscription, job: held.job });
      }
    });
    this.#settling.add(settled);
  }

  /**
   * @param {Held} held
   * @param {'ack' | 'nack'} type
   * @returns {Promise<boolean>} whether the router is known to have taken it
   */
  async #settle(held, type) {
    clearTimeout(held.timer);
    held.timer = undefined;
    let answer;
    while (this.#held.has(held)) {
      answer = await new Promise((end) => this.#socket.request(this.#about(held, type), { ok: end, fail: end }));
      if (answer.status !== 503 || this.#socket.clock.leftMs(held.deadlineMs) <= 0) {
        break;
      }
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.#release(held);
    return answer?.type === 'ok';
  }

  /** @param {Held} held */
  #extendLater(held) {
    const delayMs = Math.min(MAX_TIMER_MS, Math.max(RETRY_MS, this.#socket.clock.leftMs(held.deadlineMs) / 3));
    held.timer = setTimeout(() => this.#extend(held), delayMs);
  }

  /** @param {Held} held */
  #extend(held) {
    const isWanted = () => held.timer !== undefined;
    this.#socket.request(this.#about(held, 'extend'), {
      ok: ({ deadlineMs }) => {
        held.deadlineMs = deadlineMs;
        if (isWanted()) {
          this.#extendLater(held);
        }
      },
      fail: (error) => {
        if (isWanted() && error.code === 'job-lost') {
          this.#release(held);
          this.#runner.abort(held, error);
        } else if (isWanted()) {
          this.#extendLater(held);
        }
      },
    });
  }

  /**
   * @param {Held} held
   * @param {string} type
   */
  #about({ job }, type) {
    return { type, sub: this.place.label, id: job.id, attempt: job.attempt };
  }

  /** @param {Held} held */
  #release(held) {
    clearTimeout(held.timer);
    held.timer = undefined;
    this.#held.delete(held);
  }

  /** Leaving gives back every job, so it comes last. Jobs that come meanwhile are held, but not started. */
  async #drain() {
    await this.#runner.idle();
    await Promise.all(this.#settling);
    this.place.unsubscribe();
  }
}
