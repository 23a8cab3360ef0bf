// A profile's places: the flame graph of its stacks, and its hottest lines and data.

/** @typedef {View & {profile: Digest}} ProfileView */

/**
 * Entries that are alike, with their counts added up.
 * @typedef {{entries: LineEntry[], first: LineEntry, counts: bigint[]}} Group
 */

/**
 * @param {LineEntry[]} entries
 * @param {(entry: LineEntry) => string | number | undefined} keyOf undefined leaves one out
 */
function groupsOf(entries, keyOf) {
  /** @type {Map<string | number, Group>} */
  const groups = new Map();

  for (const entry of entries) {
    const key = keyOf(entry);

    if (key === undefined)
      continue;
    const group = groups.get(key) ||
                  {entries: [], first: entry, counts: entry.counts.map(() => 0n)};

    group.entries.push(entry);
    entry.counts.forEach((count, index) => group.counts[index] += BigInt(count));
    groups.set(key, group);
  }
  return Array.from(groups.values());
}

/**
 * Those that have any of the chosen event, the greatest first.
 * @param {View} view
 * @param {Group[]} groups
 */
function hottest({column}, groups) {
  return groups.filter(group => group.counts[column] > 0n)
    .sort((a, b) => Number(b.counts[column] - a.counts[column]));
}

/**
 * Its function and line: the nearest of the program's own, unless the innermost are asked for.
 * @param {View} view
 * @param {LineEntry} entry
 */
function spotOf(view, entry) {
  if (view.showsInnermost || entry.own_function === undefined)
    return {function: entry.function, line: entry.line};
  return {function: entry.own_function, line: entry.own_line};
}

/**
 * @param {ProfileView} view
 * @param {number} index
 */
function functionName({profile, showsFullNames}, index) {
  return (showsFullNames ? profile.functions : profile.short_names)[index];
}

/**
 * @param {ProfileView} view
 * @param {number} index
 */
function functionLabel(view, index) {
  const whole = view.profile.functions[index];

  return view.showsFullNames ? span('whole', whole) : nameLabel(functionName(view, index), whole);
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * It leads to the annotated source, if the page has that line.
 * @param {ProfileView} view
 * @param {number | undefined} index
 */
function lineLabel(view, index) {
  const line = index === undefined ? '' : view.profile.texts[index];

  if (!view.sourceLines.has(line))
    return line && nameLabel(baseName(line), line);
  const link = html('a', {href: '#source', class: 'name', title: line}, [elided(baseName(line))]);

  link.addEventListener('click', event => {
    event.preventDefault();
    view.showLine(line);
  });
  return link;
}

/**
 * The text of that line, if the page has it.
 * @param {ProfileView} view
 * @param {number | undefined} index
 */
function codeLabel({profile, sourceLines}, index) {
  const text = index === undefined ? undefined : sourceLines.get(profile.texts[index]);

  return text && span('name quote', text.trim());
}

/**
 * @param {ProfileView} view
 * @param {number} index
 */
function regionName({report}, index) {
  const region = report.regions[index];

  return isProcess(region) && report.regions.length > 1 ? OUTSIDE : region.path.join('/');
}

/** @param {View} view */
function sampledEvents({report}) {
  const names = Object.keys(report.sampling ? report.sampling.events : {});

  return report.events.filter(event => names.includes(event.name));
}

/**
 * @param {View} view
 * @param {ReportEvent} event one of those
 */
function isFromSamples({report: {sampling}}, event) {
  return sampling !== undefined && sampling.events[event.name].samples !== undefined;
}

/**
 * How its places got their counts.
 * @param {View} view
 * @param {ReportEvent} event
 */
function profiledTitle(view, event) {
  return isFromSamples(view, event) ? `${event.name} (sampled)` : eventTitle(event);
}

/**
 * @param {ProfileView} view
 * @param {bigint[]} counts
 */
function shareIn({profile, column}, counts) {
  return Number(counts[column]) / Number(profile.totals[column]);
}

/**
 * @param {ProfileView} view
 * @param {ReportEvent[]} events
 * @returns {Column<Group>[]}
 */
function countColumns(view, events) {
  return [
    {title: 'share', tag: elided(view.event.name), key: group => group.counts[view.column],
     cell: group => shareCell(shareIn(view, group.counts))},
    ...events.map(event => {
      const column = view.report.events.indexOf(event);

      return /** @type {Column<Group>} */ ({
        ...eventHeading(event), ...isFromSamples(view, event) && {tag: 'sampled'},
        cell: group => countCell(event, group.counts[column]),
        key: group => group.counts[column]});
    })];
}

/**
 * @param {ProfileView} view
 * @param {Bounded<Entry>} list
 * @param {string} noun
 */
function leftOutNote(view, {left_out: count, rest}, noun) {
  const total = sum(rest.map(entry => BigInt(entry.counts[view.column])));
  const share = percent(Number(total) / (Number(view.profile.totals[view.column]) || 1));

  return count > 0 && html('p', {class: 'note left-out'}, [
    `To keep this page small, it leaves out the ${plural(count, noun)} with the least counts: ` +
    `${countText(view.event, total)} (${share}) of ${view.event.name}. The figures here lack ` +
    'that much in all. pmc report shows everything from a profile that was saved as JSON.']);
}

/**
 * @param {ProfileView} view
 * @param {Frame} root
 * @param {Entry} entry
 * @param {(frame: Frame) => Frame} extend gives the leaf
 */
function addStack(view, root, entry, extend) {
  const region = view.report.regions[entry.region];
  const count = BigInt(entry.counts[view.column]);
  const outside = view.report.regions.length > 1 ? [OUTSIDE] : [];

  if (count === 0n)
    return;
  const base = (isProcess(region) ? outside : region.path).reduce(
    (frame, name) => childFrame(frame, name, 'region'), root);

  for (let frame = /** @type {Frame | null} */ (extend(base)); frame; frame = frame.parent)
    frame.count += count;
}

/** @param {ProfileView} view */
function stackFlamesPart(view) {
  const {stacks, functions} = view.profile;
  const root = newFrame(profiledTitle(view, view.event), 'rest');

  for (const entry of stacks.kept) {
    addStack(view, root, entry, base => entry.frames.reduce(
      (frame, index) => childFrame(frame, functionName(view, index), 'function', functions[index]),
      base));
  }
  for (const entry of stacks.rest)
    addStack(view, root, entry, base => childFrame(base, '(left out)', 'rest'));
  return [flameGraph(root, view.event), leftOutNote(view, stacks, 'stack')];
}

/**
 * How a group's count is made up.
 * @param {ProfileView} view
 * @param {Group} group
 * @param {string} title
 * @param {(entry: LineEntry) => string | number | undefined} keyOf
 * @param {(entry: LineEntry) => Child[]} labelOf
 */
function breakdown(view, group, title, keyOf, labelOf) {
  const parts = hottest(view, groupsOf(group.entries, keyOf));
  const rows = parts.slice(0, 10).map(({first, counts}) => [
    html('span', {class: 'pair'}, labelOf(first)), countCell(view.event, counts[view.column]),
    shareCell(Number(counts[view.column]) / Number(group.counts[view.column]))]);

  if (parts.length > rows.length)
    rows.push([span('absent', `${grouped(parts.length - rows.length)} more`)]);
  return parts.length > 0 && plainTable([title, view.event.name, 'of these'], rows);
}

/**
 * @param {ProfileView} view
 * @param {LineEntry} entry
 */
function spotKey(view, entry) {
  const spot = spotOf(view, entry);

  return `${spot.function} ${spot.line}`;
}

/**
 * @param {ProfileView} view
 * @param {{function: number, line?: number}} spot
 */
function spotLabel(view, spot) {
  return [lineLabel(view, spot.line), functionLabel(view, spot.function),
          codeLabel(view, spot.line)];
}

/**
 * @param {ProfileView} view
 * @param {Group} group
 */
function placeDetails(view, group) {
  const {data, functions} = view.profile;

  return [
    view.grouping < 2 &&
    html('p', {class: 'whole'}, [functions[spotOf(view, group.first).function]]),
    breakdown(view, group, 'region', entry => entry.region,
              entry => [nameLabel(regionName(view, entry.region))]),
    breakdown(view, group, 'innermost line', entry => `${entry.function} ${entry.line}`,
              entry => spotLabel(view, entry)),
    breakdown(view, group, 'data', entry => entry.datum,
              entry => datumLabel(view, data[entry.datum || 0]))];
}

/** @param {ProfileView} view */
function placesPart(view) {
  const {texts, functions, lines} = view.profile;
  /** @param {number | undefined} index */
  const textAt = index => index === undefined ? '' : texts[index];
  /** @param {Group} group */
  const spot = group => spotOf(view, group.first);
  /** @type {((entry: LineEntry) => string | number)[]} */
  const keys = [entry => spotKey(view, entry), entry => spotOf(view, entry).function,
                entry => textAt(entry.object)];
  /** @type {Column<Group>} */
  const byFunction = {title: 'function', kind: 'text wide',
                      cell: group => functionLabel(view, spot(group).function),
                      key: group => functionName(view, spot(group).function)};
  /** @type {Column<Group>[][]} */
  const names = [
    [{title: 'line', kind: 'text', cell: group => lineLabel(view, spot(group).line),
      key: group => baseName(textAt(spot(group).line))},
     {...byFunction, kind: 'text'},
     {title: 'source', kind: 'text wide', cell: group => codeLabel(view, spot(group).line)}],
    [byFunction],
    [{title: 'object', kind: 'text wide', key: group => textAt(group.first.object),
      cell: group => nameLabel(textAt(group.first.object) || '(unknown)')}]];
  const grouping = menu('Grouping', ['By line', 'By function', 'By object'], view.grouping,
                        chosen => changeView(view, {grouping: chosen}));

  return [table({
    label: 'places', firstRows: 15, sortBy: 0,
    rows: hottest(view, groupsOf(lines.kept, keys[view.grouping])),
    text: group => view.grouping === 2 ? textAt(group.first.object)
      : `${functions[spot(group).function]} ${view.grouping ? '' : textAt(spot(group).line)}`,
    details: group => placeDetails(view, group),
    tools: [grouping, flagBox(view, 'showsInnermost', 'Innermost lines'),
            flagBox(view, 'showsFullNames', 'Whole names')],
    columns: [...countColumns(view, sampledEvents(view)), ...names[view.grouping]],
  }), leftOutNote(view, lines, 'place')];
}
