/** @import { Bus } from './js/src/index.js' */

/**
 * @typedef {object} Place
 * @property {Bus} bus
 * @property {number} x of its box's top left corner
 * @property {number} y
 * @property {Place} [parent]
 * @property {number} below how many buses are
 * @property {boolean} isFolded
 */
/** @typedef {{places: Place[], width: number, height: number}} Layout */
/** @typedef {(parent: Bus) => Bus[]} ChildrenOf */

export const BOX = { width: 152, height: 52 };
const STEP = { x: BOX.width + 18, y: BOX.height + 62 };
const BETWEEN_TREES = { x: 28, y: 44 };

/** A level that would make a tree wider than this starts out folded. */
const MAX_COLUMNS = 12;

const byName = new Intl.Collator('en', { numeric: true }).compare;

/**
 * Sets the trees side by side, in as many rows as they need.
 *
 * @param {Bus[]} buses one whose parent is not among them is drawn as a root
 * @param {Map<string, boolean>} folds by id, those that the user has folded or unfolded
 * @param {number} rowWidth
 * @returns {Layout}
 */
export function layOut(buses, folds, rowWidth) {
  /** @type {Map<string | null, Bus[]>} */
  const children = new Map(buses.map((bus) => [bus.id, []]));
  /** @type {Bus[]} */
  const roots = [];
  for (const bus of buses.toSorted((a, b) => byName(a.name, b.name))) {
    (children.get(bus.parent) ?? roots).push(bus);
  }
  const trees = roots.map((root) => layOutTree(root, (parent) => children.get(parent.id) ?? [], folds));
  const widest = trees.reduce((width, tree) => Math.max(width, tree.width), rowWidth);
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const tree of trees) {
    if (x + tree.width > widest) {
      [x, y] = [0, height + BETWEEN_TREES.y];
    }
    for (const place of tree.places) {
      place.x += x;
      place.y += y;
    }
    [width, height] = [Math.max(width, x + tree.width), Math.max(height, y + tree.height)];
    x += tree.width + BETWEEN_TREES.x;
  }
  return { places: trees.flatMap((tree) => tree.places), width, height };
}

/**
 * Gives each leaf and each folded bus a column, and centres each parent over its children.
 *
 * @param {Bus} root
 * @param {ChildrenOf} childrenOf
 * @param {Map<string, boolean>} folds
 * @returns {Layout}
 */
function layOutTree(root, childrenOf, folds) {
  /** @type {Place[]} */
  const places = [];
  const openLevels = levelsThatFit(root, childrenOf);
  let [columns, levels] = [0, 0];

  /** @type {(bus: Bus) => number} */
  const countBelow = (bus) => childrenOf(bus).reduce((sum, child) => sum + 1 + countBelow(child), 0);

  /** @type {(bus: Bus, level: number, parent?: Place) => Place} */
  const visit = (bus, level, parent) => {
    const below = countBelow(bus);
    const isFolded = below > 0 && (folds.get(bus.id) ?? level >= openLevels);
    const place = { bus, parent, below, isFolded, x: 0, y: level * STEP.y };
    places.push(place);
    levels = Math.max(levels, level);
    const shown = isFolded ? [] : childrenOf(bus).map((child) => visit(child, level + 1, place));
    place.x = shown.length > 0 ? (shown[0].x + shown[shown.length - 1].x) / 2 : columns++ * STEP.x;
    return place;
  };

  visit(root, 0);
  return { places, width: (columns - 1) * STEP.x + BOX.width, height: levels * STEP.y + BOX.height };
}

/**
 * How many levels below the root can be drawn in few columns, and at least one.
 *
 * @param {Bus} root
 * @param {ChildrenOf} childrenOf
 */
function levelsThatFit(root, childrenOf) {
  let columns = childrenOf(root);
  for (let levels = 1; columns.some((bus) => childrenOf(bus).length > 0); levels++) {
    columns = columns.flatMap((bus) => (childrenOf(bus).length > 0 ? childrenOf(bus) : [bus]));
    if (columns.length > MAX_COLUMNS) {
      return levels;
    }
  }
  return Infinity;
}
