// What is selected. It is kept in the address, so the back button works and a view can be linked to.

const VIEWS = [['summary', 'Summary'], ['explorer', 'Source and compiles']];
const views = {
  summary: html('main', { id: 'summary' }),
  explorer: html('main', { id: 'explorer' }, html('div', { class: 'pane' }, sourcePane.bar, sourcePane.lines), compilePane.element),
};
const navigation = html('nav', {});
let state;

/** The compile to show among some: the hottest whose stages are in the page. */
const bestOf = (compiles) => compiles.toSorted((a, b) => b.hasStages - a.hasStages || b.time - a.time || b.index - a.index)[0];

function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d+$/.test(given.get(name)) ? Number(given.get(name)) : undefined);
  const choice = (name, choices) => choices.find(([value]) => value === given.get(name))?.[0];
  const compile = run.compiles[number('compile')] ?? bestOf(run.compiles);
  state = {
    view: choice('view', VIEWS) ?? 'summary', stage: choice('stage', STAGES) ?? 'graph',
    compile: compile?.index, pass: number('pass'), node: number('node'),
    source: number('source') ?? compile?.place?.[0] ?? 0, line: number('line') ?? compile?.place?.[1],
  };
  draw();
}

function draw(stay) {
  replace(navigation, tabs(VIEWS, state.view, (view) => go({ view })));
  for (const [name, element] of Object.entries(views)) element.hidden = name !== state.view;
  if (state.view !== 'explorer') return;
  drawSource(state);
  drawCompile(state, stay);
}

function go(change, { stay } = {}) {
  const isNewPage = ['view', 'compile'].some((name) => name in change && change[name] !== state[name]);
  Object.assign(state, change);
  const address = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== undefined))}`;
  history[isNewPage ? 'pushState' : 'replaceState'](null, '', address);
  draw(stay);
}

/** The compile that is shown if it has code for this place, or else one that does. */
function compileFor(place) {
  const has = (compile) => stagesOf(compile?.index)?.bytecode.some(({ rows }) => rows.some((row) => lineKey(row[2]) === lineKey(place)));
  if (has(run.compiles[state.compile])) return state.compile;
  const fn = functionAt(place);
  const inliners = fn?.inlined ? notes.filter((note) => note.kind === 'inlined' && note.subject === fn.ownName) : [];
  const others = [...new Set(inliners.map((note) => run.compiles[note.compile]))];
  return (bestOf(fn?.compiles ?? []) ?? others.find(has))?.index ?? state.compile;
}

function showPlace(place, compile, more = {}) {
  compile ??= place ? compileFor(place) : state.compile;
  go({ view: 'explorer', compile, node: undefined, source: place?.[0] ?? state.source, line: place?.[1], ...more });
}

const selectLine = (source, line) => showPlace([source, line, run.sources[source].lines[line]?.trimEnd().length ?? 1]);
const showFunction = (fn) => showPlace(fn.start, bestOf(fn.compiles)?.index);
const showDeopt = (deopt) => showPlace(deopt.place, deopt.compile, { stage: 'graph', pass: undefined, node: deopt.node });

addEventListener('keydown', ({ key, target }) => {
  const step = { '[': 'previous-pass', ']': 'next-pass' }[key];
  if (step && state.view === 'explorer' && target.tagName !== 'SELECT') document.getElementById(step)?.click();
});
addEventListener('popstate', readState);
addEventListener('DOMContentLoaded', () => draw());

document.title = run.sources.length ? `fanjet: ${fileName(0)}` : 'fanjet';
document.body.append(html('header', {}, html('h1', {}, document.title), navigation), ...Object.values(views));
drawSummary(views.summary);
readState();
