/**
 * @typedef {object} Bus
 * @property {string} id
 * @property {string} name
 * @property {string} path
 * @property {string} world
 * @property {string | null} parent
 * @property {number | null} bandwidth
 * @property {number} backlogMs
 */

/** @typedef {{bus: Bus, x: number, y: number, parent?: Place}} Place the top left corner of a bus's box */
/** @typedef {{places: Place[], width: number, height: number}} Tree */

export const BOX = { width: 152, height: 52 };
const STEP = { x: BOX.width + 18, y: BOX.height + 62 };

/**
 * Gives each leaf a column, and centres each parent over its children.
 *
 * @param {Bus[]} buses one whose parent is not among them is drawn as a root
 * @returns {Tree[]}
 */
export function layOut(buses) {
  const ids = new Set(buses.map((bus) => bus.id));
  const childrenOf = (/** @type {Bus} */ parent) => buses.filter((bus) => bus.parent === parent.id);
  return buses.filter((bus) => !ids.has(bus.parent ?? '')).map((root) => layOutTree(root, childrenOf));
}

/**
 * @param {Bus} root
 * @param {(parent: Bus) => Bus[]} childrenOf
 */
function layOutTree(root, childrenOf) {
  /** @type {Place[]} */
  const places = [];
  let columns = 0;

  /** @type {(bus: Bus, parent?: Place) => Place} */
  const visit = (bus, parent) => {
    const place = { bus, parent, x: 0, y: parent ? parent.y + STEP.y : 0 };
    places.push(place);
    const children = childrenOf(bus).map((child) => visit(child, place));
    place.x = children.length > 0 ? (children[0].x + children[children.length - 1].x) / 2 : columns++ * STEP.x;
    return place;
  };

  visit(root);
  const height = Math.max(...places.map((place) => place.y)) + BOX.height;
  return { places, width: (columns - 1) * STEP.x + BOX.width, height };
}
