// Numbers as text. Counts are BigInts wherever they are added up or shown, to keep every digit.

/** @param {Count | bigint} number an integer */
function grouped(number) {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ',');
}

/**
 * Three digits, or all of a larger whole.
 * @param {number} value
 */
function average(value) {
  if (value >= 99.95)
    return grouped(BigInt(Math.round(value)));
  if (value === 0)
    return '0';
  return value >= 0.001 ? value.toFixed(value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3)
                        : value.toPrecision(2);
}

/**
 * @param {number} value
 * @param {string[]} units each stands for `step` of the one before
 */
function inUnits(value, units, step = 1000) {
  let unit = 0;

  for (; value >= step - 0.5 && unit + 1 < units.length; unit++)
    value /= step;
  return `${unit === 0 && Number.isInteger(value) ? grouped(value) : average(value)}${units[unit]}`;
}

/** @param {number} ns */
function duration(ns) {
  return inUnits(ns, [' ns', ' µs', ' ms', ' s']);
}

/** @param {Count} bytes */
function sizeText(bytes) {
  return inUnits(Number(bytes), [' B', ' KiB', ' MiB', ' GiB', ' TiB'], 1024);
}

/** @param {number} value */
function compact(value) {
  return inUnits(value, ['', 'k', 'M', 'G', 'T', 'P', 'E']).replace(/(\.\d*?)0+(?=\D*$)/, '$1')
    .replace(/\.(?!\d)/, '');
}

/**
 * @param {number} share from 0 to 1; what is not 0 never reads as 0
 */
function percent(share) {
  return share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
}

/** @param {number} change as a share of the old figure */
function changeText(change) {
  const digits = Math.abs(change) < 0.001 ? 4 : 2;

  return change === 0 ? '0%' : `${change > 0 ? '+' : ''}${(100 * change).toFixed(digits)}%`;
}

/**
 * @param {Count} count
 * @param {string} noun
 */
function plural(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {bigint[]} counts */
function sum(counts) {
  return counts.reduce((total, count) => total + count, 0n);
}

/**
 * Math.max() takes only so many arguments.
 * @param {number[]} values
 */
function rangeOf(values) {
  return {least: values.reduce((a, b) => Math.min(a, b), Infinity),
          most: values.reduce((a, b) => Math.max(a, b), -Infinity)};
}

/** @param {ReportEvent} event */
function hasUnit(event) {
  return event.unit === 'ns' || Boolean(event.scale);
}

/** @param {ReportEvent} event */
function eventTitle(event) {
  return event.source === 'simulated' ? `${event.name} (simulated)` : event.name;
}

/**
 * @param {ReportEvent} event
 * @param {number} value which need not be whole
 */
function averageText(event, value) {
  if (event.unit === 'ns')
    return duration(value);
  return event.scale ? `${average(value * event.scale)} ${event.scale_unit || ''}` : average(value);
}

/**
 * @param {ReportEvent} event
 * @param {Count | bigint} count
 */
function countText(event, count) {
  return hasUnit(event) ? averageText(event, Number(count)) : grouped(count);
}

/**
 * Hovering gives the digits that a unit rounds off.
 * @param {ReportEvent} event
 * @param {Count | bigint} count
 */
function countCell(event, count) {
  return span('', countText(event, count), event.unit === 'ns' ? `${grouped(count)} ns` : null);
}

/**
 * A figure of a value, marked with its status.
 * @param {Value} value
 * @param {() => HTMLElement} figure is called only if there is one
 */
function withStatus(value, figure) {
  if (value.status === 'exact')
    return figure();
  if (value.status === 'scaled')
    return span('estimate', `about ${figure().textContent}`, value.reason);
  return span('absent', value.status.replace('-', ' '), value.reason);
}

/**
 * @param {ReportEvent} event
 * @param {Value} value
 * @param {Field} field
 */
function fieldCell(event, value, field) {
  const count = fieldOf(value, field);

  if (count === null && fieldOf(value, 'total') !== null)
    return span('absent', '-', 'not known');
  return withStatus(value, () => countCell(event, count || 0));
}

/**
 * @param {Value} value
 * @param {Field} field
 */
function fieldOf(value, field) {
  const count = value[field];

  return count === null || count === undefined ? null : BigInt(count);
}

/** @param {number} share */
function shareCell(share) {
  return html('span', {class: 'share'}, [percent(share), bar(share)]);
}
