// The data that a profile's misses were laid on.

/**
 * @param {ProfileView} view
 * @param {Datum} datum
 */
function datumLabel(view, datum) {
  const site = datum.frames[datum.frames.length - 1];
  const sharesItsLine = view.profile.data.some(
    ({frames, column}) => column !== datum.column && frames[frames.length - 1].line === site.line);

  return [span('pill', datum.kind), lineLabel(view, site.line),
          sharesItsLine && datum.column > 0 && span('absent', `column ${datum.column}`),
          functionLabel(view, site.function), codeLabel(view, site.line)];
}

/**
 * Of the bytes that its misses brought into the cache.
 * @param {Group} group
 */
function usedShare({entries}) {
  const fetched = sum(entries.map(entry => BigInt(entry.fetched || 0)));

  return fetched ? Number(sum(entries.map(entry => BigInt(entry.used || 0)))) / Number(fetched)
                 : null;
}

/**
 * @param {ProfileView} view
 * @param {Group} group
 * @param {Datum} datum
 */
function datumDetails(view, group, datum) {
  const callers = datum.frames.slice(0, -1).reverse().map(
    frame => [html('span', {class: 'pair'}, spotLabel(view, frame))]);

  return [breakdown(view, group, 'touched at', entry => spotKey(view, entry),
                    entry => spotLabel(view, spotOf(view, entry))),
          callers.length > 0 && plainTable(['allocated under'], callers)];
}

/** @param {ProfileView} view */
function dataPart(view) {
  const {data, lines, functions, texts} = view.profile;
  /** @param {Group} group */
  const datumOf = group => data[group.first.datum || 0];
  const methods = Object.entries(view.report.sampling ? view.report.sampling.events : {});
  const fetcher = methods.filter(([, method]) => method.fetches).map(([name]) => name).join();
  const events = view.report.events.filter(
    (_, column) => lines.kept.some(entry => entry.datum !== undefined && entry.counts[column]));

  if (!events.includes(view.event))
    return [note(`No count of ${view.event.name} is laid on data.`)];
  return [table({
    label: 'data', firstRows: 10, sortBy: 0,
    rows: hottest(view, groupsOf(lines.kept, entry => entry.datum)),
    text: group => datumOf(group).frames.map(
      frame => `${functions[frame.function]} ${frame.line === undefined ? '' : texts[frame.line]}`,
    ).join(' '),
    details: group => datumDetails(view, group, datumOf(group)),
    columns: [
      ...countColumns(view, events),
      {title: 'used', tag: 'of fetched', key: usedShare,
       hint: `the share of the bytes that ${fetcher} fetched that were then used`,
       cell: group => usedShare(group) === null ? '' : percent(Number(usedShare(group)))},
      {title: 'size', tag: 'all blocks', key: group => BigInt(datumOf(group).bytes),
       cell: group => datumOf(group).bytes ? sizeText(datumOf(group).bytes) : ''},
      {title: 'blocks', key: group => BigInt(datumOf(group).blocks),
       cell: group => datumOf(group).blocks ? grouped(datumOf(group).blocks) : ''},
      {title: 'data', kind: 'text wide',
       cell: group => html('span', {class: 'pair'}, datumLabel(view, datumOf(group)))}],
  }), leftOutNote(view, lines, 'place')];
}
