// What one call of each region cost, on an axis that all of them share.

/** @typedef {(count: Count | bigint) => number} Scale gives a percentage of the width */

/** @param {number} bucket of a histogram */
function bucketStart(bucket) {
  return bucket < 16 ? bucket : (8 + bucket % 8) * 2 ** (Math.floor(bucket / 8) - 1);
}

/**
 * @param {[number, Count][]} histogram
 * @param {Scale} scale
 */
function histogramBars(histogram, scale) {
  const {most} = rangeOf(histogram.map(([, calls]) => Number(calls)));

  return histogram.map(([bucket, calls]) => {
    const left = scale(bucketStart(bucket));
    const height = Math.max(1, 14 * Number(calls) / most);

    return svg('rect', {class: 'bucket', x: `${left}%`, y: 14 - height, height,
                        width: `${Math.max(0.3, scale(bucketStart(bucket + 1)) - left)}%`});
  });
}

/**
 * A line from the least to the greatest, which is thick from the median to p90, and less so to p99.
 * @param {Value} value
 * @param {Scale} scale
 */
function shapeOf(value, scale) {
  const y = value.histogram ? 19 : 12;
  /** @type {[Field, Field, string][]} */
  const stretches = [['min', 'max', 'range'], ['p90', 'p99', 'tail'], ['p50', 'p90', 'bulk']];
  const median = fieldOf(value, 'p50');
  const lines = stretches.map(([from, to, kind]) => {
    const [start, end] = [fieldOf(value, from), fieldOf(value, to)];

    return start !== null && end !== null &&
           svg('line', {class: kind, x1: `${scale(start)}%`, x2: `${scale(end)}%`, y1: y, y2: y});
  });

  return svg('svg', {class: 'shape', 'aria-hidden': 'true'}, [
    ...histogramBars(value.histogram || [], scale), ...lines,
    median !== null && svg('circle', {cx: `${scale(median)}%`, cy: y, r: 4})]);
}

/**
 * @param {Region} region
 * @param {ReportEvent} event
 */
function hasDistribution(region, event) {
  return Number(region.calls) > 1 && fieldOf(region.events[event.name], 'max') !== null;
}

/** @param {View} view */
function distributionsPart({event, regions}) {
  const rows = regions.filter(region => hasDistribution(region, event));
  /** @param {Region} region */
  const valueOf = region => region.events[event.name];
  const {least, most} = rangeOf(
    rows.flatMap(region => [Number(valueOf(region).min), Number(valueOf(region).max)]));
  /** @type {Scale} */
  const scale = count => 2 + 94 * (Math.log1p(Number(count)) - Math.log1p(least)) /
                                  (Math.log1p(most) - Math.log1p(least) || 1);
  /** @type {Field[]} */
  const fields = ['min', 'p50', 'p90', 'p99', 'max'];

  if (rows.length === 0)
    return [note(`No region has several calls with a count of ${eventTitle(event)}.`)];
  return [
    table({
      label: 'distributions', rows, firstRows: 20, sortBy: 3,
      text: region => region.path.join('/'),
      columns: [
        {title: 'region', kind: 'text', cell: region => nameLabel(region.path.join('/')),
         key: region => region.path.join('/')},
        {title: 'calls', cell: region => grouped(region.calls),
         key: region => BigInt(region.calls)},
        ...fields.map(field => /** @type {Column<Region>} */ ({
          title: field, cell: region => fieldCell(event, valueOf(region), field),
          key: region => fieldOf(valueOf(region), field)})),
        {title: `${eventTitle(event)} in one call`, kind: 'text wide',
         tag: `${averageText(event, least)} to ${averageText(event, most)}, log scale`,
         cell: region => shapeOf(valueOf(region), scale)}],
    }),
    note('The dot is the median. The line spans all calls, and is thicker up to p90 and p99.')];
}
