// A report's benchmarks: the cost of one operation, in a table and against size.

/** @typedef {{size: number, region: Region}} Sized */

/**
 * @param {Region} region
 * @param {ReportEvent} event
 * @param {boolean} isPerItem
 */
function costOf(region, event, isPerItem) {
  const total = fieldOf(region.events[event.name], 'total');

  if (total === null || (isPerItem && !region.items))
    return null;
  return Number(total) / Number(region.operations) / (isPerItem ? Number(region.items) : 1);
}

/**
 * @param {Region} region
 * @param {ReportEvent} event
 * @param {boolean} isPerItem
 */
function costCell(region, event, isPerItem) {
  if (isPerItem && !region.items)
    return span('absent', '-', 'it does not say how many items it has');
  return withStatus(region.events[event.name],
                    () => span('', averageText(event, costOf(region, event, isPerItem) || 0)));
}

/**
 * From the least batch to the 90th percentile, as a share of the median.
 * @param {Value} value
 */
function batchSpread({min, p50, p90}) {
  return p50 ? (Number(p90) - Number(min)) / Number(p50) : null;
}

/**
 * The benchmarks whose names differ only in a last number, if there are several.
 * @param {Region[]} benchmarks
 * @returns {[string, Sized[]][]}
 */
function familiesOf(benchmarks) {
  /** @type {Map<string, Sized[]>} */
  const families = new Map();

  for (const region of benchmarks) {
    const match = /^([^]*)\/(\d{1,19})(\/real_time|\/manual_time)?$/.exec(region.path.join('/'));
    const members = (match && families.get(match[1])) || [];

    if (match) {
      members.push({size: Number(match[2]), region});
      families.set(match[1], members);
    }
  }
  families.forEach(members => members.sort((a, b) => a.size - b.size));
  return Array.from(families).filter(([, members]) => members.length > 1);
}

/**
 * @param {View} view
 * @param {Sized[]} members
 * @returns {Point[]}
 */
function pointsOf({event, isPerItem}, members) {
  return members.flatMap(({size, region}) => {
    const cost = costOf(region, event, isPerItem);
    const text = `${region.path.join('/')}: ${costCell(region, event, isPerItem).textContent}`;

    return cost === null ? [] : [{x: size, y: cost, text, kind: region.events[event.name].status}];
  });
}

/**
 * @param {number[]} sizes
 * @returns {Axis}
 */
function sizeAxis(sizes) {
  const {least, most} = rangeOf(sizes);
  const isLog = least > 0 && most >= 8 * least;
  /** @param {number} size */
  const position = size => isLog ? Math.log(size) : size;

  return {title: isLog ? 'size, log scale' : 'size',
          at: size => (position(size) - position(least)) / (position(most) - position(least) || 1),
          ticks: Array.from(new Set(sizes)).sort((a, b) => a - b).map(
            value => ({value, text: grouped(value)}))};
}

/**
 * @param {View} view
 * @param {Curve[]} curves
 */
function sizePlot({event, isPerItem}, curves) {
  const points = curves.flatMap(curve => curve.points);
  const costs = points.map(point => point.y);
  const {least, most} = rangeOf(costs);
  const title = `${eventTitle(event)} per ${isPerItem ? 'item' : 'operation'}`;
  /** @param {number} cost */
  const text = cost => hasUnit(event) ? averageText(event, cost) : compact(cost);

  if (points.length === 0)
    return note(`There is nothing to plot for ${title}.`);
  return plot(curves, sizeAxis(points.map(point => point.x)),
              least > 0 && most > 100 * least ? logAxis(title, costs, text)
                                              : linearAxis(title, [0, ...costs], text));
}

/** @param {View} view */
function sizesPart(view) {
  const families = familiesOf(view.benchmarks);
  const curves = families.map(([, members], colour) => ({colour, points: pointsOf(view, members)}));
  const isShown = families.map((_, index) => index < PLOT_COLOURS);
  const box = html('div');
  const draw = () => refill(box, [sizePlot(view, curves.filter(curve => isShown[curve.colour]))]);
  const legend = families.map(([name], index) => checkbox(
    [span(`swatch colour-${index % PLOT_COLOURS}`, ''), nameLabel(name)], isShown[index],
    isChecked => {
      isShown[index] = isChecked;
      draw();
    }));

  draw();
  return [box, toolRow(...legend)];
}

/** @param {BenchmarkFacts} facts */
function relativeCell({relative}) {
  if (!relative)
    return '';
  const {baseline, event, ratio, low, high} = relative;
  const interval = low === undefined ? '' : ` (${average(low)} to ${average(high || 0)})`;

  return nameLabel(`${average(ratio)}${interval} × ${baseline}`, `by ${event}; a 95% interval`);
}

/**
 * Those of which any benchmark has a figure.
 * @param {View} view
 * @returns {Column<Region>[]}
 */
function factColumns({benchmarks, isPerItem}) {
  /** @param {Region} region */
  const factsOf = region => region.benchmark || {threads: 1};
  /** @param {Region} region */
  const cpuTime = region => (!isPerItem && factsOf(region).cpu_time) || null;
  /** @param {Region} region */
  const counters = region => Object.entries(factsOf(region).counters || {}).map(
    ([name, value]) => `${name} ${value < 0 ? '-' : ''}${average(Math.abs(value))}`).join(', ');
  /** @type {Column<Region>[]} */
  const columns = [
    {title: 'CPU time', key: cpuTime,
     cell: region => cpuTime(region) === null ? '' : duration(Number(cpuTime(region)))},
    {title: 'relative', kind: 'text', cell: region => relativeCell(factsOf(region)),
     key: region => (factsOf(region).relative || {ratio: null}).ratio},
    {title: 'own counters', kind: 'text', cell: counters}];

  return columns.filter(column => benchmarks.some(region => column.cell(region)));
}

/** @param {View} view */
function benchmarksPart(view) {
  const {event: chosen, isPerItem} = view;
  /** @param {Region} region */
  const spreadOf = region => batchSpread(region.events[chosen.name]);

  return [table({
    label: 'benchmarks', rows: view.benchmarks,
    text: region => region.path.join('/'),
    details: region => [note(`Each of its ${grouped(region.calls)} calls is a batch, with ` +
                             `${plural(region.operations || 0, 'operation')} in all.`),
                        ...regionDetails(view, region)],
    columns: [
      {title: isPerItem ? 'per item' : 'per operation', kind: 'text wide',
       cell: region => nameLabel(region.path.join('/')),
       key: region => region.path.join('/').replace(/\d+/g, digits => digits.padStart(20, '0'))},
      ...view.report.events.filter(event => !event.reason).map(
        event => /** @type {Column<Region>} */ ({
          ...eventHeading(event), cell: region => costCell(region, event, isPerItem),
          key: region => costOf(region, event, isPerItem)})),
      {title: 'spread', tag: elided(chosen.name), key: spreadOf,
       cell: region => spreadOf(region) === null ? '' : percent(Number(spreadOf(region)))},
      ...factColumns(view)],
  })];
}
