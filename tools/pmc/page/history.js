// The page of `pmc history`: the steps, and each cost along the commits.

/** @typedef {Pair & {commit: Commit, index: number}} Move from the last commit that has a figure */

const SHORT_ID = 7;

/** @param {string} id */
function shortId(id) {
  return id.slice(0, SHORT_ID);
}

/**
 * @param {PmcHistory} history
 * @param {Series} series
 * @returns {Move[]}
 */
function movesOf(history, series) {
  /** @type {Figure | null} */
  let last = null;

  return history.commits.map((commit, index) => {
    const move = {commit, index, old: last, new: series.figures[index]};

    last = move.new || last;
    return move;
  });
}

/**
 * From its least to its greatest figure, as a share of the greatest.
 * @param {Series} series
 */
function movementOf({figures}) {
  const {least, most} = rangeOf(figures.flatMap(figure => figure ? [Number(figure.value)] : []));

  return most > 0 ? (most - least) / most : 0;
}

/**
 * @param {PmcHistory} history
 * @param {Series} series
 * @param {Commit} commit
 */
function risesAt({steps}, series, commit) {
  return steps.some(({to, gradual, rises}) => to === commit.id && !gradual && rises.some(
    rise => subjectTitle(rise) === subjectTitle(series)));
}

/**
 * @param {PmcHistory} history
 * @param {Series} series
 */
function historyPlot(history, series) {
  /** @type {Point[]} */
  const points = movesOf(history, series).flatMap(({commit, index, new: figure}) => figure ? [{
    x: index, y: Number(figure.value), noise: [Number(figure.least), Number(figure.most)],
    kind: `${figure.status}${risesAt(history, series, commit) ? ' rise' : ''}`,
    text: `${shortId(commit.id)} ${elided(commit.subject)}: ${figureText(figure)}`}] : []);
  const across = {
    title: 'commits, oldest first',
    at: (/** @type {number} */ index) => index / (history.commits.length - 1 || 1),
    ticks: history.commits.map((commit, value) => ({value, text: shortId(commit.id)}))};

  if (points.length === 0)
    return note('No commit has this figure.');
  return plot([{colour: 0, points}], across, linearAxis(
    subjectTitle(series), points.flatMap(point => point.noise || []), valueText));
}

/**
 * @param {PmcHistory} history
 * @param {Series} series
 */
function commitsTable(history, series) {
  return table({
    label: 'commits', rows: movesOf(history, series),
    text: ({commit}) => `${commit.id} ${commit.subject}`,
    columns: [
      {title: 'commit', kind: 'text', key: move => move.index,
       cell: ({commit}) => nameLabel(shortId(commit.id), commit.id)},
      {title: 'subject', kind: 'text wide', cell: ({commit}) => nameLabel(commit.subject)},
      {title: subjectEvent(series), key: move => move.new && Number(move.new.value),
       cell: ({commit, new: figure}) => commit.state === 'measured' ? figureCell(figure)
         : span('absent', commit.state.replace('-', ' '), commit.reason)},
      {title: 'change', kind: 'before-bars', key: changeOf,
       cell: move => move.old && move.new && moveCell(move)}],
  });
}

/** @param {PmcHistory} history */
function costsSection(history) {
  /** @param {Series} series */
  const rank = series => movementOf(series) +
                         Number(history.commits.some(commit => risesAt(history, series, commit)));
  const all = history.series.map(series => ({series, rank: rank(series)}))
    .sort((a, b) => b.rank - a.rank).map(({series}) => series);
  const box = html('div');
  /** @param {number} index */
  const draw = index => refill(box, [historyPlot(history, all[index]),
                                     commitsTable(history, all[index])]);
  const titles = all.map(
    series => `${subjectTitle(series)}${movementOf(series) > LEAST_CHANGE ? '' : ': steady'}`);

  draw(0);
  return section('Costs', [toolRow(menu('Cost', titles, 0, draw)), box]);
}

/**
 * @param {PmcHistory} history
 * @param {Step} step
 */
function stepItem({commits}, {from, to, gradual, rises, falls}) {
  const index = commits.findIndex(commit => commit.id === to);
  const doubt = commits[index - 1].id === from
    ? '' : `, or at a commit after ${shortId(from)} that was not measured`;
  const title = gradual ? `Little by little, from ${shortId(from)} to ${shortId(to)}`
                        : `At ${shortId(to)} ${commits[index].subject}${doubt}`;

  return html('div', {}, [
    html('h3', {}, [span(`pill ${rises.length ? 'bad' : 'good'}`, rises.length ? 'up' : 'down'),
                    ' ', title]),
    bullets([...rises, ...falls].map(findingItem))]);
}

/** @param {PmcHistory} history */
function historySummary({result, steps, commits}) {
  const rises = steps.filter(step => step.rises.length > 0).length;
  const measured = commits.filter(commit => commit.state === 'measured').length;
  const found = rises ? `${plural(rises, 'step')} up` : 'No step up';

  return `${result === 'error' ? 'Error' : result === 'unjudged' ? 'Cannot judge' : found}; ` +
         `${measured} of ${commits.length} commits measured`;
}

/**
 * @param {PmcHistory} history
 * @param {Origin} origin
 * @returns {Page}
 */
function historyPage(history, origin) {
  const skipped = history.commits.filter(commit => commit.state === 'skipped');

  return {
    kind: 'history', origin,
    lead: banner(historySummary(history), history.result),
    sections: [
      listSection('Obstacles', history.obstacles, 'warning'),
      history.steps.length > 0 &&
      section('Steps', history.steps.map(step => stepItem(history, step))),
      history.series.length > 0 && costsSection(history),
      listSection('Skipped', skipped.map(
        ({id, subject, reason}) => `${shortId(id)} ${subject}: ${reason}`))],
  };
}
