/**
 * @typedef {object} Message
 * @property {string} id a transient message has none
 * @property {string} cursor a transient message has none, nor has a job or one that is `retained`
 * @property {string} topic
 * @property {string} sender the path of the bus on which it was published
 * @property {string} bus the path of the bus on which it was received
 * @property {number} size 0 for real data
 * @property {number} [atMs] when a simulated message arrived or was dropped, on its world's clock
 * @property {any} data
 * @property {Record<string, string>} [headers]
 * @property {string} [subject] the `sub` of the publisher's token
 * @property {number} [retain] how many values of its topic the publisher asked to keep
 * @property {true} [retained] it is a kept value, from before the live messages
 * @property {true} [cleared] its topic's kept values on the `sender` are gone
 * @property {true} [transient]
 * @property {string} [replaces] its slot
 * @property {number} [skipped] how many earlier ones of that slot this subscription did not get
 */

/**
 * @param {Record<string, any>} frame
 * @returns {Message} with only those optional fields that the frame has
 */
export function messageOf(frame) {
  const { id, cursor, topic, sender, bus, size, data } = frame;
  /** @type {Message} */
  const message = { id, cursor, topic, sender, bus, size, data };
  addOrigin(message, frame);
  if (frame.atMs !== undefined) {
    message.atMs = frame.atMs;
  }
  if (frame.retain !== undefined || frame.cleared || cursor === undefined) {
    for (const field of /** @type {const} */ (['retain', 'retained', 'cleared', 'transient', 'replaces', 'skipped'])) {
      if (frame[field] !== undefined) {
        message[field] = frame[field];
      }
    }
  }
  return message;
}

/**
 * @template {{headers?: Record<string, string>, subject?: string}} T
 * @param {T} target
 * @param {Record<string, any>} frame
 */
export function addOrigin(target, { headers, subject }) {
  if (headers !== undefined) {
    target.headers = headers;
  }
  if (subject !== undefined) {
    target.subject = subject;
  }
  return target;
}
