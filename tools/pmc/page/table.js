// A table that can be sorted and searched, whose rows may form a tree and may open to show more.
// Only so many rows are made at a time, however many there are.

/** @typedef {number | bigint | string | null} SortKey */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [tag] a word under the title
 * @property {string | null} [hint]
 * @property {string} [kind] a class: "text" for what is no figure, and "wide" to take spare room
 * @property {(row: Row) => Child} cell
 * @property {(row: Row) => SortKey} [key]
 */

/**
 * @template Row
 * @typedef {object} TableSpec
 * @property {string} label what the rows are, in the plural
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows
 * @property {(row: Row) => Row[]} [children]
 * @property {(row: Row) => string} [text] what a search looks through
 * @property {(row: Row) => Child[]} [details]
 * @property {Child[]} [tools]
 * @property {number} [sortBy] a column
 * @property {number} [firstRows]
 */

const FIRST_ROWS = 100;
const MORE_ROWS = 500;
const DEEPEST_INDENT = 16;

/** @template Row */
class Table {
  /** @param {TableSpec<Row>} spec */
  constructor(spec) {
    this.spec = spec;
    this.sortBy = spec.sortBy === undefined ? -1 : spec.sortBy;
    this.isReversed = false;
    this.query = '';
    this.limit = spec.firstRows || FIRST_ROWS;
    /** @type {Set<Row>} */
    this.folded = new Set();
    /** @type {Set<Row>} */
    this.opened = new Set();
    /** @type {{row: Row, depth: number, isParent: boolean}[]} */
    this.listed = [];
    /** @type {HTMLElement[]} */
    this.lines = [];
    this.current = 0; // the line that Tab stops at
    this.headings = spec.columns.map((column, index) => this.heading(column, index));
    this.body = html('tbody');
    this.body.addEventListener('keydown', event => this.takeKey(event));
    this.foot = html('div', {class: 'tools', 'aria-live': 'polite'});
    this.isTree = spec.rows.some(row => this.childrenOf(row).length > 0);
    this.element = this.frame();
    this.foldToFit();
    this.draw();
  }

  frame() {
    const {label, text, tools, details} = this.spec;
    const role = this.isTree || details ? 'treegrid' : null;
    const grid = html('table', {role, 'aria-label': label},
                      [html('thead', {}, [html('tr', {}, this.headings)]), this.body]);
    const controls = [
      text && searchBox(`Search ${label}`, query => this.search(query)),
      this.isTree && button('Expand all', () => this.foldFrom(Infinity)),
      this.isTree && button('Collapse all', () => this.foldFrom(0)),
      ...tools || []];

    return html('div', {}, [toolRow(...controls), html('div', {class: 'scroll'}, [grid]),
                            this.foot]);
  }

  /**
   * @param {Column<Row>} column
   * @param {number} index
   */
  heading(column, index) {
    const title = column.key ? button(elided(column.title), () => this.sort(index)) : column.title;

    return html('th', {scope: 'col', class: column.kind, title: column.hint},
                [title, column.tag && span('tag', column.tag)]);
  }

  /** @param {Row} row */
  childrenOf(row) {
    return this.spec.children ? this.spec.children(row) : [];
  }

  /** Shows as many levels as the first rows have room for. */
  foldToFit() {
    let level = this.spec.rows;

    for (let count = level.length; level.length > 0;) {
      const next = level.flatMap(row => this.childrenOf(row));

      count += next.length;
      if (count > this.limit && level.length > 2)
        level.forEach(row => this.folded.add(row));
      level = next;
    }
  }

  /** @param {number} depth */
  foldFrom(depth) {
    this.folded.clear();
    for (let level = this.spec.rows, at = 0; level.length > 0; at++) {
      if (at >= depth)
        level.forEach(row => this.folded.add(row));
      level = level.flatMap(row => this.childrenOf(row));
    }
    this.draw();
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    this.foldFrom(Infinity);
  }

  /** @param {number} index */
  sort(index) {
    this.isReversed = index === this.sortBy && !this.isReversed;
    this.sortBy = index;
    this.draw();
  }

  /** Figures start with the greatest, and texts with A. */
  isAscending() {
    return (this.spec.columns[this.sortBy].kind || '').includes('text') !== this.isReversed;
  }

  /**
   * What has no figure comes last, either way.
   * @param {Row[]} rows
   */
  sorted(rows) {
    const key = this.sortBy < 0 || rows.length < 2 ? null : this.spec.columns[this.sortBy].key;

    if (!key)
      return rows;
    const sign = this.isAscending() ? 1 : -1;

    return rows.map(row => ({row, key: key(row)})).sort((a, b) => {
      if (a.key === null || b.key === null)
        return Number(a.key === null) - Number(b.key === null);
      return a.key < b.key ? -sign : a.key > b.key ? sign : 0;
    }).map(({row}) => row);
  }

  /**
   * @param {Row} row
   * @returns {boolean} whether the search finds it, or one below it
   */
  isFound(row) {
    if (!this.query || !this.spec.text)
      return true;
    return spelt(this.spec.text(row)).toLowerCase().includes(this.query) ||
           this.childrenOf(row).some(child => this.isFound(child));
  }

  /**
   * @param {Row[]} rows
   * @param {number} depth
   */
  list(rows, depth) {
    for (const row of this.sorted(rows.filter(each => this.isFound(each)))) {
      const children = this.childrenOf(row);

      this.listed.push({row, depth, isParent: children.length > 0});
      if (!this.folded.has(row))
        this.list(children, depth + 1);
    }
  }

  draw() {
    const order = this.sortBy >= 0 && this.isAscending() ? 'ascending' : 'descending';

    for (const [index, heading] of this.headings.entries())
      heading.setAttribute('aria-sort', index === this.sortBy ? order : 'none');
    this.listed = [];
    this.list(this.spec.rows, 0);
    this.lines = this.listed.slice(0, this.limit).map((_, index) => this.line(index));
    refill(this.body, this.lines.flatMap((line, index) => [line, this.detailsLine(index)]));
    this.makeCurrent(this.current);
    this.drawFoot();
  }

  drawFoot() {
    const shown = this.lines.length;
    const more = button('Show more', () => {
      this.limit += MORE_ROWS;
      this.draw();
      this.focus(shown);
    });

    refill(this.foot, [
      shown === 0 && note(this.query ? 'Nothing matches.' : `There are no ${this.spec.label}.`),
      shown < this.listed.length && more,
      shown < this.listed.length && note(`${grouped(shown)} of ${grouped(this.listed.length)}`)]);
  }

  /** @param {number} index */
  line(index) {
    const {row, depth, isParent} = this.listed[index];
    const cells = this.spec.columns.map(
      column => html('td', {class: column.kind}, [column.cell(row)]));
    const line = html('tr', {
      tabindex: -1,
      class: this.spec.details ? 'opens' : null,
      'aria-level': this.isTree ? depth + 1 : null,
      'aria-expanded': isParent ? String(!this.folded.has(row)) : null,
      'aria-selected': this.spec.details ? String(this.opened.has(row)) : null,
    }, cells);
    const twisty = html('span', {class: 'twisty', 'aria-hidden': 'true'});

    twisty.style.marginLeft = `${Math.min(depth, DEEPEST_INDENT)}rem`;
    if (this.isTree)
      cells[0].prepend(twisty);
    line.addEventListener('click', event => {
      if (isParent && event.target === twisty)
        this.toggle(this.folded, index);
      else if (this.spec.details && !(event.target instanceof HTMLAnchorElement))
        this.toggle(this.opened, index);
    });
    return line;
  }

  /** @param {number} index */
  detailsLine(index) {
    const {row} = this.listed[index];

    return this.spec.details && this.opened.has(row) && html('tr', {class: 'details'}, [
      html('td', {colspan: this.spec.columns.length}, [html('div', {}, this.spec.details(row))])]);
  }

  /**
   * @param {Set<Row>} set
   * @param {number} index
   */
  toggle(set, index) {
    if (!set.delete(this.listed[index].row))
      set.add(this.listed[index].row);
    this.draw();
    this.focus(index);
  }

  /** @param {number} index */
  makeCurrent(index) {
    this.current = Math.max(0, Math.min(index, this.lines.length - 1));
    for (const [at, line] of this.lines.entries())
      line.tabIndex = at === this.current ? 0 : -1;
  }

  /** @param {number} index */
  focus(index) {
    this.makeCurrent(index);
    this.lines[this.current].focus();
  }

  /** @param {number} index */
  parentOf(index) {
    const {depth} = this.listed[index];
    let at = index;

    while (depth > 0 && this.listed[at].depth >= depth)
      at--;
    return at;
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const index = this.lines.findIndex(line => line === event.target);

    if (index < 0 || event.altKey || event.ctrlKey || event.metaKey)
      return;
    const {row, isParent} = this.listed[index];
    const isFolded = this.folded.has(row);
    /** @type {Record<string, false | undefined | (() => void)>} */
    const actions = {
      ArrowDown: () => this.focus(index + 1),
      ArrowUp: () => this.focus(index - 1),
      Home: () => this.focus(0),
      End: () => this.focus(Infinity),
      ArrowRight: isParent && isFolded && (() => this.toggle(this.folded, index)),
      ArrowLeft: isParent && !isFolded ? () => this.toggle(this.folded, index)
                                       : this.isTree && (() => this.focus(this.parentOf(index))),
      Enter: this.spec.details && (() => this.toggle(this.opened, index)),
    };
    const action = actions[event.key];

    if (action) {
      event.preventDefault();
      action();
    }
  }
}

/**
 * @template Row
 * @param {TableSpec<Row>} spec
 */
function table(spec) {
  return new Table(spec).element;
}

/**
 * A few rows that need no sorting.
 * @param {string[]} headings
 * @param {Child[][]} rows each starts with a text
 */
function plainTable(headings, rows) {
  /** @param {number} column */
  const kind = column => column === 0 ? 'text' : null;

  return html('table', {class: 'plain'}, [
    html('thead', {}, [html('tr', {}, headings.map(
      (heading, column) => html('th', {scope: 'col', class: kind(column)}, [heading])))]),
    html('tbody', {}, rows.map(row => html('tr', {}, row.map(
      (cell, column) => html('td', {class: kind(column)}, [cell])))))]);
}
