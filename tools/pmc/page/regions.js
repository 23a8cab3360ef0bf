// A report's regions: their tree and their flame graph.

/**
 * @typedef {object} Branch
 * @property {string} name
 * @property {string} path
 * @property {Region | null} region null if it is only a step in the paths below
 * @property {Branch | null} parent
 * @property {Map<string, Branch>} children
 */

const PROCESS = '(process)';
const OUTSIDE = '(outside regions)';
const SHORTEST_CALL_NS = 100;

/**
 * @param {Region[]} regions
 * @returns {Branch} a root with no name
 */
function treeOf(regions) {
  /** @type {Branch} */
  const root = {name: '', path: '', region: null, parent: null, children: new Map()};

  for (const region of regions) {
    let branch = root;

    for (const name of region.path) {
      const path = branch === root ? name : `${branch.path}/${name}`;
      const child = branch.children.get(name) ||
                    {name, path, region: null, parent: branch, children: new Map()};

      branch.children.set(name, child);
      branch = child;
    }
    branch.region = region;
  }
  return root;
}

/** @param {Branch} branch */
function branchesOf(branch) {
  return Array.from(branch.children.values());
}

/** @param {Region | null} region */
function isProcess(region) {
  return region !== null && region.path.length === 1 && region.path[0] === PROCESS;
}

/**
 * @param {Branch} branch
 * @param {ReportEvent} event
 */
function totalOf(branch, event) {
  return branch.region && fieldOf(branch.region.events[event.name], 'total');
}

/**
 * For a region at the top, its parent is the whole process.
 * @param {Branch} branch
 * @param {ReportEvent} event
 */
function shareOfParent(branch, event) {
  const above = branch.parent;
  const parent = above && (above.parent ? above : above.children.get(PROCESS));
  const part = totalOf(branch, event);
  const whole = parent && parent !== branch && totalOf(parent, event);

  if (!parent || !parent.region || !branch.region || part === null || !whole)
    return null;
  return {share: Number(part) / Number(whole),
          isEstimate: [branch.region, parent.region].some(
            region => region.events[event.name].status === 'scaled')};
}

/**
 * @param {Branch} branch
 * @param {ReportEvent} event
 */
function shareOfParentCell(branch, event) {
  const found = shareOfParent(branch, event);

  return found && html('span', {}, [found.isEstimate && span('estimate', 'about '),
                                    shareCell(found.share)]);
}

/**
 * @param {Region} region
 * @param {Metric} metric
 */
function metricCell(region, metric) {
  const value = region.metrics && region.metrics[metric.name];
  const reason = region.metric_reasons && region.metric_reasons[metric.name];

  if (typeof value !== 'number')
    return span('absent', '-', reason);
  const text = metric.is_share ? percent(value) : value.toFixed(2);

  return reason ? span('estimate', `about ${text}`, reason) : text;
}

/**
 * Whether pmc's overhead or the clock's step is too much of its cost, by the rule of the table.
 * @param {View} view
 * @param {Region} region
 */
function isTooShort({report}, region) {
  return report.events.some(event => {
    const {total, overhead} = region.events[event.name];
    const isTime = event.unit === 'ns';

    if (total === null || !(isTime || /^(cpu-cycles|cycles|instructions)(:|$)/i.test(event.name)))
      return false;
    return (isTime && Number(total) < SHORTEST_CALL_NS * Number(region.calls)) ||
           Number(overhead) > Number(total) / (event.overhead_subtracted ? 1 : 4);
  });
}

/**
 * @param {View} view
 * @param {Branch} branch
 */
function regionLabel(view, {name, path, region}) {
  return html('span', {class: 'pair'}, [
    nameLabel(name, path),
    region && isTooShort(view, region) &&
    span('pill warning', 'too short', "to judge, beside pmc's own overhead or the clock's step"),
    region && region.other_threads && span('pill', `other threads ${region.other_threads}`)]);
}

/**
 * @param {ReportEvent} event
 * @param {string} title
 */
function eventHeading(event, title = event.name) {
  return {title, tag: event.source === 'simulated' ? 'simulated' : undefined, hint: event.meaning};
}

/**
 * @param {ReportEvent} event
 * @param {Field} field
 * @returns {Column<Branch>}
 */
function eventColumn(event, field) {
  return {...eventHeading(event),
          cell: ({region}) => region && fieldCell(event, region.events[event.name], field),
          key: ({region}) => region && fieldOf(region.events[event.name], field)};
}

/**
 * @param {View} view
 * @param {Metric} metric
 * @returns {Column<Branch>}
 */
function metricColumn(view, metric) {
  return {...eventHeading(view.report.events[metric.event], metric.heading), hint: metric.name,
          cell: ({region}) => region && metricCell(region, metric),
          key: ({region}) => region && region.metrics ? region.metrics[metric.name] : null};
}

/**
 * @param {string} title
 * @param {ReportEvent} event
 * @param {{least: Count, most: Count}} range
 */
function rangeText(title, event, {least, most}) {
  return `${event.name} over ${title}: ${countText(event, least)} to ${countText(event, most)}`;
}

/**
 * @param {ReportEvent} event
 * @param {Value} value
 */
function remarksOn(event, {reason, spread, by_thread: threads, by_rank: ranks}) {
  return [reason && `${event.name}: ${reason}`,
          spread && rangeText(plural(spread.runs, 'run'), event, spread),
          threads && rangeText(plural(threads.count, 'thread'), event, threads),
          ranks &&
          `${rangeText(plural(ranks.count, 'report'), event, ranks)}, in ${ranks.slowest}`];
}

/**
 * @param {View} view
 * @param {Region} region
 */
function regionDetails(view, region) {
  /** @type {Field[]} */
  const fields = ['total', 'self', 'min', 'p50', 'p90', 'p99', 'p999', 'max', 'overhead'];
  const {events} = view.report;
  const remarks = events.flatMap(event => remarksOn(event, region.events[event.name]));

  return [
    html('p', {class: 'whole'}, [region.path.join('/')]),
    plainTable(['event', ...fields.map(field => field.replace('999', '99.9'))], events.map(
      event => [eventTitle(event),
                ...fields.map(field => fieldCell(event, region.events[event.name], field))])),
    bullets(remarks.filter(Boolean))];
}

/** @param {View} view */
function regionsPart(view) {
  const {event} = view;
  const field = view.showsSelf ? 'self' : 'total';
  const counted = view.report.events.filter(each => !each.reason);

  return [table({
    label: 'regions',
    tools: [flagBox(view, 'showsSelf', 'Without the regions inside')],
    rows: branchesOf(treeOf(view.regions)),
    children: branchesOf,
    text: branch => branch.path,
    details: ({region, path}) => region ? regionDetails(view, region)
                                        : [note(`${path} has no figures of its own.`)],
    sortBy: counted.includes(event) ? 2 + counted.indexOf(event) : undefined,
    columns: [
      {title: 'region', kind: 'text wide', cell: branch => regionLabel(view, branch),
       key: branch => branch.name},
      {title: 'calls', cell: ({region}) => region && grouped(region.calls),
       key: ({region}) => region && BigInt(region.calls)},
      ...counted.map(each => eventColumn(each, field)),
      {title: 'of parent', tag: elided(event.name),
       cell: branch => shareOfParentCell(branch, event),
       key: branch => (shareOfParent(branch, event) || {share: null}).share},
      ...view.extras.metrics.map(metric => metricColumn(view, metric))],
  })];
}

/**
 * One with no figure of its own stands for those below it.
 * @param {Frame} frame
 * @param {Branch} branch
 * @param {ReportEvent} event
 * @returns {Frame}
 */
function fillRegionFrame(frame, branch, event) {
  const children = branchesOf(branch).filter(child => !isProcess(child.region)).map(
    child => fillRegionFrame(childFrame(frame, child.name, 'region'), child, event));
  const own = branch.parent ? branch : branch.children.get(PROCESS);
  const total = own ? totalOf(own, event) : null;

  if (own && own.region && total !== null) {
    frame.count = total;
    frame.isEstimate = own.region.events[event.name].status === 'scaled';
  } else {
    frame.count = sum(children.map(child => child.count));
    frame.isEstimate = children.some(child => child.isEstimate);
    frame.whole += ' (the sum of what is below it)';
  }
  return frame;
}

/** @param {View} view */
function regionFlamesPart({event, regions}) {
  const root = fillRegionFrame(newFrame(eventTitle(event), 'rest'), treeOf(regions), event);
  const lacking = regions.filter(region => region.events[event.name].total === null).length;

  return [flameGraph(root, event),
          lacking > 0 && note(`${event.name} was not counted in ${plural(lacking, 'region')}.`)];
}
