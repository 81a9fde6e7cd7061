/** @import { Backlog } from '../socket/backlog.js' */
/** @import { Answer, Frame } from '../socket/connection.js' */
/** @import { ReconnectingSocket } from '../socket/socket.js' */

/** What has been written to the socket can no longer be replaced, so little is written ahead of the answers. */
const WINDOW_BYTES = 128 * 1024;
const MAX_WAITING_BYTES = 4 * 1024 * 1024;

/** How long a new client's messages wait for its first socket. */
const FIRST_SOCKET_MS = 2_000;

/**
 * @typedef {object} Waiting
 * @property {string} text
 * @property {number} bytes
 * @property {(wasTaken: boolean) => void} resolve
 * @property {(error: Error) => void} reject
 */

/** Sends transient messages in order, at most once, and as fast as the service takes them. */
export class OutgoingTransients {
  #socket;
  #backlog;
  #request;
  /** @type {Map<string | Waiting, Waiting>} oldest first, by slot; one without a slot is its own key */
  #waiting = new Map();
  /** A new iterator would step over all the deleted entries every time. */
  #oldest = this.#waiting.keys();
  #waitingBytes = 0;
  #unansweredBytes = 0;
  #awaitsFirstSocket = true;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Pick<ReconnectingSocket, 'isOpen' | 'retries'>} socket
   * @param {Backlog} backlog says what is too large
   * @param {(frame: string, answer: Answer) => void} request
   */
  constructor(socket, backlog, request) {
    this.#socket = socket;
    this.#backlog = backlog;
    this.#request = request;
  }

  /**
   * Rejects only for a mistake, so that a game loop need not await it.
   *
   * @param {Frame} frame
   * @param {string} [slot] it replaces a message of this slot that still waits
   * @returns {Promise<boolean>} whether the service is known to have taken it
   */
  send(frame, slot) {
    return new Promise((resolve, reject) => {
      const message = { ...this.#backlog.measure(frame), resolve, reject };
      if (!this.#socket.isOpen && !this.#awaitsFirstSocket) {
        resolve(false);
        return;
      }
      // It goes to the end, since in the older one's place it would pass messages that were sent before it.
      this.#take(slot ?? message)?.resolve(false);
      this.#waiting.set(slot ?? message, message);
      this.#waitingBytes += message.bytes;
      while (this.#waitingBytes > MAX_WAITING_BYTES && this.#waiting.size > 1) {
        this.#takeOldest().resolve(false);
      }
      if (this.#awaitsFirstSocket) {
        this.#timer ??= setTimeout(() => this.dropAll(), FIRST_SOCKET_MS);
      }
      this.#fillWindow();
    });
  }

  onOpen() {
    this.#stopAwaitingFirstSocket();
    this.#fillWindow();
  }

  /** None is kept for a later socket. */
  dropAll() {
    this.#stopAwaitingFirstSocket();
    while (this.#waiting.size > 0) {
      this.#takeOldest().resolve(false);
    }
  }

  #stopAwaitingFirstSocket() {
    this.#awaitsFirstSocket = false;
    clearTimeout(this.#timer);
  }

  #fillWindow() {
    while (this.#waiting.size > 0 && this.#unansweredBytes < WINDOW_BYTES && this.#socket.isOpen) {
      this.#write(this.#takeOldest());
    }
  }

  /** @param {Waiting} message */
  #write({ text, bytes, resolve, reject }) {
    this.#unansweredBytes += bytes;
    const onAnswer = () => {
      this.#unansweredBytes -= bytes;
      this.#fillWindow();
    };
    this.#request(text, {
      ok: () => {
        resolve(true);
        onAnswer();
      },
      fail: (error) => {
        if (error.code === 'forbidden') {
          // By then this one would be out of date, but later ones may pass.
          this.#socket.retries.refreshSoon();
        }
        if (error.status === 503 || error.status === 429) {
          resolve(false);
        } else {
          reject(error);
        }
        onAnswer();
      },
    });
  }

  #takeOldest() {
    return /** @type {Waiting} */ (this.#take(/** @type {string | Waiting} */ (this.#oldest.next().value)));
  }

  /** @param {string | Waiting} key */
  #take(key) {
    const message = this.#waiting.get(key);
    this.#waiting.delete(key);
    this.#waitingBytes -= message?.bytes ?? 0;
    return message;
  }
}
