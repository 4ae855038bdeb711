// The record of the run, and what every view needs. Script text only ever becomes text nodes.

const run = JSON.parse(document.getElementById('run').textContent);

/** In the order of every list of times. */
const ACTIVITIES = [
  ['interpreter', 'Interpreter'],
  ['optimized', 'Optimized code'],
  ['runtime', 'Runtime and built-ins'],
  ['compiler', 'Compiling'],
  ['collector', 'Collecting garbage'],
  ['recording', 'Recording this report'],
];

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const totals = ACTIVITIES.map((_, activity) => sum(run.slices.map((slice) => slice[activity])));
const sampledTime = sum(totals);
const notes = run.notes.map(([note, occurrences]) => ({ ...note, ...occurrences }));

/** Some of a place's line, from there on. */
function textFrom([source, line, column]) {
  const REACH = 80;
  return (run.sources[source].lines[line] ?? '').slice(column - 1, column + REACH);
}

for (const fn of run.functions) Object.assign(fn, { time: sum(fn.times), compiles: [] });
run.compiles.forEach((compile, index) => {
  const fn = run.functions[compile.function];
  Object.assign(compile, { index, fn, deopts: [] });
  fn.compiles.push(compile);
});
for (const deopt of run.deopts) run.compiles[deopt.compile].deopts.push(deopt);

/** A place is `[source, line, column]`. This names its line. */
const lineKey = (place) => place && `${place[0]}:${place[1]}`;
const lineTimes = new Map(run.lines.map((entry) => [lineKey(entry), entry[2]]));
const isBefore = (a, b) => a[1] < b[1] || (a[1] === b[1] && a[2] <= b[2]);

/** The innermost function around a place, among those that ran. */
function functionAt(place) {
  let found;
  for (const fn of run.functions) {
    const surrounds = fn.start?.[0] === place[0] && isBefore(fn.start, place) && isBefore(place, fn.end);
    if (surrounds && (!found || isBefore(found.start, fn.start))) found = fn;
  }
  return found;
}

function append(map, key, item) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(item);
}

function groups(items, keyOf) {
  const map = new Map();
  for (const item of items) append(map, keyOf(item), item);
  return map;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const span = (kind, ...children) => html('span', { class: kind }, children);
const code = (text) => html('code', {}, text);
const link = (text, onclick) => html('button', { class: 'link', onclick }, text);
const message = (text) => html('p', { class: 'message' }, text);

function replace(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

/** `choices` are pairs of a value and its name. */
function tabs(choices, current, choose) {
  const button = ([value, name]) =>
    html('button', { 'aria-pressed': value === current, 'data-value': value, onclick: () => choose(value) }, name);
  return html('div', { class: 'tabs' }, choices.map(button));
}

/** Scrolls to the middle of a pane what is not in sight. */
function reveal(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.top > outer.bottom - 60) pane.scrollTop += inner.top - outer.top - outer.height / 2.5;
  if (element instanceof SVGElement && (inner.left < outer.left || inner.right > outer.right)) {
    pane.scrollLeft += inner.left - outer.left - Math.max(0, outer.width - inner.width) / 2;
  }
}

/** A list that shows its first items, and more on request. */
function expanding(container, items, first, draw) {
  let shown = 0;
  const more = link('', () => show(100));
  function show(count) {
    fill(container, {}, items.slice(shown, (shown += count)).map(draw));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${items.length - shown} left)`;
  }
  show(first);
  return more;
}
