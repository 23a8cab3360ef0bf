// A flame graph, with its root at the top. Frames too narrow to see are made only on zooming in.

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} whole
 * @property {'region' | 'function' | 'rest'} kind
 * @property {bigint} count what it says
 * @property {number} width no less than its children's together
 * @property {boolean} isEstimate
 * @property {Frame | null} parent
 * @property {Map<string, Frame>} children
 */

const NARROWEST_FRAME = 0.002;
const FRAME_HEIGHT = 22;

/**
 * @param {string} name
 * @param {Frame['kind']} kind
 * @returns {Frame}
 */
function newFrame(name, kind, whole = name) {
  return {name, whole, kind, count: 0n, width: 0, isEstimate: false, parent: null,
          children: new Map()};
}

/**
 * It is made if need be.
 * @param {Frame} parent
 * @param {string} name
 * @param {Frame['kind']} kind
 */
function childFrame(parent, name, kind, whole = name) {
  const key = `${kind} ${whole}`;
  const child = parent.children.get(key) || {...newFrame(name, kind, whole), parent};

  parent.children.set(key, child);
  return child;
}

/**
 * Children may count more than their parent, if they ran on other threads.
 * @param {Frame} frame
 */
function setWidths(frame) {
  let below = 0;

  for (const child of frame.children.values()) {
    setWidths(child);
    below += child.width;
  }
  frame.width = Math.max(Number(frame.count), below);
}

/**
 * Stands for those that are too narrow to draw, so that their room is not taken for the parent's.
 * @param {Frame} parent
 * @param {Frame[]} frames
 * @returns {Frame}
 */
function frameOfNarrow(parent, frames) {
  return {...newFrame(`(${grouped(frames.length)} narrow)`, 'rest'), parent,
          count: sum(frames.map(frame => frame.count)),
          width: frames.reduce((width, frame) => width + frame.width, 0),
          isEstimate: frames.some(frame => frame.isEstimate)};
}

/**
 * The same name has the same colour everywhere.
 * @param {Frame} frame
 */
function hueOf(frame) {
  let hash = 0;

  for (let i = 0; i < frame.name.length && i < LONGEST_LABEL; i++)
    hash = (hash * 31 + frame.name.charCodeAt(i)) % 9973;
  return (frame.kind === 'region' ? 195 : 6) + hash % 32;
}

class Flame {
  /**
   * @param {Frame} root
   * @param {ReportEvent} event
   */
  constructor(root, event) {
    this.root = root;
    this.event = event;
    this.zoomed = root;
    this.query = '';
    /** @type {Map<Frame, HTMLElement>} in the order of a walk from the left */
    this.drawn = new Map();
    this.graph = html('div', {class: 'flame', role: 'group', 'aria-label': 'Flame graph'});
    this.caption = html('p', {class: 'note caption'});
    this.found = html('p', {class: 'note', 'aria-live': 'polite'});
    this.element = html('div', {}, [
      toolRow(searchBox('Highlight frames', query => this.search(query)),
              button('Reset zoom', () => this.zoom(root)), this.found),
      this.graph, this.caption]);
    this.draw();
    refill(this.caption, ['Choose a frame to zoom in on it.']);
  }

  /** @param {Frame} frame */
  figures(frame) {
    const count = `${frame.isEstimate ? 'about ' : ''}${countText(this.event, frame.count)}`;

    return `${count} (${percent(Number(frame.count) / this.root.width)})`;
  }

  /** @param {Frame} frame */
  matches(frame) {
    return this.query !== '' && spelt(frame.whole).toLowerCase().includes(this.query);
  }

  /**
   * @param {Frame} frame
   * @returns {number}
   */
  matchingWidth(frame) {
    return this.matches(frame) ? frame.width : Array.from(frame.children.values()).reduce(
      (width, child) => width + this.matchingWidth(child), 0);
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    const share = this.matchingWidth(this.root) / this.root.width;

    refill(this.found, [query && `${percent(share)} match`]);
    this.draw();
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.draw();
    this.focus(frame);
  }

  /** @param {Frame | null | undefined} frame */
  focus(frame) {
    const element = frame && this.drawn.get(frame);

    if (element) {
      this.drawn.forEach(each => each.setAttribute('tabindex', each === element ? '0' : '-1'));
      element.focus();
    }
  }

  draw() {
    const above = [];

    for (let frame = this.zoomed.parent; frame; frame = frame.parent)
      above.unshift(frame);
    this.drawn.clear();
    above.forEach((frame, depth) => this.place(frame, depth, 0, 1).classList.add('above'));
    const depth = this.placeAll(this.zoomed, above.length, 0);

    this.graph.style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
    refill(this.graph, Array.from(this.drawn.values()));
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} left
   * @returns {number} the greatest depth that it drew at
   */
  placeAll(frame, depth, left) {
    const least = NARROWEST_FRAME * this.zoomed.width;
    const all = Array.from(frame.children.values()).sort((a, b) => b.width - a.width);
    const rest = frameOfNarrow(frame, all.filter(child => child.width > 0 && child.width < least));
    const children = [...all, rest].filter(child => child.width >= least);
    let deepest = depth;

    this.place(frame, depth, left, frame.width / this.zoomed.width);
    for (const child of children) {
      deepest = Math.max(deepest, this.placeAll(child, depth + 1, left));
      left += child.width / this.zoomed.width;
    }
    return deepest;
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  place(frame, depth, left, width) {
    const element = html('button', {
      type: 'button',
      class: `${frame.kind}${this.matches(frame) ? ' found' : ''}`,
      tabindex: frame === this.zoomed ? 0 : -1,
      title: `${elided(frame.name)}: ${this.figures(frame)}`,
    }, [elided(frame.name)]);
    const describe = () => refill(this.caption,
                                  [html('b', {}, [this.figures(frame)]), ' ', frame.whole]);

    element.style.top = `${depth * FRAME_HEIGHT}px`;
    element.style.left = `${100 * left}%`;
    element.style.width = `${100 * width}%`;
    element.style.setProperty('--hue', String(hueOf(frame)));
    element.addEventListener('click', () => this.zoom(frame));
    element.addEventListener('focus', describe);
    element.addEventListener('mouseenter', describe);
    element.addEventListener('keydown', event => this.takeKey(event, frame));
    this.drawn.set(frame, element);
    return element;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Frame} frame
   */
  takeKey(event, frame) {
    const drawn = Array.from(this.drawn.keys());
    const siblings = drawn.filter(each => each.parent === frame.parent);
    const targets = new Map([
      ['ArrowUp', frame.parent],
      ['ArrowDown', drawn.find(each => each.parent === frame)],
      ['ArrowLeft', siblings[siblings.indexOf(frame) - 1]],
      ['ArrowRight', siblings[siblings.indexOf(frame) + 1]]]);

    if (event.key === 'Escape')
      this.zoom(this.root);
    if (targets.has(event.key) && !event.altKey) {
      event.preventDefault();
      this.focus(targets.get(event.key));
    }
  }
}

/**
 * @param {Frame} root
 * @param {ReportEvent} event
 */
function flameGraph(root, event) {
  setWidths(root);
  return root.width > 0 ? new Flame(root, event).element
                        : note(`There is no count of ${eventTitle(event)} to draw.`);
}
