// Draws the graph after one pass, with what that pass changed.

const [ROW_HEIGHT, CHARACTER_WIDTH, ARC_ROOM] = [17, 6.63, 26];
const SIGNS = { added: '+', changed: '~', removed: '−' };

/** Constants are shown where they are used. */
function nameIn(graph, id) {
  const node = graph.get(id);
  return node.role === 'constant' ? node.label : `n${id}`;
}

/** Effect and frame state inputs change whenever a neighbour does, which would drown the rest. */
function changeOf(node, graph, before) {
  const old = before?.get(node.id);
  if (!before || (old === node && graph.has(node.id))) return '';
  if (!graph.has(node.id)) return 'removed';
  if (!old) return 'added';
  if (old.label !== node.label || `${inputsOf(old, 'vx')}` !== `${inputsOf(node, 'vx')}`) return 'changed';
  return old.type === node.type ? '' : 'retyped';
}

function rowParts(node, graph) {
  const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1).replace(/…$/, '')}…` : text);
  const operands = inputsOf(node, 'v').map((id) => clip(nameIn(graph, id), 16)).join(', ');
  return { id: `n${node.id} `, label: clip(node.label, 36), operands: operands && ` ${clip(operands, 28)}`, type: node.type && `  ${clip(node.type, 26)}` };
}

function controlPath({ from, to, isBack, lanes }) {
  const middle = (item) => item.x + item.width / 2;
  const bend = (x, y, toX, toY) => `C${x} ${(y + toY) / 2} ${toX} ${(y + toY) / 2} ${toX} ${toY}`;
  const through = (items, last) => items.map((item, index) => {
    const previous = items[index - 1] ?? last;
    return `${previous ? bend(middle(previous), previous.bottom, middle(item), item.y) : ''}${item === to ? '' : `V${item.bottom}`}`;
  }).join('');
  const start = `M${middle(from)} ${from.y + from.height}V${from.bottom}`;
  if (!isBack) return start + through([...lanes, to], from);
  const upward = lanes.toReversed().map((lane, index, all) =>
    `${index ? bend(all[index - 1].x, all[index - 1].y, lane.x, lane.bottom) : ''}V${lane.y}`);
  const entry = to.x + (lanes[0].x < to.x ? 20 : to.width - 20);
  return `${start}v12H${lanes.at(-1).x}${upward.join('')}v-14H${entry}V${to.y}`;
}

/** From the right of a value to the right of its user. */
function valuePath(from, to, kind = '') {
  const reach = from.x === to.x ? Math.min(ARC_ROOM + 4, 8 + Math.abs(to.y - from.y) / 7) : 60;
  return svg('path', { class: `value ${kind}`, d: `M${from.x} ${from.y}C${from.x + reach} ${from.y} ${to.x + reach} ${to.y} ${to.x} ${to.y}` });
}

/** Returns the picture, how many nodes had each change, and a function that marks a selection in it. */
function drawGraph(graph, before, onSelect) {
  const blocks = schedule(graph);
  if (before) addRemoved(blocks, graph, before);
  const [rows, changes] = [new Map(), { added: 0, changed: 0, retyped: 0, removed: 0 }];
  for (const block of blocks) {
    for (const node of block.rows) {
      rows.set(node.id, { node, block, change: changeOf(node, graph, before), parts: rowParts(node, graph.has(node.id) ? graph : before) });
    }
    const longest = block.rows.reduce((most, node) => Math.max(most, Object.values(rows.get(node.id).parts).join('').length), 0);
    block.width = (longest + 3) * CHARACTER_WIDTH + (block.rows.length > 1 ? ARC_ROOM + 4 : 6);
    block.height = block.rows.length * ROW_HEIGHT + 6;
  }
  const { edges, width, height } = arrange(blocks);

  const drawRow = (node, index) => {
    const row = rows.get(node.id);
    const { block, change, parts } = row;
    const [top, right] = [block.y + 3 + index * ROW_HEIGHT, block.x + block.width - (block.rows.length > 1 ? ARC_ROOM : 3)];
    if (change) changes[change]++;
    Object.assign(row, { x: right, y: top + ROW_HEIGHT / 2 });
    return (row.element = svg('g', { class: `node ${node.role} ${change}`, 'data-node': node.id, onclick: () => onSelect(node) },
      svg('rect', { x: block.x + 3, y: top, width: right - block.x - 3, height: ROW_HEIGHT - 1, rx: 3 }),
      svg('text', { x: block.x + 6, y: top + 12 }, svg('tspan', { class: 'sign' }, `${SIGNS[change] ?? ' '} `),
        Object.entries(parts).map(([kind, text]) => text && svg('tspan', { class: kind }, text)))));
  };
  const boxes = blocks.map((block) => [
    svg('rect', { class: `block ${block.begin.label === 'Loop' ? 'loop' : ''}`, x: block.x, y: block.y, width: block.width, height: block.height, rx: 5 }),
    block.rows.map(drawRow),
  ]);
  const values = [...rows.values()].filter((row) => row.change !== 'removed')
    .flatMap((row) => inputsOf(row.node, 'v').filter((id) => rows.has(id)).map((id) => [rows.get(id), row]));
  const overlay = svg('g', {});
  const picture = svg('svg', { id: 'graph', viewBox: `0 0 ${width} ${height}` },
    svg('marker', { id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 5, markerHeight: 5, orient: 'auto' }, svg('path', { d: 'M0 0L6 3L0 6z' })),
    edges.map((edge) => svg('path', { class: `control ${edge.isBack ? 'back' : ''}`, d: controlPath(edge), 'marker-end': 'url(#arrow)' })),
    boxes, values.filter(([from, to]) => from.block === to.block).map(([from, to]) => valuePath(from, to)), overlay);

  function mark(isLit, selected) {
    for (const { node, element } of rows.values()) {
      element.classList.toggle('lit', node.role !== 'begin' && isLit(node.origin));
      element.classList.toggle('selected', node.id === selected);
    }
    const touching = values.filter((ends) => ends.some((row) => row.node.id === selected));
    replace(overlay, touching.map(([from, to]) => valuePath(from, to, 'strong')));
  }
  return { picture, width, height, changes, mark };
}
