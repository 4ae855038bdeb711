// What the page opens on: the costly lines, each with its cause and advice, beside the source shaded by time.

const findings = run.findings.map(([place, label, finding]) => ({ place, label, ...finding }));
const mostLineTime = Math.max(0, ...run.lines.map((entry) => entry[2]));

/** The style that shades a line by its time. @param {string} key @returns {string} */
const shading = (key) => `--heat:${Math.round((45 * (lineTimes.get(key) ?? 0)) / (mostLineTime || 1))}%`;

/** The lines around a place. @param {number[]} place @returns {HTMLElement} */
function excerpt([source, middle]) {
  const REACH = 9;
  const { lines } = run.sources[source];
  const numbers = Array.from({ length: 2 * REACH + 1 }, (_, index) => middle - REACH + index).filter((number) => number in lines);
  const draw = (number) => {
    const key = lineKey([source, number]);
    return html('div', { class: 'line', style: shading(key), onclick: () => selectLine(source, number) },
      span('share', lineTimes.get(key) > sampledTime / 1000 && percent(lineTimes.get(key))), span('number', `${number}`), span('text', lines[number].slice(0, 300)));
  };
  return html('div', {}, html('p', { class: 'faint' }, fileName(source)), numbers.map(draw));
}

/** The findings and the source. @returns {HTMLElement[]} */
function findingsSections() {
  const ending = html('p', { id: 'ending', class: 'faint' }, `How it ended: ${run.ending}.`);
  if (!findings.length) return [section('Where the time goes', 'wide', ending, message('No line took a measurable time.'))];
  const source = html('div', { id: 'hot-source' }, excerpt(findings[0].place));
  const draw = ({ place, label, share, cause, advice, function: name }) =>
    html('button', { class: 'finding costly', onclick: () => showPlace(place), onmouseenter: () => replace(source, excerpt(place)) },
      span('tag bad', `${(100 * share).toFixed(1)}% ${label}`),
      span('', html('b', {}, `${where(place)}, in ${name}: `), `${cause}.`, html('small', {}, `${advice}.`)));
  const list = html('div', {});
  const more = expanding(list, findings, 5, draw);
  return [section('Where the time goes', '', ending, list, more), section('Source, shaded by time', '', source)];
}
