// The page of a report, a profile or benchmarks. Its parts are drawn anew when the view changes.

/**
 * @typedef {object} View
 * @property {PmcReport} report
 * @property {ReportExtras} extras
 * @property {Region[]} regions of the chosen thread or of all, but for benchmarks
 * @property {Region[]} benchmarks
 * @property {ReportEvent} event the chosen one
 * @property {number} column its position
 * @property {number} grouping of places: by line, function or object
 * @property {boolean} showsSelf
 * @property {boolean} showsFullNames
 * @property {boolean} showsInnermost
 * @property {boolean} isPerItem
 * @property {Map<string, string>} sourceLines the text that the page has, by FILE:NUMBER
 * @property {(line: string) => void} showLine
 * @property {(() => void)[]} drawers
 */

/**
 * @param {View} view
 * @param {number} column
 */
function chooseEvent(view, column) {
  changeView(view, {column, event: view.report.events[column]});
}

/**
 * @param {View} view
 * @param {'showsSelf' | 'showsFullNames' | 'showsInnermost' | 'isPerItem'} flag
 * @param {string} label
 */
function flagBox(view, flag, label) {
  return checkbox([label], view[flag], isChecked => changeView(view, {[flag]: isChecked}));
}

/**
 * The events that there is something to show for.
 * @param {View} view
 */
function choosableEvents(view) {
  const events = view.extras.profile ? sampledEvents(view)
                                     : view.report.events.filter(event => !event.reason);

  return events.length > 0 ? events : view.report.events;
}

/**
 * @param {View} view
 * @param {ReportEvent} event
 * @returns {[Child, string]} a figure for the whole, and what it is of
 */
function headline(view, event) {
  const {report, extras} = view;
  const process = report.regions.find(isProcess);
  const value = process && process.events[event.name];

  if (event.reason)
    return [span('absent', 'unavailable', event.reason), ''];
  if (extras.profile && sampledEvents(view).includes(event)) {
    const figure = countCell(event, extras.profile.totals[report.events.indexOf(event)]);

    return isFromSamples(view, event) ? [span('', `about ${figure.textContent}`), 'from samples']
                                      : [figure, 'all places'];
  }
  return value && view.benchmarks.length === 0
    ? [fieldCell(event, value, 'total'), 'whole process'] : [null, ''];
}

/** @param {View} view */
function eventCards(view) {
  const choosable = choosableEvents(view);
  const all = view.report.events.map(event => {
    const [figure, scope] = headline(view, event);

    return {name: event.name, figure, remark: [event.source, scope].filter(Boolean).join(' · '),
            hint: event.meaning, isDisabled: !choosable.includes(event)};
  });

  return [cards(all, view.column, column => chooseEvent(view, column))];
}

/** @param {View} view */
function eventMenu(view) {
  const events = choosableEvents(view);

  return [menu('Event', events.map(eventTitle), events.indexOf(view.event),
               chosen => chooseEvent(view, view.report.events.indexOf(events[chosen])))];
}

/** @param {View} view */
function threadMenu(view) {
  const threads = view.report.threads || [];
  const lists = [view.regions, ...threads.map(thread => thread.regions)];
  const names = ['All threads', ...threads.map(({name, thread}) => `Thread ${thread}: ${name}`)];

  return threads.length > 0 && !view.extras.profile &&
         menu('Thread', names, 0, chosen => changeView(view, {regions: lists[chosen]}));
}

/** @param {Sampling} sampling */
function samplingText({mechanism, samples, precision}) {
  if (samples === undefined)
    return 'every event, from the simulator';
  const text = `estimated from ${plural(samples, 'sample')} by ${mechanism}`;

  if (precision)
    return `${text} at precision ${precision}`;
  return mechanism === 'interrupt' ? `${text}, so a sample may fall a few lines late` : text;
}

/** @param {View} view */
function methodSection(view) {
  const {events, machine, conditions, sampling} = view.report;
  const process = view.report.regions.find(isProcess);
  /** @param {ReportEvent} event */
  const describe = event => [
    event.meaning, event.reason && `unavailable: ${event.reason}`,
    event.overhead_subtracted && "pmc's own share is subtracted",
    sampling && sampledEvents(view).includes(event) && samplingText(sampling.events[event.name]),
    sampling && process && !event.reason && process.events[event.name].reason,
  ].filter(Boolean).join('; ') || event.source;
  const settings = Object.entries({...machine, ...conditions}).map(
    ([key, value]) => /** @type {[string, Child]} */ ([key.replace(/_/g, ' '), value]));

  return section('Method', [facts(events.map(event => [eventTitle(event), describe(event)])),
                            facts(settings)]);
}

/** @param {ProfileView} view */
function profileSections(view) {
  return [section('Flame graph', [following(view, stackFlamesPart)]),
          view.profile.data.length > 0 && section('Data', [following(view, dataPart)]),
          section('Hottest code', [following(view, placesPart)]),
          section('Source', [following(view, sourcePart)])];
}

/** @param {View} view */
function benchmarkSections(view) {
  return [familiesOf(view.benchmarks).length > 0 &&
          section('Against size', [following(view, sizesPart)]),
          section('Benchmarks', [following(view, benchmarksPart)])];
}

/** @param {View} view */
function regionSections(view) {
  const {regions, report, extras} = view;
  const hasRegions = regions.some(region => !isProcess(region));
  const hasCalls = regions.some(region => report.events.some(
    event => hasDistribution(region, event)));

  if (!hasRegions && (extras.profile || view.benchmarks.length > 0))
    return [];
  return [
    hasRegions && !extras.profile && section('Flame graph', [following(view, regionFlamesPart)]),
    section('Regions', [following(view, regionsPart)]),
    hasCalls && section('Distributions', [following(view, distributionsPart)])];
}

/**
 * @param {PmcReport} report
 * @param {ReportExtras} extras
 */
function firstView(report, extras) {
  const benchmarks = report.regions.filter(region => region.operations);
  const sources = extras.profile ? extras.profile.sources : [];
  /** @type {View} */
  const view = {
    report, extras, benchmarks, regions: report.regions.filter(region => !region.operations),
    event: report.events[0], column: 0, grouping: 0, showsSelf: false,
    showsFullNames: extras.full_names, showsInnermost: extras.innermost,
    isPerItem: benchmarks.length > 0 && benchmarks.every(region => region.items),
    sourceLines: new Map(sources.flatMap(
      ({path, lines}) => lines.map(([number, text]) => [`${path}:${number}`, text]))),
    showLine: () => {}, drawers: [],
  };
  const column = extras.event === undefined ? report.events.indexOf(choosableEvents(view)[0])
                                            : extras.event;

  chooseEvent(view, column);
  return view;
}

/**
 * @param {PmcReport} report
 * @param {ReportExtras} extras
 * @returns {Page}
 */
function reportPage(report, extras) {
  const view = firstView(report, extras);
  const {profile} = extras;
  const hasBenchmarks = view.benchmarks.length > 0;
  const problems = report.problems.map(({kind, count, message}) => html('span', {}, [
    span('pill', kind), ` ${message}${count === 1 ? '' : ` (${grouped(count)} times)`}`]));
  const page = {
    kind: profile ? 'profile' : hasBenchmarks ? 'benchmarks' : 'report',
    origin: {...report, host: report.machine.host},
    remarks: [report.machine.cpu,
              report.runs > 1 && `${profile ? 'mean' : 'median'} of ${report.runs} runs`,
              report.sum && `sum of ${plural(report.sum.reports, 'report')}`,
              report.rank !== undefined && `rank ${report.rank}`,
              extras.globs && `only regions that match ${extras.globs}`],
    sections: [listSection('Problems', problems, 'warning')],
  };

  return report.events.length === 0 ? page : {
    ...page,
    lead: following(view, eventCards),
    controls: [view.benchmarks.some(region => region.items) &&
               flagBox(view, 'isPerItem', 'Per item'),
               threadMenu(view), following(view, eventMenu)],
    sections: [...page.sections, ...hasBenchmarks ? benchmarkSections(view) : [],
               ...profile ? profileSections(Object.assign(view, {profile})) : [],
               ...regionSections(view), methodSection(view)],
  };
}
