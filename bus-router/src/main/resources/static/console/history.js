/**
 * A stretch of the log that is still to be read. One without `after` reaches back to the log's start.
 *
 * @typedef {{after?: string, before: string}} Unread
 */

/**
 * What the page has read of one bus's log.
 *
 * @template T
 * @typedef {object} History
 * @property {(T | Unread)[]} parts newest first
 * @property {string} [cursor] where newer ones begin
 */

/**
 * Adds what is new, and reads on in the newest stretch that the first `limit` arrivals may lie in. One call covers only
 * a part of the log, which all buses share, so on a busy router it takes several rounds to get them all.
 *
 * @template {{cursor: string}} T
 * @param {History<T>} known
 * @param {number} limit
 * @param {(range: Partial<Unread>) => Promise<{arrivals: T[], next?: string, cursor: string, missed: boolean}>} read
 * @returns {Promise<History<T>>}
 */
export async function readOn(known, limit, read) {
  const fill = async (/** @type {Partial<Unread>} */ range, /** @type {(T | Unread)[]} */ older) => {
    const { arrivals, next, cursor, missed } = await read(range);
    // After a gap in the log, the answer reaches back over what was read before.
    const rest = next ? [{ after: missed ? undefined : range.after, before: next }] : [];
    return { parts: [...arrivals, ...rest, ...(missed ? [] : older)], cursor };
  };
  const { parts, cursor } = await fill({ after: known.cursor }, known.parts);
  const at = parts.findIndex(isUnread);
  if (at >= 0 && at < limit) {
    const filled = await fill(/** @type {Unread} */ (parts[at]), parts.slice(at + 1));
    return { parts: cut([...parts.slice(0, at), ...filled.parts], limit), cursor };
  }
  return { parts: cut(parts, limit), cursor };
}

/**
 * @template {{cursor: string}} T
 * @param {History<T>} history
 * @param {number} limit
 */
export function summaryOf({ parts }, limit) {
  const at = parts.findIndex(isUnread);
  const arrivals = /** @type {T[]} */ (parts.filter((part) => !isUnread(part)));
  return { arrivals, isSearching: at >= 0 && at < limit, hasOlder: at >= 0 && arrivals.length >= limit };
}

/**
 * Forgets the arrivals past the limit, and joins unread stretches that have none between them.
 *
 * @template {{cursor: string}} T
 * @param {(T | Unread)[]} parts
 * @param {number} limit
 */
function cut(parts, limit) {
  /** @type {(T | Unread)[]} */
  const kept = [];
  let count = 0;
  for (const part of parts) {
    const last = kept.at(-1);
    if (last && !isUnread(last) && count === limit) {
      return [...kept, isUnread(part) ? { before: part.before } : { before: last.cursor }];
    }
    if (last && isUnread(last) && isUnread(part)) {
      kept[kept.length - 1] = { after: part.after, before: last.before };
    } else {
      kept.push(part);
      count += isUnread(part) ? 0 : 1;
    }
  }
  return kept;
}

/**
 * @param {object} part
 * @returns {part is Unread}
 */
function isUnread(part) {
  return 'before' in part;
}
