// The page of `pmc diff`: what changed in each region, and in profiles in each place.

/**
 * @typedef {object} DiffRow
 * @property {string} name
 * @property {string} whole
 * @property {Change} change
 * @property {DiffRow[]} parts
 * @property {RegionDiff} [region]
 */

/** @type {Side[]} */
const SIDES = ['old', 'new'];

/** @param {EventDiff} event */
function diffEventTitle(event) {
  const simulated = SIDES.filter(side => (event[side] || {source: ''}).source === 'simulated');
  const isMixed = event.old && event.new && simulated.length === 1;

  return simulated.length ? `${event.name} (${isMixed ? `${simulated[0]} ` : ''}simulated)`
                          : event.name;
}

/**
 * @param {EventDiff} event
 * @param {Count} amount is not negative
 */
function amountText(event, amount) {
  if (event.unit === 'ns')
    return duration(Number(amount));
  return Number(amount) < 1 ? average(Number(amount)) : valueText(amount);
}

/**
 * @param {EventDiff} event
 * @param {Count | null} difference
 */
function differenceText(event, difference) {
  const sign = Number(difference) > 0 ? '+' : Number(difference) < 0 ? '-' : '';

  if (difference === null)
    return '';
  return sign + amountText(event, typeof difference === 'string' ? difference.replace('-', '')
                                                                 : Math.abs(difference));
}

/**
 * @param {EventDiff} event
 * @param {Change} change
 * @param {Side} side
 */
function sideCell(event, change, side) {
  const figure = change[side];
  const reason = side === 'old' ? change.old_reason : change.new_reason;

  if (!figure)
    return span('absent', '-', reason);
  const text = amountText(event, figure.value) + (figure.per_operation ? '/op' : '');

  return figure.status === 'exact' ? text : span('estimate', `about ${text}`, reason);
}

/** @param {Change} change */
function ratioText({only_in: side, ratio, difference}) {
  if (side || ratio === null)
    return side ? `only ${side}` : Number(difference) > 0 ? 'from 0' : '-';
  return `${Number(ratio).toFixed(Number(ratio) < 9.9995 ? 3 : 1)}×`;
}

/** @param {Change} change */
function mayBeNoise({standing}) {
  return standing === 'within-noise' || standing === 'near-noise';
}

/** @param {Change} change */
function ratioCell(change) {
  const share = change.ratio === null ? Number(change.difference) > 0 ? Infinity : null
                                      : Number(change.ratio) - 1;

  return changeCell(ratioText(change), share, mayBeNoise(change));
}

/**
 * As a share of the old figure, so that it can be held against the ratio.
 * @param {EventDiff} event
 * @param {Change} change
 */
function noiseText(event, {standing, noise, old}) {
  if (!standing || standing === 'noise-unknown' || !noise)
    return !standing ? '' : standing === 'noise-unknown' ? 'unknown' : 'none';
  const share = Number(noise) / Number(old ? old.value : 0);
  const size = share > 1 ? amountText(event, noise) : percent(share);

  return `${standing.replace('-noise', '')} ${size}`;
}

/**
 * @param {EventDiff} event
 * @param {string} subject
 * @returns {Column<DiffRow>[]}
 */
function changeColumns(event, subject) {
  return [
    {title: subject, kind: 'text wide', cell: row => nameLabel(row.name, row.whole),
     key: row => row.name},
    ...SIDES.map(side => /** @type {Column<DiffRow>} */ ({
      title: side, cell: row => sideCell(event, row.change, side),
      key: ({change: {[side]: figure}}) => figure && Number(figure.value)})),
    {title: 'difference', cell: row => differenceText(event, row.change.difference),
     key: ({change}) => change.difference === null ? null : Math.abs(Number(change.difference))},
    {title: 'ratio', kind: 'before-bars', cell: row => ratioCell(row.change),
     key: ({change}) => change.ratio === null ? null : Number(change.ratio)},
    {title: 'noise', cell: row => span('faint', noiseText(event, row.change))}];
}

/**
 * Each stands under the nearest region above it that is in the diff.
 * @param {Diff} diff
 * @param {EventDiff} event
 */
function regionRows(diff, event) {
  /** @type {DiffRow[]} */
  const tops = [];
  /** @type {{path: string[], row: DiffRow}[]} */
  let above = [];

  for (const region of diff.regions) {
    above = above.filter(({path}) => path.every((name, depth) => name === region.path[depth]));
    const parent = above[above.length - 1];
    const row = {name: region.path.slice(parent ? parent.path.length : 0).join('/'), region,
                 whole: region.path.join('/'), change: region.events[event.name], parts: []};

    (parent ? parent.row.parts : tops).push(row);
    above.push({path: region.path, row});
  }
  return tops;
}

/**
 * A benchmark's calls are only its batches.
 * @param {DiffRow} row
 */
function callsText({region}) {
  const sides = SIDES.flatMap(side => (region && region[side]) || []);

  return sides.some(facts => facts.operations)
    ? '' : Array.from(new Set(sides.map(facts => grouped(facts.calls)))).join(' → ');
}

/**
 * @param {Diff} diff
 * @param {EventDiff} event
 */
function changedRegionsPart(diff, event) {
  const [name, ...figures] = changeColumns(event, 'region');

  return [table({
    label: 'regions', rows: regionRows(diff, event), children: row => row.parts,
    text: row => row.whole,
    columns: [name, {title: 'calls', cell: callsText}, ...figures],
  })];
}

/**
 * @param {PlaceChange} place
 * @returns {DiffRow}
 */
function placeRow(place) {
  const parts = place.lines.map(change => {
    const whole = String(change.new_line || change.old_line);
    const old = splitLine(change.old_line || whole).number;
    const hasMoved = !Object.is(old, splitLine(whole).number);

    return {name: `${baseName(whole)}${hasMoved ? ` (was ${old})` : ''}`, whole, change, parts: []};
  });
  const name = place.old_name ? `${place.name} (was ${place.old_name})` : place.name;

  return {name, whole: name, change: place, parts};
}

/** @param {EventDiff} event */
function changedPlacesPart(event) {
  const {places} = event;

  if (!places)
    return [note(`The two do not both have places for ${event.name}.`)];
  return [
    table({
      label: 'places', rows: places.changes.map(placeRow), children: row => row.parts,
      text: row => row.whole, firstRows: 40,
      columns: changeColumns(event, places.by === 'line' ? 'function and line' : places.by),
    }),
    places.rest.count > 0 && note(`${grouped(places.rest.count)} more changed, by ` +
                                  `${differenceText(event, places.rest.difference)} in all.`)];
}

/**
 * @param {Diff} diff
 * @param {EventDiff} event
 * @returns {Card}
 */
function diffCard(diff, event) {
  const process = diff.regions.find(({path}) => path.length === 1 && path[0] === PROCESS);
  const change = process && process.events[event.name];

  if (!change || change.ratio === null)
    return {name: diffEventTitle(event), figure: null, remark: ''};
  const isEstimate = SIDES.some(side => (change[side] || {status: ''}).status !== 'exact');

  return {name: diffEventTitle(event), figure: `${isEstimate ? 'about ' : ''}${ratioText(change)}`,
          remark: `whole process · noise ${noiseText(event, change)}`};
}

/**
 * @param {Diff} diff
 * @param {Side} side
 */
function sideText(diff, side) {
  const {file, command, host, date, cpu, runs} = diff[side];

  return [file, command && commandLine(command), host, date && dateText(date), cpu,
          runs > 1 && `${runs} runs`].filter(Boolean).join(' · ');
}

/**
 * @param {Diff} diff
 * @param {Origin} origin
 * @returns {Page}
 */
function diffPage(diff, origin) {
  const view = {column: 0, drawers: []};
  /** @param {(event: EventDiff) => Child[]} part */
  const ofEvent = part => [following(view, () => part(diff.events[view.column]))];
  /** @param {number} column */
  const choose = column => changeView(view, {column});
  const hasEvents = diff.events.length > 0;

  return {
    kind: 'diff', origin,
    lead: following(view, () => [
      cards(diff.events.map(event => diffCard(diff, event)), view.column, choose)]),
    controls: hasEvents ? ofEvent(
      () => [menu('Event', diff.events.map(diffEventTitle), view.column, choose)]) : [],
    sections: [
      listSection('Cautions', diff.cautions, 'warning'),
      hasEvents && section('Regions', ofEvent(event => changedRegionsPart(diff, event))),
      diff.events.some(event => event.places) && section('Places', ofEvent(changedPlacesPart)),
      listSection('Notes', diff.notes),
      section('Compared', [facts(SIDES.map(side => [side, sideText(diff, side)]))])],
  };
}
