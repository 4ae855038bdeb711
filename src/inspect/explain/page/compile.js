// One compile at each stage, tied to the selected source line.

const STAGES = [['bytecode', 'Bytecode'], ['graph', 'Graph'], ['states', 'Frame states'], ['clif', 'Cranelift IR'], ['x86-64', 'x86-64'], ['aarch64', 'aarch64']];
const compilePane = { element: html('div', { class: 'pane' }), zoom: 1 };
const loadedStages = new Map();

/** Parses a compile's stages, and replays each pass's changes to get its graph. */
function stagesOf(index) {
  const element = document.getElementById(`stages-${index}`);
  // While the page loads, an element is complete only once something follows it.
  if (!element?.nextSibling) return undefined;
  if (!loadedStages.has(index)) {
    const stages = JSON.parse(element.content.textContent);
    let graph = new Map();
    for (const pass of stages.passes) {
      pass.graph = graph = new Map(graph);
      for (const id of pass.removed) graph.delete(id);
      for (const [id, strings, origin, inputs] of pass.changed) {
        const [label, type, role, edges] = strings.map((string) => stages.strings[string]);
        graph.set(id, { id, label, type, role, edges, origin, inputs });
      }
    }
    loadedStages.set(index, stages);
  }
  return loadedStages.get(index);
}

/** The place of an origin, and then those of the calls that it was inlined at. Built-ins have none. */
function placesOf(stages, origin) {
  const places = [];
  for (; origin; origin = stages.frames[origin[0]][1]) {
    const place = stages.bytecode[stages.frames[origin[0]][0]].rows[origin[1]]?.[2];
    if (place) places.push(place);
  }
  return places;
}

/** A frame state as lines of text, innermost frame first, and then the objects that a deopt must make. */
function stateLines(graph, id) {
  const names = (ids) => ids.map((input) => nameIn(graph, input));
  const node = graph.get(id);
  if (node.role === 'objects') {
    const [state, ...objects] = node.inputs;
    const describe = (object) => `${object.label} = {${names(object.inputs).join(', ')}}`;
    return [...stateLines(graph, state), ...objects.map((object) => describe(graph.get(object)))];
  }
  if (node.role !== 'frame') return [];
  const [context, , outer] = node.inputs.slice(3);
  const registers = node.type.trim().split(' ');
  const values = names(node.inputs.slice(0, 3).flatMap((list) => graph.get(list).inputs))
    .map((name, index) => (registers[index] ? `${registers[index]}=${name}` : name));
  if (node.label.startsWith('FrameState')) values.push(`context=${nameIn(graph, context)}`);
  return [`${node.label}  ${values.join('  ')}`, ...stateLines(graph, outer)];
}

function selectOrigin(stages, origin, node) {
  const [place] = placesOf(stages, origin);
  go({ node, ...(place && { source: place[0], line: place[1] }) }, { stay: true });
}

/** Each view gives its `parts`, the `scroll` among them, and `mark`, which shows a selection. */
function listingView(stages, rows) {
  const drawn = rows.map(({ heading, origin, content, node, kind = '' }) => {
    if (heading) return { element: html('h3', {}, heading) };
    const number = !kind && span('number', `${placesOf(stages, origin)[0]?.[1] ?? ''}`);
    return { origin, node, element: html('div', { class: `row ${kind}`, onclick: () => origin && selectOrigin(stages, origin, node) }, number, content) };
  });
  const scroll = html('div', { class: 'scroll', id: 'listing' }, drawn.length ? drawn.map((row) => row.element) : message('There is nothing at this stage.'));
  const mark = (isLit, selected) => drawn.forEach(({ origin, node, element }) => {
    element.classList.toggle('lit', isLit(origin));
    element.classList.toggle('selected', node !== undefined && node === selected);
  });
  return { parts: [scroll], scroll, mark };
}

function bytecodeView(stages) {
  return listingView(stages, stages.bytecode.flatMap(({ function: id, rows }, index) => {
    const frame = stages.frames.findIndex(([bytecode]) => bytecode === index);
    const draw = ([text, feedback], pc) => ({ origin: [frame, pc], content: [`@${pc}`.padEnd(6), text.padEnd(44), span('feedback', ` ${feedback}`)] });
    return [{ heading: `${run.functions[id].name}${index ? ' (inlined)' : ''}` }, ...rows.map(draw)];
  }));
}

function passBar(stages, pass) {
  const step = (text, to, name) =>
    html('button', { id: `${name}-pass`, 'aria-label': `${name} pass`, disabled: stages.passes[to] ? undefined : '', onclick: () => go({ pass: to }) }, text);
  return html('div', { class: 'bar', id: 'passes' }, step('◀', pass - 1, 'previous'), step('▶', pass + 1, 'next'),
    tabs(stages.passes.map(({ name }, index) => [index, name]), pass, (pass) => go({ pass })));
}

function statesView(stages, pass) {
  const { graph } = stages.passes[pass];
  const nodes = schedule(graph).flatMap((block) => block.rows).filter((node) => ['check', 'exit', 'call'].includes(node.role));
  const view = listingView(stages, nodes.map((node) => ({
    kind: 'state', origin: node.origin, node: node.id,
    content: [html('b', {}, `n${node.id} ${node.label}`), span('faint', `  ${node.role === 'call' ? 'lazy' : 'eager'}, ${where(placesOf(stages, node.origin)[0])}`),
      stateLines(graph, inputsOf(node, 's')[0]).map((line) => `\n  ${line}`)],
  })));
  return { ...view, parts: [passBar(stages, pass), view.parts] };
}

/** If this pass gave a node another context: which it had, which it has, and which later pass removes the first. */
function contextChange(stages, pass, node, old) {
  const [from, to] = [old, node].map((it) => it && inputsOf(it, 'x')[0]);
  if (from === undefined || to === undefined || from === to) return '';
  const name = (id, at) => `n${id} ${stages.passes[at].graph.get(id).label}`;
  const remover = stages.passes.slice(pass).find(({ removed }) => removed.includes(from));
  return `its context was ${name(from, pass - 1)}, and is now ${name(to, pass)}${remover ? `; ${remover.name} removes n${from}` : ''}\n`;
}

function inspect(compile, stages, pass, id) {
  const graph = [pass, pass - 1].map((index) => stages.passes[index]?.graph).find((graph) => graph?.has(id));
  if (!graph) return span('faint', id === undefined ? 'Select a node to see its inputs, its users and its frame state.' : `n${id} is not in the graph after this pass.`);
  const [node, old] = [graph.get(id), stages.passes[pass - 1]?.graph.get(id)];
  const isShown = (other) => other.role !== 'constant' && other.role !== 'hidden' && !isState(other);
  const list = (name, nodes) => nodes.length && [span('faint', `${name} `),
    nodes.map((other) => [isShown(other) ? link(`n${other.id}`, () => go({ node: other.id })) : other.label, ' ']), ' '];
  const inputs = (name, kind) => list(name, inputsOf(node, kind).map((input) => graph.get(input)));
  const failures = compile.deopts.filter((deopt) => deopt.node === id);
  return [
    html('b', {}, `n${id} ${node.label}`), node.type && ` : ${node.type}`,
    span('faint', `  ${placesOf(stages, node.origin).map(where).join(', inlined at ')}\n`),
    old && (old.label !== node.label || old.type !== node.type) && span('faint', `was ${old.label}${old.type && ` : ${old.type}`}\n`),
    contextChange(stages, pass, node, old),
    inputs('values', 'v'), inputs('context', 'x'), inputs('effect', 'e'), inputs('control', 'c'),
    list('used by', [...graph.values()].filter((user) => isShown(user) && inputsOf(user, 'vx').includes(id))),
    inputsOf(node, 's').flatMap((state) => stateLines(graph, state)).map((line) => `\n${line}`),
    failures.map((deopt) => drawNote(deoptRemark([deopt]), '')),
  ];
}

function graphView(stages, pass, compile) {
  const drawing = drawGraph(stages.passes[pass].graph, stages.passes[pass - 1]?.graph, (node) => selectOrigin(stages, node.origin, node.id));
  const scroll = html('div', { class: 'scroll', id: 'canvas' }, drawing.picture);
  const zoom = (factor) => {
    const [x, y] = [scroll.scrollLeft + scroll.clientWidth / 2, scroll.scrollTop + scroll.clientHeight / 2];
    compilePane.zoom *= factor;
    fill(drawing.picture, { width: drawing.width * compilePane.zoom, height: drawing.height * compilePane.zoom }, []);
    scroll.scrollTo(x * factor - scroll.clientWidth / 2, y * factor - scroll.clientHeight / 2);
  };
  zoom(1);
  const fit = () => zoom(Math.min(1, scroll.clientWidth / drawing.width) / compilePane.zoom);
  const legend = html('div', { class: 'bar legend' },
    pass ? Object.entries(drawing.changes).map(([change, nodes]) => span(`tag ${change}`, `${nodes} ${change}`)) : span('faint', 'As it was built from the bytecode and its feedback.'),
    span('zoom faint', 'Zoom'), link('in', () => zoom(1.25)), link('out', () => zoom(0.8)), link('fit', fit), link('100%', () => zoom(1 / compilePane.zoom)));
  const inspector = html('div', { id: 'inspector' });
  const mark = (isLit, selected) => {
    drawing.mark(isLit, selected);
    replace(inspector, inspect(compile, stages, pass, selected));
  };
  return { parts: [passBar(stages, pass), legend, scroll, inspector], scroll, mark };
}

function stageView(compile, stages, stage, pass) {
  if (!stages) return { parts: message(compile.hasStages ? 'Loading…' : 'To keep the page small, the stages of this compile are left out.') };
  if (stage === 'bytecode') return bytecodeView(stages);
  if (stage !== 'graph' && stage !== 'states') return listingView(stages, stages[stage].map(([content, origin]) => ({ content, origin })));
  if (!stages.passes.length) return { parts: message(`No graph was built: ${compile.reason}.`) };
  return stage === 'graph' ? graphView(stages, pass, compile) : statesView(stages, pass);
}

const compilePicker = html('select', { id: 'compiles', 'aria-label': 'Compile', onchange: () => {
  const compile = run.compiles[compilePicker.value];
  showPlace(compile.place, compile.index);
} }, run.compiles.map((it) => html('option', { value: it.index },
  `${it.index + 1}. ${it.osr ? 'a loop of ' : ''}${it.fn.name}, ${where(it.place)}${it.hasStages ? '' : ' (left out)'}`)));

function compileBar(compile) {
  compilePicker.value = compile.index;
  const facts = compile.outcome === 'installed' && !compile.reason
    ? `${count(compile.bytes, 'byte')}, ${percent(compile.time)} of the time`
    : compile.deopts[0]?.reason ?? compile.reason;
  return html('div', { class: 'bar' }, compilePicker, span(`tag ${toneOf(compile)}`, outcomeOf(compile)), span('faint', facts));
}

/** With `stay`, the selection was made in this pane, which then must not scroll. */
function drawCompile(state, stay) {
  const [compile, stages] = [run.compiles[state.compile], stagesOf(state.compile)];
  if (!compile) return replace(compilePane.element, message('Nothing was compiled.'));
  const last = (stages?.passes.length ?? 0) - 1;
  const pass = Math.min(state.pass ?? last, last);
  const [key, old] = [`${state.compile} ${state.stage} ${pass}`, compilePane.view];
  if (key !== old?.key || !old.scroll) {
    const position = old?.scroll && old.key.startsWith(`${state.compile} ${state.stage} `) && [old.scroll.scrollLeft, old.scroll.scrollTop];
    const view = (compilePane.view = { key, ...stageView(compile, stages, state.stage, pass) });
    replace(compilePane.element, compileBar(compile), html('div', { class: 'bar', id: 'stages' }, tabs(STAGES, state.stage, (stage) => go({ stage }))), view.parts);
    if (position) view.scroll.scrollTo(...position);
    else if (state.stage === 'graph') reveal(view.scroll, view.scroll?.querySelector('.node'));
  }
  const { mark, scroll } = compilePane.view;
  mark?.((origin) => placesOf(stages, origin).some(([source, line]) => source === state.source && line === state.line), state.node);
  if (!stay) reveal(scroll, scroll?.querySelector('.selected') ?? scroll?.querySelector('.lit'));
}
