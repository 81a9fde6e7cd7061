import { ShardwireError } from '../errors.js';

/** @import { Answer, Frame } from './connection.js' */

/** @typedef {{frame: string, answer: Answer, isProbed: boolean}} Request */

/** A service refuses a text that it cannot read with one of these. It cannot read the `ref` either. */
const UNREADABLE = ['bad-json', 'too-deep', 'too-large'];

/** One socket's requests by their `ref`. It also finds the request behind a refusal that names none. */
export class Unanswered {
  #write;
  /** @type {Map<number, Request>} */
  #requests = new Map();
  #lastRef = 0;
  /** @type {Map<string, number>} the `ref` of each ping that precedes a probe, and of the request that it is about */
  #probes = new Map();
  /** @type {number | undefined} the request whose probe the service reads next */
  #suspect;

  /** @param {(text: string) => void} write */
  constructor(write) {
    this.#write = write;
  }

  /**
   * @param {string} frame
   * @param {Answer} answer
   */
  send(frame, answer) {
    this.#requests.set(++this.#lastRef, { frame, answer, isProbed: false });
    this.#write(`{"ref":${this.#lastRef},${frame.slice(1)}`);
  }

  /**
   * @param {Frame} frame
   * @returns {boolean} whether it was an answer, and so is nobody else's business
   */
  answer(frame) {
    if (typeof frame.ref === 'string') {
      this.#suspect = this.#probes.get(frame.ref);
      this.#probes.delete(frame.ref);
      return true;
    }
    if (frame.ref !== undefined) {
      return this.#settle(frame.ref, frame);
    }
    return (
      frame.type === 'error' && UNREADABLE.includes(frame.code) && !frame.sub && !frame.group && this.#blame(frame)
    );
  }

  /** For a socket that was closed for a frame's size. Repeating the frame would close the next one too. */
  failLargest() {
    const [largest] = [...this.#requests]
      .map(([ref, { frame }]) => ({ ref, bytes: new TextEncoder().encode(frame).length }))
      .sort((a, b) => b.bytes - a.bytes);
    if (largest) {
      const detail = `The request needs ${largest.bytes} bytes, which is past the service's limit.`;
      this.#settle(largest.ref, { type: 'error', code: 'too-large', detail, status: 413 });
    }
  }

  /** @param {() => ShardwireError} error */
  failAll(error) {
    this.#requests.forEach(({ answer }) => answer.fail(error()));
    this.#requests.clear();
  }

  /**
   * @param {number} ref
   * @param {Frame} frame
   */
  #settle(ref, frame) {
    const request = this.#requests.get(ref);
    this.#requests.delete(ref);
    if (frame.type === 'error') {
      request?.answer.fail(new ShardwireError(frame), frame.status === 503 ? frame.partition : undefined);
    } else {
      request?.answer.ok(frame);
    }
    return request !== undefined;
  }

  /** @param {Frame} refusal of a text that the service could not read */
  #blame(refusal) {
    const suspect = this.#suspect;
    this.#suspect = undefined;
    if (suspect !== undefined) {
      return this.#settle(suspect, refusal);
    }
    this.#requests.forEach((request, ref) => request.isProbed || this.#probe(ref, request));
    return this.#requests.size > 0;
  }

  /**
   * Answers come in any order, so the oldest request need not be the one. But pings are answered in order and have no
   * effect. So a copy of the request goes inside a ping, and a refusal without `ref` right after the pong before it is
   * about that copy. A copy that can be read is refused with its `ref`, for the field that no ping has.
   *
   * @param {number} ref
   * @param {Request} request
   */
  #probe(ref, request) {
    request.isProbed = true;
    this.#probes.set(`before ${ref}`, ref);
    this.#write(`{"ref":"before ${ref}","type":"ping"}`);
    this.#write(`{"ref":"copy of ${ref}","type":"ping","copy":${request.frame}}`);
  }
}
