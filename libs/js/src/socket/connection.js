import { ShardwireError, unavailable } from '../errors.js';
import { parseFrames } from '../values/parse.js';
import { Unanswered } from './unanswered.js';

const TICKS_PER_SILENCE = 4;
const MESSAGE_TOO_BIG = 1009;

/** @typedef {{type: string} & Record<string, any>} Frame */
/** @typedef {{code: number, reason: string}} CloseReason */
/** @typedef {new (url: string) => any} WebSocketClass */

/**
 * @typedef {object} Answer
 * @property {(frame: Frame) => void} ok
 * @property {(error: ShardwireError, partition?: number) => void} fail with the partition that a 503 is confined to
 */

/**
 * @typedef {object} Listener
 * @property {() => void} open
 * @property {(frame: Frame) => void} frame any but the answer to a request
 * @property {() => void} pong
 * @property {(error: ShardwireError | undefined) => void} outage the service said that it cannot serve, or has served
 * @property {(reason: CloseReason) => void} close
 */

/** A client may close only with 1000 or an application's code. */
export const Close = {
  NORMAL: { code: 1000, reason: 'closed' },
  SILENT: { code: 4000, reason: 'silent' },
  RECONNECTING: { code: 4900, reason: 'reconnecting' },
  UNREADABLE: { code: 4901, reason: 'unreadable' },
};

/** One WebSocket from dial to close: its frames, and the watch for silence. */
export class Connection {
  wasOpen = false;

  /** @type {WebSocket & {terminate?: () => void, on?: (event: string, listener: (value: any) => void) => void}} */
  #socket;
  /** @type {{writableCorked: number, cork: () => void, uncork: () => void} | undefined} only Node's `ws` shows it */
  #stream;
  #listener;
  #unanswered = new Unanswered((text) => this.#write(text));
  #ticker;
  #quietTicks = 0;
  #unsentBytes = 0;
  #ended = false;

  /**
   * @param {WebSocketClass} WebSocketClass
   * @param {string} url
   * @param {number} silenceMs
   * @param {Listener} listener
   */
  constructor(WebSocketClass, url, silenceMs, listener) {
    this.#listener = listener;
    this.#socket = new WebSocketClass(url);
    this.#socket.on?.('upgrade', (response) => (this.#stream = response.socket));
    this.#socket.onopen = () => {
      this.wasOpen = true;
      this.#quietTicks = 0;
      listener.open();
    };
    this.#socket.onmessage = (event) => this.#receive(event.data);
    this.#socket.onclose = ({ code, reason }) => this.#end({ code, reason });
    // Node reports a failed dial by this event alone.
    this.#socket.onerror = () => this.#end({ code: 1006, reason: 'lost' });
    this.#ticker = setInterval(() => this.#tick(), silenceMs / TICKS_PER_SILENCE);
  }

  /**
   * Answers are callbacks, not promises, so that they run before the frames that follow in the same batch.
   *
   * @param {string} frame a JSON object with at least its type
   * @param {Answer} answer
   */
  request(frame, answer) {
    this.#unanswered.send(frame, answer);
  }

  /**
   * Ends it at once, without waiting for a link that may be dead.
   *
   * @param {CloseReason} reason
   */
  close(reason) {
    this.#socket.onerror = () => {};
    this.#socket.close(reason.code, reason.reason);
    if (reason === Close.SILENT) {
      this.#socket.terminate?.();
    }
    this.#end(reason);
  }

  /**
   * Frames that are sent together leave in one system call, as they do in a browser.
   *
   * @param {string} text
   */
  #write(text) {
    const stream = this.#stream;
    if (stream?.writableCorked === 0) {
      stream.cork();
      queueMicrotask(() => stream.uncork());
    }
    this.#socket.send(text);
  }

  /** @param {string} text */
  #receive(text) {
    this.#quietTicks = 0;
    let frames;
    try {
      frames = parseFrames(text);
    } catch {
      // Skipping it could hide a loss, whereas a new socket resumes or reports a gap.
      this.close(Close.UNREADABLE);
      return;
    }
    for (const frame of frames) {
      if (this.#ended) {
        return;
      }
      if (frame.type === 'ok' || frame.code === 'unavailable') {
        this.#listener.outage(frame.type === 'ok' ? undefined : new ShardwireError(frame));
      }
      if (frame.type === 'pong') {
        this.#listener.pong();
        this.#unanswered.answer(frame);
      } else if (!this.#unanswered.answer(frame)) {
        this.#listener.frame(frame);
      }
    }
  }

  /** Counts ticks rather than time, so that a sleeping tab does not take its own pause for the server's. */
  #tick() {
    // A ping waits behind a long upload, and an upload that moves shows that the link lives.
    const uploading = this.#socket.bufferedAmount < this.#unsentBytes;
    this.#unsentBytes = this.#socket.bufferedAmount;
    this.#quietTicks = uploading ? 1 : this.#quietTicks + 1;
    if (this.#quietTicks > TICKS_PER_SILENCE) {
      this.close(Close.SILENT);
    } else if (this.#quietTicks === 2 && this.wasOpen) {
      this.#socket.send('{"type":"ping"}');
    }
  }

  /** @param {CloseReason} reason */
  #end(reason) {
    if (this.#ended) {
      return;
    }
    this.#ended = true;
    this.#socket.onopen = null;
    clearInterval(this.#ticker);
    if (reason.code === MESSAGE_TOO_BIG) {
      this.#unanswered.failLargest();
    }
    this.#listener.close(reason);
    this.#unanswered.failAll(() =>
      unavailable(`The socket closed (${reason.reason || reason.code}) before the answer came.`),
    );
  }
}
