// Making elements. All text goes through spelt(), and none is ever parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | null | undefined>} Attributes */

const LONGEST_LABEL = 160;

/**
 * Spells out what would be invisible, or would reorder the text around it.
 * @param {string} text
 */
function spelt(text) {
  // eslint-disable-next-line no-control-regex
  const unsafe = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

  return text.replace(unsafe, character => {
    const code = character.charCodeAt(0);

    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}`
                        : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
function append(parent, children) {
  for (const child of children) {
    if (child)
      parent.append(typeof child === 'string' ? spelt(child) : child);
  }
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
function refill(parent, children) {
  parent.replaceChildren();
  append(parent, children);
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined)
      element.setAttribute(name, spelt(String(value)));
  }
  append(element, children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * @param {string} kind its class
 * @param {string} text
 * @param {string | null} [hint]
 */
function span(kind, text, hint) {
  return html('span', {class: kind, title: hint}, [text]);
}

/** @param {string} text */
function elided(text) {
  if (text.length <= LONGEST_LABEL)
    return text || '""';
  const characters = Array.from(text);
  const half = LONGEST_LABEL / 2;

  return characters.length <= LONGEST_LABEL
    ? text : `${characters.slice(0, half).join('')}…${characters.slice(-half).join('')}`;
}

/**
 * @param {string} name
 * @param {string} whole what hovering shows
 */
function nameLabel(name, whole = name) {
  return span('name', elided(name), whole);
}

/** @param {Child[]} children */
function note(...children) {
  return html('p', {class: 'note'}, children);
}

/**
 * @param {string} text
 * @param {() => void} act
 */
function button(text, act) {
  const element = html('button', {type: 'button'}, [text]);

  element.addEventListener('click', act);
  return element;
}

/**
 * @param {Child[]} label
 * @param {boolean} isChecked
 * @param {(isChecked: boolean) => void} change
 */
function checkbox(label, isChecked, change) {
  const box = html('input', {type: 'checkbox', checked: isChecked ? '' : null});

  box.addEventListener('change', () => change(box.checked));
  return html('label', {}, [box, ...label]);
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {number} chosen
 * @param {(chosen: number) => void} change
 */
function menu(label, choices, chosen, change) {
  const select = html('select', {'aria-label': label},
                      choices.map(choice => html('option', {}, [elided(choice)])));

  select.selectedIndex = chosen;
  select.addEventListener('change', () => change(select.selectedIndex));
  return select;
}

/**
 * @param {string} label
 * @param {(query: string) => void} change gets it in lower case
 */
function searchBox(label, change) {
  const box = html('input', {type: 'search', placeholder: label, 'aria-label': label});

  box.addEventListener('input', () => change(box.value.toLowerCase()));
  return box;
}

/** @param {Child[]} controls */
function toolRow(...controls) {
  return html('div', {class: 'tools'}, controls);
}

/**
 * Terms with their values. One with no value is left out.
 * @param {[string, Child][]} pairs
 */
function facts(pairs) {
  return html('dl', {}, pairs.filter(([, value]) => value).map(
    ([term, value]) => html('div', {}, [html('dt', {}, [term]), html('dd', {}, [value])])));
}

/** @param {Child[]} items */
function bullets(items) {
  return html('ul', {}, items.map(item => html('li', {}, [item])));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
function section(title, children) {
  return html('section', {id: title.toLowerCase().replace(/\W+/g, '-')},
              [html('h2', {}, [title]), ...children]);
}

/**
 * @param {string} title
 * @param {Child[]} items there is no section without any
 * @param {string} tone a class
 */
function listSection(title, items, tone = '') {
  return items.length > 0 ? filled(section(title, [bullets(items)]), {class: tone}, []) : null;
}

/**
 * @param {number} share from 0 to 1
 * @param {string} kind a class
 */
function bar(share, kind = '') {
  const mark = html('i', {class: kind});

  mark.style.width = `${100 * Math.min(share, 1)}%`;
  return html('span', {class: 'bar'}, [mark]);
}
