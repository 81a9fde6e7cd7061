import { h } from './dom.js';
import { duration, number } from './format.js';
import { BOX } from './layout.js';

/** @import { Bus } from './js/src/index.js' */
/** @import { Place } from './layout.js' */

/** @typedef {{state: 'reached' | 'carrying' | 'dropped', label: string, from?: string}} Mark */

export const SVG = 'http://www.w3.org/2000/svg';

/**
 * A bus's box, and the button that folds it.
 *
 * @param {Place} place
 * @param {{mark?: Mark, isSelected: boolean, onSelect: () => void, onFold: () => void}} state
 */
export function box({ bus, x, y, below, isFolded }, { mark, isSelected, onSelect, onFold }) {
  const link = linkOf(bus);
  const button = h(
    'button',
    {
      className: `bus ${mark?.state ?? ''}`,
      ariaPressed: String(isSelected),
      title: `${bus.path}\nWorld: ${bus.world}\n${link}`,
      onclick: onSelect,
    },
    h('span', { className: 'clip' }, bus.name),
    h('small', { className: 'clip' }, link),
    h('span', { className: 'mark' }, mark?.label),
  );
  const fold = h(
    'button',
    {
      className: 'fold',
      ariaExpanded: String(!isFolded),
      ariaLabel: `${isFolded ? 'Unfold' : 'Fold'} ${bus.path}`,
      onclick: onFold,
    },
    isFolded ? `+${number(below)}` : '−',
  );
  const node = h('div', { key: bus.id, className: 'node' }, button, below > 0 && fold);
  Object.assign(node.style, pixels({ left: x, top: y, ...BOX }));
  return node;
}

/**
 * @param {Place} child
 * @param {string} className
 */
export function wire(child, className) {
  const path = document.createElementNS(SVG, 'path');
  path.dataset.key = child.bus.id;
  path.setAttribute('d', curveTo(child));
  path.setAttribute('class', className);
  return path;
}

/**
 * From its parent down to a bus, as an SVG path.
 *
 * @param {Place} child
 */
export function curveTo(child) {
  const { x, y, parent = child } = child;
  const [fromX, fromY, toX] = [parent.x + BOX.width / 2, parent.y + BOX.height, x + BOX.width / 2];
  const middleY = (fromY + y) / 2;
  return `M${fromX} ${fromY}C${fromX} ${middleY + 8} ${toX} ${middleY - 8} ${toX} ${y}`;
}

/** @param {Record<string, number>} lengths */
export function pixels(lengths) {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}

/** @param {Bus} bus */
export function linkOf({ bandwidth, latencyMs, jitterMs, loss, down, backlogMs }) {
  const parts = [
    down && 'down',
    bandwidth === null ? 'no limit' : `${number(bandwidth)}/s`,
    backlogMs > 0 && `${duration(backlogMs)} backlog`,
    latencyMs > 0 && `${duration(latencyMs)} latency`,
    jitterMs > 0 && `${duration(jitterMs)} jitter`,
    loss > 0 && `${number(loss * 100)}% loss`,
  ];
  return parts.filter(Boolean).join(' · ');
}
