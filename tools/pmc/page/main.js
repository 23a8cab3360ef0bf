// Reads the page's JSON, and lays out what the document's own script makes of it.

/**
 * @typedef {object} Page
 * @property {string} kind
 * @property {Origin} origin
 * @property {Child[]} [remarks] beside the host and the date
 * @property {Child} [lead]
 * @property {Child[]} [controls] that stay in sight
 * @property {(HTMLElement | null | false)[]} sections
 */

/** @param {string} id */
function embedded(id) {
  return JSON.parse(String(/** @type {HTMLElement} */ (document.getElementById(id)).textContent));
}

/** @param {string[]} words */
function commandLine(words) {
  const plain = /^[\w@%+=:,./~-]+$/;

  return words.map(word => plain.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`).join(' ');
}

/** @param {string} date */
function dateText(date) {
  return date.replace(/T(.*)Z$/, ' $1 UTC');
}

/** @param {Page} page */
function pageHeader({kind, origin, remarks, lead}) {
  const command = origin.command && commandLine(origin.command);
  const date = origin.date && dateText(origin.date);

  document.title = spelt(elided(`pmc ${kind}${command ? `: ${command}` : ''}`));
  return html('header', {}, [
    html('h1', {}, [span('brand', 'pmc'), ` ${kind}`]),
    command && html('p', {class: 'command'}, [command]),
    html('p', {class: 'origin'}, [origin.host, date, ...remarks || []].map(
      remark => remark && html('span', {}, [remark]))),
    lead]);
}

/** @param {Page} page */
function showPage(page) {
  const links = page.sections.map(each => each && html(
    'a', {href: `#${each.id}`}, [each.children[0].textContent]));

  append(document.body, [
    pageHeader(page),
    html('nav', {}, [html('div', {class: 'links'}, links), toolRow(...page.controls || [])]),
    html('main', {}, page.sections)]);
}

document.addEventListener('DOMContentLoaded', () => {
  /** @type {Record<string, (document: any, extras: any) => Page>} */
  const pages = {'pmc-report': reportPage, 'pmc-verdict': verdictPage, 'pmc-history': historyPage,
                 'pmc-diff': diffPage};
  const content = embedded('document');

  showPage(pages[content.format](content, embedded('extras')));
  /** @type {HTMLElement} */ (document.getElementById('waiting')).remove();
});
