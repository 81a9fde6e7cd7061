import { IncomingTransients } from '../transient/incoming.js';
import { Handlers } from './handlers.js';
import { Inbox } from './inbox.js';
import { Listening } from './listening.js';

/** @import { ShardwireError } from '../errors.js' */
/** @import { Frame } from '../socket/connection.js' */
/** @import { Groups } from './groups.js' */
/** @import { Handler, Incoming } from './handlers.js' */
/** @import { Ignoring } from './ignoring.js' */

const OPTIONAL_FIELDS = /** @type {const} */ (['group', 'cursor', 'history', 'transient', 'replaces', 'skipped']);

/** Takes each message to its handlers: from the inbox, a group or another peer. */
export class Receiver {
  #handlers = new Handlers();
  /** @type {IncomingTransients<Incoming>} */
  #transients = new IncomingTransients((message) => this.#dispatchTransient(message));
  #groups;
  #ignoring;

  /**
   * @param {import('../socket/socket.js').ReconnectingSocket} socket
   * @param {Groups} groups
   * @param {Ignoring} ignoring
   * @param {(error: ShardwireError) => void} onRefused
   */
  constructor(socket, groups, ignoring, onRefused) {
    this.#groups = groups;
    this.#ignoring = ignoring;
    this.inbox = new Inbox(socket, this.#handlers);
    this.listening = new Listening(socket, 'objects', this.#handlers, onRefused);
  }

  /**
   * @param {string} prefix
   * @param {Handler} handler
   */
  handle(prefix, handler) {
    if (this.#handlers.add(prefix, handler)) {
      this.listening.listen(prefix);
    }
    this.inbox.onNewHandler();
    return () => {
      if (this.#handlers.remove(prefix, handler)) {
        this.listening.unlisten(prefix);
      }
    };
  }

  /** @param {Frame} frame */
  onObject(frame) {
    const message = messageOf(frame);
    const { sender, group, replaces } = message;
    if (replaces !== undefined) {
      this.#transients.add(`${sender}\n${group}\n${replaces}`, message);
      return;
    }
    this.flush();
    if (message.cursor) {
      this.inbox.receive(message);
    } else if (message.transient) {
      this.#dispatchTransient(message);
    } else if (!this.#ignoring.has(sender) && !(group && this.#groups.isRepeat(message))) {
      this.#handlers.dispatch(message, () => !group || this.#groups.accepts(group));
    }
  }

  /** Hands over the transient messages that wait, so that nothing that came after them passes them. */
  flush() {
    this.#transients.flush();
  }

  close() {
    this.#handlers.close();
    this.#transients.clear();
    this.inbox.close();
  }

  /** @param {Incoming} message which may have waited while its group was left */
  #dispatchTransient(message) {
    const { sender, group } = message;
    return this.#handlers.dispatch(
      message,
      () => !this.#ignoring.has(sender) && (!group || this.#groups.isReachedBy(group)),
    );
  }
}

/**
 * @param {Frame} frame
 * @returns {Incoming} with only those optional fields that the frame has
 */
function messageOf(frame) {
  const { id, sender, prefix, data } = frame;
  /** @type {Incoming} */
  const message = { id, sender, prefix, data };
  for (const field of OPTIONAL_FIELDS) {
    if (frame[field] !== undefined) {
      message[field] = frame[field];
    }
  }
  return message;
}
