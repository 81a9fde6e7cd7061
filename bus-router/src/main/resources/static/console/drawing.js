import { h, show } from './dom.js';
import { layOut } from './layout.js';
import { SVG, box, curveTo, pixels, wire } from './shapes.js';

/** @import { Bus } from './js/src/index.js' */
/** @import { Place } from './layout.js' */
/** @import { Mark } from './shapes.js' */

/** By itself the drawing shrinks only as far as its names stay readable. */
const ZOOM = { least: 0.005, readable: 0.6, most: 2 };
const PADDING = 48;

/** The trees on the page, and one message's marks on them. Marks go by paths, as in a trace. */
export class Drawing {
  #container;
  #onSelect;
  #wires = document.createElementNS(SVG, 'svg');
  #dots = document.createElementNS(SVG, 'svg');
  #boxes = h('div');
  #canvas = h('div', { className: 'canvas' }, this.#wires, this.#dots, this.#boxes);
  /** @type {Bus[]} */
  #buses = [];
  /** @type {string | undefined} */
  #selectedId;
  /** @type {Map<string, Place>} those that are drawn, by path */
  #places = new Map();
  /** @type {Map<string, Mark>} */
  #marks = new Map();
  /** @type {Map<string, boolean>} */
  #folds = new Map();
  /** @type {number | undefined} once the user has chosen one */
  #zoom;

  /**
   * @param {HTMLElement} container
   * @param {(bus: Bus) => void} onSelect
   */
  constructor(container, onSelect) {
    this.#container = container;
    this.#onSelect = onSelect;
    container.append(this.#canvas);
  }

  /**
   * @param {Bus[]} buses
   * @param {string | undefined} selectedId
   */
  draw(buses, selectedId) {
    const isFirst = this.#buses.length === 0;
    [this.#buses, this.#selectedId] = [buses, selectedId];
    this.#render();
    // A tree that is wider than the page would open with its root out of sight.
    if (isFirst) {
      this.#scrollTo(this.#boxes.firstElementChild);
    }
  }

  /** @param {Map<string, Mark>} marks */
  mark(marks) {
    this.#marks = marks;
    this.#render();
  }

  /**
   * Unfolds all above a bus, and scrolls to it.
   *
   * @param {Bus} bus
   */
  reveal({ id, path }) {
    this.#buses.filter((bus) => path.startsWith(`${bus.path}/`)).forEach((bus) => this.#folds.set(bus.id, false));
    this.#render();
    this.#scrollTo(this.#nodeOf(id));
  }

  /** @param {boolean} isFolded */
  foldAll(isFolded) {
    this.#folds = new Map(this.#buses.map((bus) => [bus.id, isFolded]));
    this.#render();
    this.#scrollTo(this.#nodeOf(this.#selectedId) ?? this.#boxes.firstElementChild);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const container = this.#container;
    const [halfWidth, halfHeight] = [container.clientWidth / 2, container.clientHeight / 2];
    const middleX = (container.scrollLeft + halfWidth) / container.scrollWidth;
    const middleY = (container.scrollTop + halfHeight) / container.scrollHeight;
    this.#zoom = clamp(Number(this.#canvas.style.zoom) * factor, ZOOM.least, ZOOM.most);
    this.#render();
    container.scrollTo(middleX * container.scrollWidth - halfWidth, middleY * container.scrollHeight - halfHeight);
  }

  zoomToFit() {
    this.#zoom = clamp(this.#room() / parseFloat(this.#canvas.style.width), ZOOM.least, 1);
    this.#render();
  }

  /**
   * Moves a dot along the wire between two buses.
   *
   * @param {string} from
   * @param {string} to
   * @param {number} ms
   */
  travel(from, to, ms) {
    const child = this.#places.get(childOf(from, to));
    if (!child?.parent || matchMedia('(prefers-reduced-motion)').matches) {
      return;
    }
    const dot = document.createElementNS(SVG, 'circle');
    dot.setAttribute('r', '6');
    dot.style.offsetPath = `path("${curveTo(child)}")`;
    this.#dots.append(dot);
    const direction = to.length > from.length ? 'normal' : 'reverse';
    dot.animate({ offsetDistance: ['0%', '100%'] }, { duration: ms, direction }).onfinish = () => dot.remove();
  }

  #render() {
    const { places, width, height } = layOut(this.#buses, this.#folds, this.#room());
    this.#places = new Map(places.map((place) => [place.bus.path, place]));
    const zoom = this.#zoom ?? clamp(this.#room() / (width || 1), ZOOM.readable, 1);
    Object.assign(this.#canvas.style, pixels({ width, height }), { zoom });
    const marks = this.#visibleMarks();
    const wireStates = new Map(
      [...this.#marks].map(([path, { from, state }]) => [
        from && childOf(from, path),
        state === 'dropped' ? state : 'reached',
      ]),
    );
    show(
      this.#wires,
      places.map((place) => place.parent && wire(place, wireStates.get(place.bus.path) ?? '')),
    );
    show(
      this.#boxes,
      places.map((place) =>
        box(place, {
          mark: marks.get(place.bus.path),
          isSelected: place.bus.id === this.#selectedId,
          onSelect: () => this.#onSelect(place.bus),
          onFold: () => this.#toggle(place),
        }),
      ),
    );
  }

  /** A fold must not hide where the message waits or was dropped, so the folded bus says so. */
  #visibleMarks() {
    const visible = new Map(this.#marks);
    for (const [path, { state }] of this.#marks) {
      let above = path;
      while (state !== 'reached' && above && !this.#places.has(above)) {
        above = above.slice(0, above.lastIndexOf('/'));
      }
      if (above !== path && this.#places.get(above)?.isFolded && visible.get(above)?.state === 'reached') {
        visible.set(above, { state, label: state === 'dropped' ? 'dropped below' : 'waits below' });
      }
    }
    return visible;
  }

  /**
   * The bus stays under the pointer, as far as scrolling can keep it there.
   *
   * @param {Place} place
   */
  #toggle({ bus, isFolded }) {
    const left = () => this.#nodeOf(bus.id)?.getBoundingClientRect().left ?? 0;
    const before = left();
    this.#folds.set(bus.id, !isFolded);
    this.#render();
    this.#container.scrollLeft += left() - before;
  }

  /** @param {Element | null} node */
  #scrollTo(node) {
    if (node) {
      const [inner, outer] = [node, this.#container].map((element) => element.getBoundingClientRect());
      const offset = (/** @type {number} */ a, /** @type {number} */ b) => (a - b) / 2;
      this.#container.scrollBy(
        offset(inner.left + inner.right, outer.left + outer.right),
        offset(inner.top + inner.bottom, outer.top + outer.bottom),
      );
    }
  }

  /** @param {string | undefined} id */
  #nodeOf(id) {
    return this.#boxes.querySelector(`[data-key="${CSS.escape(id ?? '')}"]`);
  }

  #room() {
    return this.#container.clientWidth - PADDING;
  }
}

/**
 * Of two buses that a wire joins, the child has the longer path.
 *
 * @param {string} a
 * @param {string} b
 */
function childOf(a, b) {
  return a.length > b.length ? a : b;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}
