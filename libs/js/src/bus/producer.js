import { closed } from '../errors.js';
import { randomId } from '../ids.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Backlog, Pending } from '../socket/backlog.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { PartitionOutage } from './partitions.js' */

const SETTLE_EVERY = 32;
const RETRY_MS = 250;

/**
 * How many publishes may follow the latest that was answered. A partition remembers 4,096 runs of numbers, and a client
 * that alternates between partitions makes one with each publish.
 */
const WINDOW = 2048;

/**
 * Numbers a client's publishes, and sends the unanswered ones again on each new socket. The router remembers which
 * numbers it has published, so none is repeated or reordered, and none needs a key. Those that one partition refuses
 * are set aside while the rest go on, and the router refuses all later ones there until the next claim.
 */
export class Producer {
  #socket;
  #backlog;
  #outage;
  #id = randomId();
  /** @type {Map<number, Pending>} by number, oldest first */
  #pending = new Map();
  /** @type {number[]} from `#nextUnsent` on, those that wait for the window */
  #unsent = [];
  #nextUnsent = 0;
  /** @type {Map<number, number>} for each one that is set aside, the partition that refused it */
  #refusedIn = new Map();
  /** @type {Map<number, number>} a partition answers in order, so nothing before its latest `ok` is repeated there */
  #settledIn = new Map();
  /** @type {string | undefined} the partitions that were away at this socket's last claim */
  #lastUnavailable;
  #lastSeq = 0;
  #lastAttempt = 0;
  #latestAnsweredAttempt = 0;
  #window = Infinity;
  #settleAtAttempt = 0;
  #retryAtMs = Infinity;
  /** @type {'offline' | 'unclaimed' | 'claiming' | 'claimed'} a socket claims only once it has something to publish */
  #state = 'offline';
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Pick<import('../socket/socket.js').ReconnectingSocket, 'request'>} socket must close after a 503 that names
   *   no partition
   * @param {Backlog} backlog
   * @param {PartitionOutage} outage
   */
  constructor(socket, backlog, outage) {
    this.#socket = socket;
    this.#backlog = backlog;
    this.#outage = outage;
  }

  /** @param {Frame} frame */
  publish(frame) {
    return this.#backlog.hold(frame, (pending) => {
      this.#pending.set(++this.#lastSeq, pending);
      if (this.#state !== 'claimed') {
        pending.stall();
        this.#checkLater();
        this.#claim();
      } else if (this.#unsent.length === 0 && this.#windowHasRoom()) {
        this.#send(this.#lastSeq, pending);
      } else {
        this.#unsent.push(this.#lastSeq);
      }
    });
  }

  onOpen() {
    this.#lastUnavailable = undefined;
    this.#state = 'unclaimed';
    this.#claim();
  }

  onClose() {
    this.#state = 'offline';
    this.#pending.forEach((pending) => pending.stall());
    this.#checkLater();
  }

  /** @param {ShardwireError} error */
  failAll(error) {
    this.#pending.forEach((pending) => pending.fail(error));
    this.#pending.clear();
    this.#refusedIn.clear();
  }

  close() {
    this.#backlog.close();
    this.failAll(closed());
    clearTimeout(this.#timer);
  }

  /**
   * Publishes wait for the answer, so that a router without Redis is not sent the whole backlog on every dial, and so that
   * none passes a refused one. The router answers a claim after all earlier publishes, so by then every refusal is known.
   */
  #claim() {
    if (this.#state !== 'unclaimed' || this.#pending.size === 0) {
      return;
    }
    this.#state = 'claiming';
    this.#socket.request(
      { type: 'producer', id: this.#id },
      {
        ok: (ok) => this.#onClaimed(ok),
        fail: (error, partition) => {
          if (error.status !== 503) {
            this.#state = 'unclaimed';
            this.failAll(error);
          } else if (partition !== undefined) {
            this.#state = 'unclaimed';
            this.#checkLater();
          }
        },
      },
    );
  }

  /** @param {Frame} ok */
  #onClaimed({ partitions = 1, unavailable = [] }) {
    this.#expire();
    this.#state = 'claimed';
    this.#window = partitions > 1 ? WINDOW : Infinity;
    this.#latestAnsweredAttempt = this.#settleAtAttempt = this.#lastAttempt;
    this.#unsent = [];
    this.#nextUnsent = 0;
    // For a bus that it does not know, the router names any partition that is away, so it may be in one that is back.
    const stillAway = String(unavailable) === this.#lastUnavailable ? unavailable : [];
    this.#lastUnavailable = String(unavailable);
    for (const [seq, pending] of this.#pending) {
      if (!pending.isUncertain) {
        pending.excuse();
      }
      if (!stillAway.includes(this.#refusedIn.get(seq))) {
        this.#unsent.push(seq);
      }
    }
    const someStayAside = this.#unsent.length < this.#pending.size;
    this.#retryAtMs = someStayAside ? Date.now() + RETRY_MS : Infinity;
    this.#fillWindow();
    if (someStayAside) {
      this.#outage.onRefusal();
    }
  }

  #windowHasRoom() {
    return this.#lastAttempt - this.#latestAnsweredAttempt < this.#window;
  }

  #fillWindow() {
    while (this.#nextUnsent < this.#unsent.length && this.#state === 'claimed' && this.#windowHasRoom()) {
      const seq = this.#unsent[this.#nextUnsent++];
      const pending = this.#pending.get(seq);
      if (pending) {
        this.#send(seq, pending);
      }
    }
    // Taking each from the front would move all the others every time.
    if (this.#nextUnsent > this.#unsent.length / 2) {
      this.#unsent = this.#unsent.slice(this.#nextUnsent);
      this.#nextUnsent = 0;
    }
  }

  /**
   * @param {number} seq
   * @param {Pending} pending
   */
  #send(seq, pending) {
    const attempt = ++this.#lastAttempt;
    const settled = attempt >= this.#settleAtAttempt ? this.#settledFields(pending) : '';
    pending.onSent();
    this.#socket.request(`{"seq":${seq},${settled}${pending.text.slice(1)}`, {
      ok: (ok) => {
        if (ok.partition !== undefined) {
          this.#settledIn.set(ok.partition, seq);
        }
        this.#remove(seq);
        pending.resolve(ok);
        this.#moveWindow(attempt);
      },
      fail: (error, partition) => {
        pending.onError(error);
        if (error.status !== 503) {
          this.#remove(seq);
          pending.fail(error);
          this.#moveWindow(attempt);
        } else if (partition !== undefined && this.#pending.has(seq)) {
          this.#setAside(seq, pending, partition);
          this.#moveWindow(attempt);
        }
      },
    });
  }

  /** @param {number} answeredAttempt */
  #moveWindow(answeredAttempt) {
    this.#latestAnsweredAttempt = Math.max(this.#latestAnsweredAttempt, answeredAttempt);
    this.#fillWindow();
  }

  /**
   * Tells the router which numbers will not be repeated. Without `settledIn`, one publish that waits for its partition
   * would keep all the others from forgetting theirs.
   *
   * @param {Pending} carrier
   */
  #settledFields(carrier) {
    this.#settleAtAttempt = (Math.floor(this.#lastAttempt / SETTLE_EVERY) + 1) * SETTLE_EVERY;
    const [oldest] = this.#pending.keys();
    const ahead = [...this.#settledIn].filter(([, seq]) => seq > oldest);
    const settledIn = ahead.length === 0 ? '' : `"settledIn":${JSON.stringify(Object.fromEntries(ahead))},`;
    return `"settled":${oldest - 1},${settledIn.length <= carrier.spareBytes ? settledIn : ''}`;
  }

  /**
   * @param {number} seq
   * @param {Pending} pending
   * @param {number} partition
   */
  #setAside(seq, pending, partition) {
    if (!pending.setAside()) {
      this.#remove(seq);
      pending.fail();
      return;
    }
    // Each refused repeat puts the next round off, so that the publishes behind a long line of them get their turn.
    if (this.#retryAtMs === Infinity || this.#refusedIn.has(seq)) {
      this.#retryAtMs = Date.now() + RETRY_MS;
    }
    this.#refusedIn.set(seq, partition);
    pending.stall();
    this.#checkLater();
  }

  /** @param {number} seq */
  #remove(seq) {
    this.#pending.delete(seq);
    this.#refusedIn.delete(seq);
  }

  #checkLater() {
    if (this.#state === 'claimed' ? this.#refusedIn.size > 0 : this.#pending.size > 0) {
      this.#timer ??= setTimeout(() => this.#check(), RETRY_MS);
    }
  }

  #check() {
    this.#timer = undefined;
    this.#expire();
    if (this.#state === 'claimed' && this.#refusedIn.size > 0 && Date.now() >= this.#retryAtMs) {
      this.#state = 'unclaimed';
    }
    this.#claim();
    this.#checkLater();
  }

  #expire() {
    for (const [seq, pending] of this.#pending) {
      if (!pending.inFlight && (pending.hasWaitedTooLong || pending.isTooOldToRepeat)) {
        this.#remove(seq);
        pending.fail();
      }
    }
  }
}
