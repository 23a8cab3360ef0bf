// What the reader has chosen, and the parts of the page that follow it.

/** @typedef {{drawers: (() => void)[]}} Followed */

/**
 * @typedef {object} Card
 * @property {string} name
 * @property {Child} figure
 * @property {string} remark
 * @property {string | null} [hint]
 * @property {boolean} [isDisabled]
 */

/**
 * The control that was used is made anew too, so the focus goes to the one in its place.
 * @template {Followed} Kind
 * @param {Kind} view
 * @param {Partial<Kind>} changes
 */
function changeView(view, changes) {
  const controls = () => Array.from(document.querySelectorAll('input, select'));
  const position = controls().findIndex(control => control === document.activeElement);

  Object.assign(view, changes);
  view.drawers.forEach(draw => draw());
  const control = controls()[position];

  if (control instanceof HTMLElement)
    control.focus();
}

/**
 * @template {Followed} Kind
 * @param {Kind} view
 * @param {(view: Kind) => Child[]} part
 */
function following(view, part) {
  const box = html('div');
  const draw = () => refill(box, part(view));

  view.drawers.push(draw);
  draw();
  return box;
}

/**
 * One for each event, to choose among.
 * @param {Card[]} all
 * @param {number} chosen
 * @param {(chosen: number) => void} choose
 */
function cards(all, chosen, choose) {
  const labels = all.map(({name, figure, remark, hint, isDisabled}, index) => {
    const radio = html('input', {type: 'radio', name: 'event', disabled: isDisabled ? '' : null,
                                 checked: index === chosen ? '' : null});

    radio.addEventListener('change', () => choose(index));
    return html('label', {class: 'card', title: hint},
                [radio, span('name', elided(name)), figure && html('b', {}, [figure]),
                 span('tag', remark)]);
  });

  return html('div', {class: 'cards', role: 'radiogroup', 'aria-label': 'Event'}, labels);
}
