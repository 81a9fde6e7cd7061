/** A refusal by a service, or by this client on its behalf. */
export class ShardwireError extends Error {
  /** Whether the publish, send or call may have taken effect all the same. */
  uncertain = false;

  /** @param {Record<string, any>} problem an error frame or a problem body: its `code`, `detail` and `status` */
  constructor({ code, detail, status, error, reason, until }) {
    super(detail);
    this.name = 'ShardwireError';
    /** @type {string} a stable name for the cause, such as `peer-offline` */
    this.code = code;
    /** @type {number | undefined} the HTTP status that goes with the code */
    this.status = status;
    if (code === 'responder-error' && error) {
      /** @type {ResponderError | undefined} with `responder-error`, what the responder said */
      this.responder = new ResponderError(error.code, error.detail);
    }
    if (reason !== undefined) {
      /** @type {{reason: string, until?: string} | undefined} with `kicked` or `banned`, what the server gave */
      this.removal = { reason, ...(until && { until }) };
    }
  }
}

/** What a call's handler throws to refuse the call. The caller sees its code and detail. */
export class ResponderError extends Error {
  /**
   * @param {string} code a name for the cause, such as `sold-out`
   * @param {string} detail
   */
  constructor(code, detail = code) {
    super(detail);
    this.name = 'ResponderError';
    this.code = code;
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
