import { h, show } from './dom.js';
import { duration, number } from './format.js';
import { BOX, layOut } from './layout.js';

/** @import { Bus, Place, Tree } from './layout.js' */

/** @typedef {{state: 'reached' | 'carrying' | 'dropped', label: string, from?: string}} Mark */
/** @typedef {{box: HTMLElement, load: HTMLElement, mark: HTMLElement, wire?: SVGPathElement}} Shape */

const SVG = 'http://www.w3.org/2000/svg';

/** The trees on the page, and one message's marks on them. Buses go by their paths, as in a trace. */
export class Drawing {
  #container;
  #onSelect;
  #topology = '';
  /** @type {Map<string, Shape>} */
  #shapes = new Map();
  /** @type {Map<string, Mark>} */
  #marks = new Map();

  /**
   * @param {HTMLElement} container
   * @param {(path: string) => void} onSelect
   */
  constructor(container, onSelect) {
    this.#container = container;
    this.#onSelect = onSelect;
  }

  /**
   * @param {Bus[]} buses
   * @param {string | undefined} selectedId
   */
  draw(buses, selectedId) {
    // Elements are made anew only when a bus moves, so that a new backlog interrupts no animation.
    const topology = buses.map((bus) => bus.path).join('\n');
    if (topology !== this.#topology) {
      const isFirst = this.#topology === '';
      this.#topology = topology;
      this.#shapes.clear();
      this.#container.replaceChildren(...layOut(buses).map((tree) => this.#tree(tree)));
      this.mark(this.#marks);
      if (isFirst) {
        this.#centreFirstRoot();
      }
    }
    for (const { id, path, world, bandwidth, backlogMs } of buses) {
      const { box, load } = /** @type {Shape} */ (this.#shapes.get(path));
      const rate = bandwidth === null ? 'no limit' : `${number(bandwidth)}/s`;
      box.ariaPressed = String(id === selectedId);
      box.title = `${path}\nWorld: ${world}\nBandwidth: ${rate}\nBacklog: ${duration(backlogMs)}`;
      show(load, backlogMs > 0 ? `${rate} · ${duration(backlogMs)} backlog` : rate);
    }
  }

  /** @param {Map<string, Mark>} marks */
  mark(marks) {
    this.#marks = marks;
    for (const [path, shape] of this.#shapes) {
      shape.box.className = `bus ${marks.get(path)?.state ?? ''}`;
      show(shape.mark, marks.get(path)?.label);
      shape.wire?.removeAttribute('class');
    }
    for (const [path, { from, state }] of marks) {
      this.#wireBetween(from, path)?.setAttribute('class', state === 'dropped' ? state : 'reached');
    }
  }

  /**
   * Moves a dot along the wire between two buses.
   *
   * @param {string} from
   * @param {string} to
   * @param {number} ms
   */
  travel(from, to, ms) {
    const wire = this.#wireBetween(from, to);
    if (!wire || matchMedia('(prefers-reduced-motion)').matches) {
      return;
    }
    const dot = document.createElementNS(SVG, 'circle');
    dot.setAttribute('r', '6');
    dot.style.offsetPath = `path("${wire.getAttribute('d')}")`;
    wire.parentNode?.append(dot);
    const direction = to.length > from.length ? 'normal' : 'reverse';
    dot.animate({ offsetDistance: ['0%', '100%'] }, { duration: ms, direction }).onfinish = () => dot.remove();
  }

  /** A tree that is wider than the page would open with its root out of sight. */
  #centreFirstRoot() {
    const [root] = this.#shapes.values();
    const middle = (/** @type {Element} */ element) => {
      const { left, right } = element.getBoundingClientRect();
      return (left + right) / 2;
    };
    this.#container.scrollLeft += middle(root.box) - middle(this.#container);
  }

  /**
   * A wire belongs to the child, which has the longer path.
   *
   * @param {string | undefined} a
   * @param {string} b
   */
  #wireBetween(a, b) {
    return a === undefined ? undefined : this.#shapes.get(a.length > b.length ? a : b)?.wire;
  }

  /** @param {Tree} tree */
  #tree({ places, width, height }) {
    const wires = document.createElementNS(SVG, 'svg');
    const element = h('div', { className: 'tree' }, wires);
    Object.assign(element.style, pixels({ width, height }));
    for (const place of places) {
      const shape = this.#shape(place);
      this.#shapes.set(place.bus.path, shape);
      element.append(shape.box);
      if (shape.wire) {
        wires.append(shape.wire);
      }
    }
    return element;
  }

  /**
   * @param {Place} place
   * @returns {Shape}
   */
  #shape({ bus, x, y, parent }) {
    const load = h('small', { className: 'clip' });
    const mark = h('span', { className: 'mark' });
    const name = h('span', { className: 'clip name' }, bus.name);
    const box = h('button', { onclick: () => this.#onSelect(bus.path) }, name, load, mark);
    Object.assign(box.style, pixels({ left: x, top: y, ...BOX }));
    if (!parent) {
      return { box, load, mark };
    }
    const wire = document.createElementNS(SVG, 'path');
    const [fromX, fromY, toX] = [parent.x + BOX.width / 2, parent.y + BOX.height, x + BOX.width / 2];
    const middleY = (fromY + y) / 2;
    wire.setAttribute('d', `M${fromX} ${fromY}C${fromX} ${middleY + 8} ${toX} ${middleY - 8} ${toX} ${y}`);
    return { box, load, mark, wire };
  }
}

/** @param {Record<string, number>} lengths */
function pixels(lengths) {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}
