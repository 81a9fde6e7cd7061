import { ShardwireError } from '../errors.js';
import { reportFailure } from '../events.js';
import { MAX_TIMER_MS, Runner } from '../work/runner.js';
import { messageOf } from './message.js';
import { Resumable } from './resumable.js';

/** @import { Answer, Frame } from '../socket/connection.js' */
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
  /** @type {Set<Promise<unknown>>} the acks and nacks that await their answers */
  #settling = new Set();
  /** @type {Promise<void> | undefined} */
  #drained;
  /** @type {(() => void)[]} what an outage calls for, put off while it holds jobs */
  #leavings = [];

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

  get holdsJobs() {
    return [...this.#held].some((held) => this.#socket.clock.leftMs(held.deadlineMs) > 0);
  }

  /** @param {() => void} leave */
  whenFreeToLeave(leave) {
    this.#leavings.push(leave);
    this.#leaveIfFree();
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
    this.#held.forEach((held) => this.#forget(held));
    this.#runner.abortAll(jobLost(`The job has gone back to its queue. ${why.message}`));
    this.#leaveIfFree();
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
      skip: () => this.#passUp(held),
    };
    this.#held.add(held);
    this.#extendLater(held);
    if (this.#drained) {
      this.#passUp(held);
    } else {
      this.#runner.add(held);
    }
  }

  /** @param {Held} held one that never started, and so uses no attempt */
  #passUp(held) {
    this.#track(this.#settle(held, 'nack', { started: false }));
  }

  /** @param {Promise<unknown>} settled */
  #track(settled) {
    this.#settling.add(settled);
    settled.then(() => this.#settling.delete(settled));
  }

  /**
   * @param {Held} held
   * @param {AbortSignal} signal
   */
  async #run(held, signal) {
    let hasThrown = false;
    signal.addEventListener('abort', () => this.#leaveIfFree());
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
      if (aborted || (!hasThrown && !wasTaken)) {
        this.#reportLost({ subscription: this.subscription, job: held.job });
      }
    });
    this.#track(settled);
  }

  /**
   * @param {Held} held
   * @param {'ack' | 'nack'} type
   * @param {{started?: boolean}} fields
   * @returns {Promise<boolean>} whether the router is known to have taken it
   */
  async #settle(held, type, fields = {}) {
    clearTimeout(held.timer);
    held.timer = undefined;
    const frame = { ...this.#about(held, type), ...fields };
    let answer;
    while (this.#held.has(held)) {
      answer = await new Promise((end) => this.#request(frame, { ok: end, fail: end }));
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
    this.#request(this.#about(held, 'extend'), {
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
          this.#leaveIfFree();
        }
      },
    });
  }

  /**
   * An `ok` for a job shows that the router has Redis, so there is no more need to leave.
   *
   * @param {Frame} frame
   * @param {Answer} answer
   */
  #request(frame, { ok, fail }) {
    this.#socket.request(frame, {
      ok: (answer) => {
        this.#leavings = [];
        ok(answer);
      },
      fail,
    });
  }

  #leaveIfFree() {
    if (this.#leavings.length > 0 && !this.holdsJobs) {
      this.#leavings.splice(0).forEach((leave) => leave());
    }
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
    this.#forget(held);
    this.#leaveIfFree();
  }

  /** @param {Held} held */
  #forget(held) {
    clearTimeout(held.timer);
    held.timer = undefined;
    this.#held.delete(held);
  }

  /** Leaving fails every job that it holds, so it comes last. Jobs may be on their way until `drain` is answered. */
  async #drain() {
    const frame = { type: 'drain', sub: this.place.label };
    const answered = new Promise((end) => this.#socket.request(frame, { ok: end, fail: end }));
    this.#runner.skipWaiting(jobLost('Its worker is stopping.'));
    await answered;
    await this.#runner.idle();
    await Promise.all(this.#settling);
    this.place.unsubscribe();
  }
}
