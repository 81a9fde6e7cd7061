import { ShardwireError, cancelled, unavailable } from '../errors.js';
import { moment } from '../socket/clock.js';
import { decline } from '../work/responder.js';
import { RefusedSubscriptions } from './partitions.js';

/** @import { Events } from '../events.js' */
/** @import { Answer, Frame } from '../socket/connection.js' */
/** @import { ReconnectingSocket } from '../socket/socket.js' */
/** @import { BusEvents } from './client.js' */
/** @import { Place, Resumable, Subscription } from './resumable.js' */

/** A client's readers, servers and workers. It makes them again on each socket, and after a partition's outage. */
export class Subscriptions {
  #socket;
  #request;
  #events;
  /** @type {Map<string, Resumable<any>>} by the label that the router knows them by */
  #byLabel = new Map();
  #refused = new RefusedSubscriptions((label, onServed) => this.#subscribe(label, onServed));
  #lastLabel = 0;

  /**
   * @param {ReconnectingSocket} socket
   * @param {(frame: Frame, answer: Answer) => void} request
   * @param {Events<BusEvents>} events
   */
  constructor(socket, request, events) {
    this.#socket = socket;
    this.#request = request;
    this.#events = events;
  }

  /**
   * @template {Subscription} Handle
   * @param {(place: Place) => Resumable<Handle>} make called again if the first is forbidden
   * @returns {Promise<Handle>}
   */
  add(make) {
    return this.#socket.retries.run(make, () => {
      const label = String(++this.#lastLabel);
      const resumable = make({
        label,
        unsubscribe: () => this.#unsubscribe(label),
        reportGap: () => this.#events.warn('gap', resumable.subscription),
      });
      this.#byLabel.set(label, resumable);
      if (this.#socket.isOpen) {
        this.#subscribe(label);
      }
      return resumable.acknowledged.promise;
    });
  }

  onOpen() {
    this.#byLabel.forEach((_, label) => this.#subscribe(label));
  }

  /** @param {ShardwireError} why */
  onClose(why) {
    this.#refused.clear();
    this.#byLabel.forEach((resumable) => resumable.onInterrupted(why));
  }

  /** @param {Frame} frame one with a `sub` */
  onFrame(frame) {
    const resumable = this.#byLabel.get(frame.sub);
    const isOutage = frame.type === 'stale' || frame.status === 503;
    if (frame.type === 'error' && !isOutage) {
      this.#end(frame.sub, new ShardwireError(frame));
    } else if (!resumable) {
      if (frame.type === 'request') {
        decline(this.#socket, frame.id);
      }
    } else if (!isOutage) {
      resumable.onFrame(frame);
    } else if (frame.type === 'stale') {
      resumable.whenFreeToLeave(() => this.#renew(frame.sub));
    } else {
      this.#renew(frame.sub);
    }
  }

  /** The router has lost Redis, and another may not have. */
  onStale() {
    const holders = [...this.#byLabel.values()].filter((resumable) => resumable.holdsJobs);
    let awaited = holders.length + 1;
    const leave = () => --awaited === 0 && this.#socket.reconnect();
    holders.forEach((holder) => holder.whenFreeToLeave(leave));
    leave();
  }

  /** They would be lost with the socket. */
  get holdJobs() {
    return [...this.#byLabel.values()].some((resumable) => resumable.holdsJobs);
  }

  /** @param {ShardwireError} error */
  failWaiting(error) {
    for (const [label, resumable] of this.#byLabel) {
      if (!resumable.isEstablished) {
        this.#end(label, error);
      }
    }
  }

  /** @param {ShardwireError} why */
  close(why) {
    this.failWaiting(why);
    [...this.#byLabel.keys()].forEach((label) => this.#remove(label, why));
  }

  /**
   * @param {string} label
   * @param {() => void} onServed called on any answer but a 503
   */
  #subscribe(label, onServed = () => {}) {
    const resumable = this.#byLabel.get(label);
    const frame = resumable?.frame();
    if (!resumable || !frame) {
      return;
    }
    const askedAt = moment();
    this.#request(frame, {
      ok: (ok) => {
        if (ok.nowMs !== undefined) {
          this.#socket.clock.learn(ok.nowMs, askedAt);
        }
        if (this.#byLabel.has(label)) {
          resumable.onSubscribed(ok);
        }
        onServed();
      },
      fail: (error, partition) => {
        if (partition !== undefined) {
          this.#refused.add(partition, label);
        } else if (error.status !== 503) {
          const detail = `The bus ${resumable.subscription.bus} no longer exists.`;
          const isGone = error.status === 404 && resumable.isEstablished;
          this.#end(label, isGone ? new ShardwireError({ code: 'bus-gone', detail, status: 410 }) : error);
          onServed();
        }
      },
    });
  }

  /**
   * Only by asking does the client learn how long the partition stays away.
   *
   * @param {string} label
   */
  #renew(label) {
    const resumable = this.#byLabel.get(label);
    if (resumable && !resumable.isRenewing && this.#socket.isOpen) {
      resumable.isRenewing = true;
      this.#socket.tell({ type: 'unsubscribe', sub: label });
      resumable.onInterrupted(unavailable('Its partition is away.'));
      this.#subscribe(label);
    }
  }

  /** @param {string} label */
  #unsubscribe(label) {
    if (this.#remove(label, cancelled('It was unsubscribed.'))) {
      this.#socket.tell({ type: 'unsubscribe', sub: label });
    }
  }

  /**
   * @param {string} label
   * @param {ShardwireError} error
   */
  #end(label, error) {
    const resumable = this.#remove(label, error);
    if (resumable?.isEstablished) {
      this.#events.warn('ended', { subscription: resumable.subscription, error });
    } else {
      resumable?.acknowledged.reject(error);
    }
  }

  /**
   * @param {string} label
   * @param {ShardwireError} why
   */
  #remove(label, why) {
    const resumable = this.#byLabel.get(label);
    this.#byLabel.delete(label);
    this.#refused.remove(label);
    resumable?.onEnded(why);
    return resumable;
  }
}
