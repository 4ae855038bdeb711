// The first view: findings, time by tier, the timeline, the optimizer's troubles and the hottest functions.

const section = (title, kind, ...children) => html('section', { class: kind }, html('h2', {}, title), children);

/** A bar of times by activity, whose full width stands for `whole`. */
function stack(times, whole) {
  const part = ([tone, name], index) =>
    html('span', { class: tone, style: `width:${(100 * times[index]) / (whole || 1)}%`, title: `${name}: ${duration(times[index])}` });
  return html('div', { class: 'stack' }, ACTIVITIES.map(part));
}

function timeSection() {
  const figure = ([tone, name], index) =>
    html('div', { class: tone }, html('b', {}, duration(totals[index])), span('faint', `${name}, ${percent(totals[index])}`));
  const deopts = sum(run.deopts.map((deopt) => deopt.count)) + run.omitted.deopts;
  const facts =
    `The run took ${duration(run.duration)}. The script's thread worked for ${duration(sampledTime)} of that (${count(run.samples, 'sample')}). ` +
    `In elapsed time, ${count(run.compiles.length + run.omitted.compiles, 'compile')} took ${duration(sum(run.compiles.map((it) => it.work)))} on both threads, ` +
    `${count(run.collections.length + run.omitted.collections, 'collection')} took ${duration(run.collecting)}, and there ${deopts === 1 ? 'was' : 'were'} ${count(deopts, 'deopt')}.`;
  return section('Time by tier', 'wide', stack(totals, sampledTime), html('div', { class: 'figures' }, ACTIVITIES.map(figure)), html('p', { class: 'faint' }, facts));
}

function timelineSection() {
  const [LEFT, WIDTH, ACTIVITY_HEIGHT, LANE] = [84, Math.max(500, innerWidth - 160), 36, 22];
  const x = (ms) => LEFT + (WIDTH * ms) / run.duration;
  const top = (lane) => ACTIVITY_HEIGHT + 8 + lane * LANE;
  const bar = (lane, start, end, attributes, title) =>
    svg('rect', { x: x(start), y: top(lane), width: Math.max(2, x(end) - x(start)), height: 14, opacity: 0.7, ...attributes }, svg('title', {}, title));

  // A slice without a sample is drawn as the next one, whose sample has its time.
  let from = 0;
  const slices = run.slices.map((times, index) => {
    if (!sum(times)) return null;
    const [left, width] = [from, index + 1 - from].map((slices) => (WIDTH * slices) / run.slices.length);
    let y = 0;
    from = index + 1;
    return times.map((time, activity) => {
      const height = (ACTIVITY_HEIGHT * time) / sum(times);
      const [tone, name] = ACTIVITIES[activity];
      return time && svg('rect', { class: tone, x: LEFT + left, y: (y += height) - height, width, height, 'shape-rendering': 'crispEdges' }, svg('title', {}, name));
    });
  });
  const compiles = run.compiles.map((it) =>
    bar(0, it.start, it.end ?? run.duration, { class: 'target compiler', onclick: () => showPlace(it.place, it.index) }, `${it.fn.name}: ${outcomeOf(it)}`));
  const deopts = run.deopts.map((it) =>
    svg('path', { class: 'target bad deopt', d: `M${x(it.at)} ${top(1)}l5 7l-5 7l-5 -7z`, onclick: () => showDeopt(it) },
      svg('title', {}, `${run.functions[it.function].name}, ${where(it.place)}: ${it.reason}`)));
  const collections = run.collections.map(([start, time, isMajor, live]) =>
    bar(2, start, start + time, { class: isMajor ? 'collector' : 'plain' }, `${isMajor ? 'Major' : 'Minor'}: ${duration(time)}, ${(live / 2 ** 20).toFixed(1)} MB left`));
  const names = ['Compiles', 'Deopts', 'Collections'].map((name, lane) => svg('text', { y: top(lane) + 11 }, name));
  const ticks = [0, 1, 2, 3, 4].map((quarter) => {
    const at = (run.duration * quarter) / 4;
    const anchor = ['start', 'middle', 'middle', 'middle', 'end'][quarter];
    return [svg('line', { x1: x(at), x2: x(at), y2: top(3) }), svg('text', { x: x(at), y: top(3) + 12, 'text-anchor': anchor }, duration(at))];
  });
  const viewBox = `0 0 ${LEFT + WIDTH + 6} ${top(3) + 16}`;
  return section('Timeline', 'wide', svg('svg', { id: 'timeline', viewBox }, ticks, svg('text', { y: 22 }, 'Tier'), names, slices, compiles, deopts, collections));
}

function remarksSection() {
  const costly = remarks.filter((remark) => remark.cost).sort((a, b) => b.cost - a.cost);
  const draw = ({ tag, tone, place, words, hint, go }) =>
    html('button', { class: 'finding', 'data-tag': tag, onclick: go }, span(`tag ${tone}`, tag),
      span('', html('b', {}, `${where(place)}: `), copy(words), hint && html('small', {}, hint)));
  const list = html('div', {});
  const more = expanding(list, costly, 12, draw);
  return section('What got in the optimizer’s way', '', costly.length ? [list, more] : message('Nothing got in the way of the optimizer.'));
}

function hottestSection() {
  const hottest = run.functions.filter((fn) => fn.time).sort((a, b) => b.time - a.time);
  const draw = (fn) => html('tr', {},
    html('td', {}, fn.start || fn.compiles.length ? link(code(fn.name), () => showFunction(fn)) : code(fn.name), ' ',
      fn !== run.functions[0] && span('faint', where(fn.start))),
    html('td', { class: 'number' }, percent(fn.time)),
    html('td', { style: 'width:22%' }, stack(fn.times, hottest[0].time)));
  const body = html('tbody', {});
  const more = expanding(body, hottest, 14, draw);
  const head = html('thead', {}, html('tr', {}, ['Function', 'Own time', 'By tier'].map((name) => html('th', {}, name))));
  return section('Hottest functions', '', hottest.length ? [html('table', {}, head, body), more] : message('The run was too short to sample.'));
}

function omittedSection() {
  const { stages, compiles, deopts, notes, functions, collections, lines } = run.omitted;
  const parts = [
    stages && `the graphs and listings of ${count(stages, 'compile')} (the hottest, and those that deoptimized, come first)`,
    compiles && `the last ${count(compiles, 'compile')}`,
    deopts && `the last ${count(deopts, 'deopt')}`,
    notes && count(notes, 'note') + ' on the source',
    functions && `the names of ${count(functions, 'function')}`,
    collections && `the ${count(collections, 'shortest collection')}`,
    lines && count(lines, 'source line'),
  ].filter(Boolean);
  return parts.length && section('Left out', 'wide', html('p', { id: 'omitted' }, `To stay small, this page leaves out ${parts.join('; ')}.`));
}

const drawSummary = (view) =>
  replace(view, findingsSections(), timeSection(), timelineSection(), remarksSection(), hottestSection(), omittedSection());
