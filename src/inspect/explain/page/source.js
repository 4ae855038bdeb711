// The source, with each line's tier, its share of the time, and the remarks on it.

const sourcePane = { bar: html('div', { class: 'bar' }), lines: html('div', { class: 'scroll', id: 'source' }), first: 0, last: 0 };
const remarksByLine = groups(remarks.filter((remark) => remark.place), (remark) => lineKey(remark.place));

/** The class of each line of a source: the highest tier that its innermost function reached. */
function lineTiers(source) {
  const tiers = [];
  const functions = run.functions.filter((fn) => fn.start?.[0] === source);
  for (const fn of functions.sort((a, b) => a.start[1] - b.start[1] || b.end[1] - a.end[1])) {
    const isOptimized = fn.inlined || fn.compiles.some((compile) => compile.outcome === 'installed');
    for (let line = fn.start[1]; line <= fn.end[1]; line++) tiers[line] = isOptimized ? 'optimized' : 'interpreter';
  }
  return tiers;
}

function drawNote(remark, text) {
  const [LONG_LINE, EXCERPT] = [200, 30];
  const column = remark.place?.[2] - 1;
  const excerpt = text.length > LONG_LINE && [span('faint', ` at column ${column + 1} `), code(text.slice(column, column + EXCERPT))];
  return html('button', { class: `note ${remark.tone}`, 'data-tag': remark.tag, title: remark.hint || undefined, onclick: remark.go },
    html('b', {}, remark.tag), ' ', copy(remark.words), excerpt);
}

/** What a pass did comes first, since no other view leads there, and then what costs most. */
function byInterest(a, b) {
  return Number('pass' in b) - Number('pass' in a) || (b.cost ?? 0) - (a.cost ?? 0) || a.place[2] - b.place[2];
}

/** A long file is shown a part at a time, around the line `middle`. */
function drawLines(source, middle) {
  const [REACH, MOST_NOTES] = [600, 5];
  const { lines } = run.sources[source];
  const numbers = Object.keys(lines).map(Number);
  const at = Math.max(0, numbers.findIndex((number) => number >= middle));
  const shown = numbers.slice(Math.max(0, at - REACH), at + REACH);
  const tiers = lineTiers(source);
  const draw = (number, index) => {
    const [key, tier] = [lineKey([source, number]), tiers[number]];
    const notes = html('div', {});
    const remarks = (remarksByLine.get(key) ?? []).sort(byInterest);
    const more = remarks.length && expanding(notes, remarks, MOST_NOTES, (remark) => drawNote(remark, lines[number]));
    return [
      index && number > shown[index - 1] + 1 && message('Lines are left out here.'),
      html('div', { class: `line ${tier ? `ran ${tier}` : ''}`, 'data-line': number, style: shading(key), onclick: () => selectLine(source, number) },
        span('share', lineTimes.get(key) > sampledTime / 1000 && percent(lineTimes.get(key))), span('number', `${number}`), span('text', lines[number])),
      more && [notes, fill(more, { class: 'note plain link' }, [])],
    ];
  };
  const further = (text, number) => message(link(text, () => selectLine(source, number)));
  Object.assign(sourcePane, { source, first: shown[0], last: shown.at(-1) });
  replace(sourcePane.lines,
    sourcePane.first > numbers[0] && further('Earlier lines', numbers[at - REACH - 1]),
    shown.map(draw),
    sourcePane.last < numbers.at(-1) && further('Later lines', numbers[at + REACH]));

  const options = run.sources.map(({ name }, index) => html('option', { value: index, title: name }, fileName(index)));
  const picker = html('select', { 'aria-label': 'Source', onchange: () => selectLine(Number(picker.value), 1) }, options);
  picker.value = source;
  replace(sourcePane.bar, picker, span('tag interpreter', 'interpreted'), span('tag optimized', 'optimized or inlined'));
}

function drawSource({ source, line }) {
  if (!run.sources[source]) return replace(sourcePane.lines, message('No script ran.'));
  if (source !== sourcePane.source || line < sourcePane.first || line > sourcePane.last) drawLines(source, line ?? 1);
  sourcePane.lines.querySelector('.selected')?.classList.remove('selected');
  const selected = sourcePane.lines.querySelector(`[data-line="${line}"]`);
  selected?.classList.add('selected');
  reveal(sourcePane.lines, selected);
}
