/** A refusal by a service, or by this client on its behalf. */
export class ShardwireError extends Error {
  /** Whether the publish or send may have taken effect all the same. */
  uncertain = false;

  /** @param {Record<string, any>} problem an error frame or a problem body: its `code`, `detail` and `status` */
  constructor({ code, detail, status }) {
    super(detail);
    this.name = 'ShardwireError';
    /** @type {string} a stable name for the cause, such as `peer-offline` */
    this.code = code;
    /** @type {number | undefined} the HTTP status that goes with the code */
    this.status = status;
  }
}

/** @param {string} detail */
export function unavailable(detail) {
  return new ShardwireError({ code: 'unavailable', detail, status: 503 });
}

export function closed() {
  return new ShardwireError({ code: 'closed', detail: 'The client was closed.' });
}

/** @param {string} detail */
export function cancelled(detail) {
  return new ShardwireError({ code: 'cancelled', detail });
}
