// The page of a verdict, from `pmc gate` or `pmc compare`.

const LEAST_CHANGE = 0.001; // that gets a colour
const MOST_EXPLAINED = 20;

/** @type {Record<Outcome, string>} */
const TONES = {shown: '', pass: 'good', unjudged: 'warning', regression: 'bad', error: 'bad'};

/** @param {Subject} subject */
function subjectEvent({event, simulated, per_operation: perOperation, per_call: perCall}) {
  const unit = perOperation ? '/op' : perCall ? '/call' : '';

  return `${event}${unit}${simulated ? ' (simulated)' : ''}`;
}

/** @param {Subject} subject */
function subjectTitle(subject) {
  return `${elided(subject.path.join('/'))}, ${subjectEvent(subject)}`;
}

/** @param {Count} value */
function valueText(value) {
  if (typeof value === 'string' || Number.isInteger(value))
    return grouped(BigInt(value));
  const [whole, fraction] = value.toFixed(2).split('.');

  return `${grouped(whole)}.${fraction}`;
}

/** @param {Figure | null} figure */
function figureText(figure) {
  return figure ? `${figure.status === 'exact' ? '' : 'about '}${valueText(figure.value)}` : '-';
}

/** @param {Figure | null} figure */
function figureCell(figure) {
  if (!figure)
    return span('absent', '-', 'there is no figure');
  return span(figure.status === 'exact' ? '' : 'estimate', figureText(figure),
              `from ${valueText(figure.least)} to ${valueText(figure.most)}`);
}

/** @typedef {{old: Figure | null, new: Figure | null}} Pair */

/**
 * As a share of the old figure; infinite if that is 0.
 * @param {Pair} pair
 */
function changeOf({old, new: now}) {
  if (!old || !now)
    return null;
  return now.value === old.value ? 0 : (Number(now.value) - Number(old.value)) / Number(old.value);
}

/** @param {Pair} pair */
function moveText(pair) {
  const change = changeOf(pair);
  const isEstimate = [pair.old, pair.new].some(figure => figure && figure.status !== 'exact');

  if (change === null || change === Infinity)
    return change === null ? '-' : 'from 0';
  return `${isEstimate ? 'about ' : ''}${changeText(change)}`;
}

/**
 * The wider of the two sides' noise, as a share of the new figure.
 * @param {Pair} pair
 */
function noiseOf({old, new: now}) {
  const noise = Math.max(...[old, now].map(
    figure => figure ? Number(figure.high) - Number(figure.low) : 0));

  return now && noise && noise / Math.max(Number(now.value), noise);
}

/**
 * A bar to the left for a fall, and to the right for a rise. It is full at a doubling or a halving.
 * @param {string} text
 * @param {number | null} change
 * @param {boolean} isNoise
 */
function changeCell(text, change, isNoise) {
  const length = change ? Math.sqrt(Math.abs(Math.log2(1 + change))) : 0;
  const tone = isNoise || !change || Math.abs(change) < LEAST_CHANGE ? 'faint'
                                                                     : change > 0 ? 'bad' : 'good';

  return html('span', {class: `change ${tone}`},
              [text, bar(Number(change) < 0 ? length : 0), bar(Number(change) > 0 ? length : 0)]);
}

/** @param {Pair} pair */
function moveCell(pair) {
  const change = changeOf(pair);

  return changeCell(moveText(pair), change, Math.abs(Number(change)) <= Number(noiseOf(pair)));
}

/** @param {Finding} finding */
function findingItem(finding) {
  const figures = finding.old && finding.new && finding.old.value !== finding.new.value
    ? `${figureText(finding.old)} → ${figureText(finding.new)} (${moveText(finding)})`
    : figureText(finding.new);
  const limit = finding.result === 'regression' ? `, over the limit ${finding.rule}` : '';

  return html('div', {class: 'finding'}, [
    html('b', {}, [subjectTitle(finding)]), `: ${finding.reason || figures + limit}`,
    finding.functions.length > 0 && bullets(finding.functions.map(culprit => culprit.text))]);
}

/** @param {Finding[]} findings */
function findingsTable(findings) {
  return table({
    label: 'figures', rows: findings,
    text: finding => `${finding.path.join('/')} ${finding.event} ${finding.result}`,
    details: finding => [html('p', {class: 'whole'}, [finding.path.join('/')]),
                         findingItem(finding)],
    columns: [
      {title: 'region', kind: 'text wide', cell: finding => nameLabel(finding.path.join('/')),
       key: finding => finding.path.join('/')},
      {title: 'event', kind: 'text', cell: finding => nameLabel(subjectEvent(finding)),
       key: subjectEvent},
      ...SIDES.map(side => /** @type {Column<Finding>} */ ({
        title: side, cell: finding => figureCell(finding[side]),
        key: ({[side]: figure}) => figure && Number(figure.value)})),
      {title: 'change', kind: 'before-bars', cell: moveCell, key: changeOf},
      {title: 'noise', key: noiseOf,
       cell: finding => finding.new ? changeText(Number(noiseOf(finding))).replace('+', '') : '-'},
      {title: 'rule', kind: 'text', cell: ({rule}) => rule && nameLabel(rule),
       key: finding => finding.rule},
      {title: 'result', kind: 'text', key: finding => finding.rule && finding.result,
       cell: ({rule, result}) => rule && span(`pill ${TONES[result]}`, result)}],
  });
}

/** @param {Verdict} verdict */
function verdictSummary({result, findings}) {
  /** @param {Outcome} outcome */
  const count = outcome => findings.filter(finding => finding.result === outcome).length;
  const checks = `${count(result)} of ${findings.length - count('shown')} checks`;

  if (result === 'pass')
    return `Passed: ${checks} within limits`;
  if (result === 'regression')
    return `Failed: ${checks} over the limit`;
  if (result === 'error')
    return 'Error: a rule matches nothing';
  return count('unjudged') ? `Cannot judge ${checks}` : 'Cannot judge';
}

/**
 * @param {string} text
 * @param {Outcome} result
 */
function banner(text, result) {
  return html('p', {class: `banner ${TONES[result]}`}, [text]);
}

/**
 * @param {Verdict} verdict
 * @param {Origin & {one_run?: boolean}} origin a run that is saved is judged against itself
 * @returns {Page}
 */
function verdictPage(verdict, origin) {
  if (origin.one_run)
    verdict.findings.forEach(finding => finding.old = null);
  const failures = verdict.findings.filter(({result}) => result !== 'pass' && result !== 'shown');
  const explained = failures.slice(0, MOST_EXPLAINED);

  return {
    kind: 'verdict', origin,
    lead: banner(verdictSummary(verdict), verdict.result),
    sections: [
      listSection('Why it did not pass', [
        ...verdict.obstacles, ...explained.map(findingItem),
        ...failures.length > explained.length
          ? [`${grouped(failures.length - explained.length)} more are in the table.`] : []]),
      listSection('Cautions', verdict.cautions, 'warning'),
      verdict.findings.length > 0 && section('Figures', [findingsTable(verdict.findings)]),
      listSection('Notes', verdict.notes.slice(verdict.cautions.length))],
  };
}
