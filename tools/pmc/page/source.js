// Annotated source: each file's hot lines, with their counts beside them.

/**
 * @typedef {object} HotFile
 * @property {Excerpt} excerpt
 * @property {Map<number, bigint[]>} counts by line
 * @property {bigint} total of the chosen event
 */

const FIRST_FILES = 6;
const FILES_OPEN_AT_FIRST = 2;
const MOST_LINES_OPEN_AT_FIRST = 400;

/** @param {string} line FILE:NUMBER */
function splitLine(line) {
  const colon = line.lastIndexOf(':');

  return {path: line.slice(0, Math.max(colon, 0)), number: parseInt(line.slice(colon + 1), 10)};
}

/**
 * @param {ProfileView} view
 * @returns {HotFile[]} the hottest first
 */
function hotFiles(view) {
  const {sources, lines, texts} = view.profile;
  /** @type {Map<string, HotFile>} */
  const files = new Map(sources.map(
    excerpt => [excerpt.path, {excerpt, counts: new Map(), total: 0n}]));

  for (const group of groupsOf(lines.kept, entry => spotOf(view, entry).line)) {
    const {path, number} = splitLine(texts[Number(spotOf(view, group.first).line)]);
    const file = files.get(path);

    if (file) {
      file.counts.set(number, group.counts);
      file.total += group.counts[view.column];
    }
  }
  return Array.from(files.values()).sort((a, b) => Number(b.total - a.total));
}

/**
 * @param {ProfileView} view
 * @param {HotFile} file
 * @param {number} number
 * @param {string | undefined} text
 */
function sourceLine(view, file, number, text) {
  const counts = file.counts.get(number);
  const share = counts && counts[view.column] ? shareIn(view, counts) : 0;
  const cells = sampledEvents(view).map(event => {
    const count = counts && counts[view.report.events.indexOf(event)];

    return html('td', {}, [count ? countCell(event, count) : '']);
  });
  const line = html('tr', {tabindex: -1, 'data-line': number}, [
    html('td', {}, [share > 0 && percent(share)]), ...cells,
    html('td', {class: 'number'}, [String(number)]),
    html('td', {class: 'text code'}, [text === undefined ? span('absent', 'no text') : text])]);

  line.style.setProperty('--heat', String(Math.sqrt(share)));
  return line;
}

/**
 * @param {ProfileView} view
 * @param {HotFile} file
 */
function listing(view, file) {
  const texts = new Map(file.excerpt.lines);
  const numbers = Array.from(new Set([...texts.keys(), ...file.counts.keys()]));
  const headings = ['share', ...sampledEvents(view).map(event => profiledTitle(view, event)),
                    'line', ''];
  const lines = numbers.sort((a, b) => a - b).map((number, index) => {
    const line = sourceLine(view, file, number, texts.get(number));

    line.classList.toggle('after-gap', index > 0 && numbers[index - 1] < number - 1);
    return line;
  });

  return html('div', {class: 'scroll listing', tabindex: 0}, [html('table', {}, [
    html('thead', {}, [html('tr', {}, headings.map(text => html('th', {scope: 'col'}, [text])))]),
    html('tbody', {}, lines)])]);
}

/** @param {HotFile} file */
function remarkOnFile({excerpt, counts}) {
  const shown = new Set(excerpt.lines.map(([number]) => number));

  if (excerpt.doubt)
    return `This file ${excerpt.doubt}.${shown.size > 0 ? '' : ' Its text is left out.'}`;
  return Array.from(counts.keys()).some(number => number > 0 && !shown.has(number)) &&
         'To keep this page small, the text of the lines with the least counts is left out.';
}

/**
 * Its lines are made when it is first opened.
 * @param {ProfileView} view
 * @param {HotFile} file
 */
function fileBox(view, file) {
  const remark = remarkOnFile(file);
  const share = Number(file.total) / (Number(view.profile.totals[view.column]) || 1);
  const box = html('details', {}, [
    html('summary', {}, [shareCell(share), span('whole', file.excerpt.path)]),
    remark && html('p', {class: 'note left-out'}, [remark])]);
  const open = () => {
    box.open = true;
    if (!box.querySelector('table'))
      box.append(listing(view, file));
  };

  box.addEventListener('toggle', () => box.open && open());
  return {file, box, open};
}

/**
 * @param {{box: HTMLElement, open: () => void}} file
 * @param {number} number
 */
function goToLine({box, open}, number) {
  box.hidden = false;
  open();
  const row = /** @type {HTMLElement} */ (box.querySelector(`[data-line="${number}"]`));

  row.scrollIntoView({block: 'center'});
  row.focus();
}

/** @param {ProfileView} view */
function sourcePart(view) {
  const boxes = hotFiles(view).map(file => fileBox(view, file));
  const hot = boxes.filter(({file}) => file.total > 0n);
  const readable = hot.slice(0, FIRST_FILES).filter(({file}) => file.excerpt.lines.length > 0);
  const more = button(`Show all ${grouped(hot.length)} files`, () => {
    hot.forEach(({box}) => box.hidden = false);
    more.remove();
  });

  boxes.forEach(({box}, index) => box.hidden = index >= Math.min(hot.length, FIRST_FILES));
  for (const {file, open} of readable.slice(0, FILES_OPEN_AT_FIRST)) {
    if (file.excerpt.lines.length <= MOST_LINES_OPEN_AT_FIRST)
      open();
  }
  view.showLine = line => {
    const {path, number} = splitLine(line);

    boxes.filter(({file}) => file.excerpt.path === path).forEach(each => goToLine(each, number));
  };
  return [hot.length === 0 &&
          note(`No count of ${view.event.name} has a line of source. Lines need a build with -g.`),
          ...boxes.map(({box}) => box), toolRow(hot.length > FIRST_FILES && more)];
}
