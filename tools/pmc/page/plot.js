// Lines over two axes. It is drawn at the width that it gets, so that its text keeps its size.

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {string} text
 * @property {[number, number]} [noise] the least and the greatest
 * @property {string} [kind] a class
 */

/** @typedef {{colour: number, points: Point[]}} Curve */

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {(value: number) => number} at from 0 to 1
 * @property {{value: number, text: string}[]} ticks
 */

const PLOT_HEIGHT = 300;
const PLOT_COLOURS = 8;
const CHARACTER_WIDTH = 7;

/**
 * @param {string} title
 * @param {number[]} values none is negative
 * @param {(value: number) => string} text
 * @returns {Axis}
 */
function linearAxis(title, values, text) {
  const {least, most} = rangeOf(values);
  const rough = (most - least || most || 4) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) || 10);
  const first = Math.floor(least / step);
  const steps = Math.max(Math.ceil(most / step) - first, 1);
  const ticks = Array.from({length: steps + 1}, (_, i) => (first + i) * step);

  return {title, at: value => (value / step - first) / steps,
          ticks: ticks.map(value => ({value, text: text(value)}))};
}

/**
 * @param {string} title
 * @param {number[]} values all are positive
 * @param {(value: number) => string} text
 * @returns {Axis}
 */
function logAxis(title, values, text) {
  const {least, most} = rangeOf(values.map(Math.log10));
  const first = Math.floor(least);
  const steps = Math.max(Math.ceil(most) - first, 1);
  const every = Math.ceil(steps / 8);
  const ticks = Array.from({length: Math.floor(steps / every) + 1},
                           (_, i) => 10 ** (first + i * every));

  return {title: `${title}, log scale`, at: value => (Math.log10(value) - first) / steps,
          ticks: ticks.map(value => ({value, text: text(value)}))};
}

/**
 * @param {Curve} curve
 * @param {(value: number) => number} x
 * @param {(value: number) => number} y
 */
function drawCurve({colour, points}, x, y) {
  const whiskers = points.map(point => point.noise && svg('line', {
    x1: x(point.x), x2: x(point.x), y1: y(point.noise[0]), y2: y(point.noise[1])}));
  const dots = points.map(point => svg(
    'circle', {cx: x(point.x), cy: y(point.y), r: 4, class: point.kind},
    [svg('title', {}, [point.text])]));
  const corners = points.map(point => `${x(point.x)},${y(point.y)}`).join(' ');

  return svg('g', {class: `curve colour-${colour % PLOT_COLOURS}`},
             [svg('polyline', {points: corners}), ...whiskers, ...dots]);
}

/**
 * Labels that would run into the one before are left out.
 * @param {Axis} axis
 * @param {(value: number) => number} x
 * @param {number} y
 */
function labelsAcross(axis, x, y) {
  let free = -Infinity;

  return axis.ticks.map(({value, text}) => {
    const half = (text.length + 1) * CHARACTER_WIDTH / 2;

    if (x(value) - half < free)
      return null;
    free = x(value) + half;
    return svg('text', {x: x(value), y, 'text-anchor': 'middle'}, [text]);
  });
}

/**
 * @param {Curve[]} curves
 * @param {Axis} across
 * @param {Axis} up
 * @param {number} width
 */
function drawPlot(curves, across, up, width) {
  const left = 14 + CHARACTER_WIDTH * rangeOf(up.ticks.map(tick => tick.text.length)).most;
  const lastLabel = across.ticks[across.ticks.length - 1].text;
  const right = width - 12 - CHARACTER_WIDTH * lastLabel.length / 2;
  const [top, bottom] = [34, PLOT_HEIGHT - 44];
  /** @param {number} value */
  const x = value => left + 12 + across.at(value) * (right - left - 12);
  /** @param {number} value */
  const y = value => bottom - up.at(value) * (bottom - top);
  const grid = up.ticks.flatMap(({value, text}) => [
    svg('line', {class: 'grid', x1: left, x2: right + 12, y1: y(value), y2: y(value)}),
    svg('text', {x: left - 8, y: y(value) + 4, 'text-anchor': 'end'}, [text])]);
  const label = `${up.title} against ${across.title}`;

  return svg('svg', {width, height: PLOT_HEIGHT, role: 'img', 'aria-label': label}, [
    svg('text', {x: 0, y: 14, class: 'title'}, [up.title]),
    svg('text', {x: (left + right) / 2, y: PLOT_HEIGHT - 4, 'text-anchor': 'middle'},
        [across.title]),
    ...grid, ...labelsAcross(across, x, bottom + 20),
    ...curves.map(curve => drawCurve(curve, x, y))]);
}

/**
 * @param {Curve[]} curves
 * @param {Axis} across
 * @param {Axis} up
 */
function plot(curves, across, up) {
  const box = html('div', {class: 'plot'});

  box.style.height = `${PLOT_HEIGHT}px`;
  new ResizeObserver(() => refill(box, [drawPlot(curves, across, up, box.clientWidth)]))
    .observe(box);
  return box;
}
