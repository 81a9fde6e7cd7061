import { closed } from '../errors.js';
import { Backlog } from '../socket/backlog.js';
import { Caller } from '../work/caller.js';
import { Responders, decline } from '../work/responder.js';
import { EVERY_PREFIX } from './handlers.js';
import { Listening } from './listening.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { BacklogOptions } from '../socket/backlog.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { Responder } from '../work/responder.js' */

/**
 * @typedef {object} CallContext
 * @property {string} prefix
 * @property {AbortSignal} signal aborted once the caller no longer waits
 */

/** @typedef {(data: any, sender: string, context: CallContext) => unknown} CallHandler */

/** The calls that a peer makes, and those that it answers. */
export class Calls {
  #socket;
  #responders;
  /** @type {Map<string, {handler: CallHandler, responder: Responder}>} by prefix */
  #served = new Map();

  /**
   * @param {import('../socket/socket.js').ReconnectingSocket} socket
   * @param {import('./session.js').ReadySocket} readySocket
   * @param {BacklogOptions} options
   * @param {(error: ShardwireError) => void} onRefused
   */
  constructor(socket, readySocket, options, onRefused) {
    this.#socket = socket;
    // Calls and replies have room of their own, so that neither holds up sends or the other.
    this.#responders = new Responders(socket, new Backlog(socket, options));
    this.caller = new Caller(readySocket, new Backlog(socket, options), socket.request.bind(socket));
    const prefixes = { prefixes: () => [...this.#served.keys()], removeAll: this.#stop.bind(this) };
    this.listening = new Listening(socket, 'requests', prefixes, onRefused);
  }

  /**
   * @param {string} prefix
   * @param {CallHandler} handler
   */
  serve(prefix, handler) {
    if (this.#served.has(prefix)) {
      throw new TypeError(`'${prefix}' is served already, and a call has one reply. Remove that handler first.`);
    }
    const served = { handler, responder: this.#responders.add() };
    this.#served.set(prefix, served);
    this.listening.listen(prefix);
    return () => {
      if (this.#served.get(prefix) === served) {
        this.#stop(prefix);
        this.listening.unlisten(prefix);
      }
    };
  }

  /**
   * @param {Frame} request
   * @param {boolean} isIgnored whether its sender is
   */
  onRequest(request, isIgnored) {
    const { id, sender, prefix, data } = request;
    const served = this.#served.get(prefix) ?? this.#served.get(EVERY_PREFIX);
    if (served && !isIgnored) {
      served.responder.answer(request, ({ signal }) => served.handler(data, sender, { prefix, signal }));
    } else {
      decline(this.#socket, id);
    }
  }

  onUsable() {
    this.listening.onUsable();
    this.caller.onOpen();
  }

  /** @param {ShardwireError} why */
  onUnusable(why) {
    this.listening.onUnusable();
    this.#responders.onClose(why);
  }

  /** @param {ShardwireError} why */
  close(why) {
    this.onUnusable(why);
    this.caller.failAll(why);
    this.caller.close();
  }

  /** @param {string} prefix */
  #stop(prefix) {
    this.#served.get(prefix)?.responder.stop(closed());
    this.#served.delete(prefix);
  }
}
