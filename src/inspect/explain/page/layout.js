// Arranges a sea of nodes for reading: nodes into blocks, and blocks into layers.

const inputsOf = (node, kinds) => node.inputs.filter((_, index) => kinds.includes(node.edges[index]));
const isPinned = (node) => ['check', 'call', 'effect', 'end', 'exit'].includes(node.role);
const isState = (node) => ['frame', 'objects', 'state'].includes(node.role);

/** The blocks in reverse postorder, each with the nodes that are pinned to it. */
function findBlocks(graph) {
  const nodes = [...graph.values()];
  const blocks = new Map(nodes.filter((node) => node.role === 'begin').map((begin) => [begin.id, { begin, next: [] }]));
  const members = groups(nodes.filter((node) => node.role === 'phi' || isPinned(node)), (node) => node.inputs.at(-1));
  for (const block of blocks.values()) {
    for (const input of block.begin.inputs) {
      (blocks.get(input) ?? blocks.get(graph.get(input).inputs.at(-1)))?.next.push(block);
    }
    const own = members.get(block.begin.id) ?? [];
    const after = new Map(own.filter(isPinned).map((node) => [inputsOf(node, 'e')[0], node]));
    const ids = new Set(own.map((node) => node.id));
    block.rows = [block.begin, ...own.filter((node) => node.role === 'phi').sort((a, b) => a.id - b.id)];
    for (let node = after.get([...after.keys()].find((id) => !ids.has(id))); node; node = after.get(node.id)) block.rows.push(node);
  }
  const start = [...blocks.values()].find((block) => !block.begin.inputs.length);
  const [order, seen, stack] = [[], new Set([start]), start ? [start] : []];
  while (stack.length) {
    const next = stack.at(-1).next.findLast((block) => !seen.has(block));
    if (next) seen.add(next), stack.push(next);
    else order.push(stack.pop());
  }
  return order.reverse();
}

/** A pure node has no block of its own. It is shown before the first node that needs it. */
function schedule(graph) {
  const [blocks, seen] = [findBlocks(graph), new Set()];
  const floating = (node) => !seen.has(node) && (node.role === 'pure' || isState(node));
  const place = (root, rows) => {
    for (const stack = [root]; stack.length; ) {
      const input = stack.at(-1).inputs.map((id) => graph.get(id)).find(floating);
      if (input) seen.add(input), stack.push(input);
      else if (!isState(stack.at(-1))) rows.push(stack.pop());
      else stack.pop();
    }
  };
  for (const block of blocks) {
    const rows = [];
    for (const node of block.rows) node.role === 'phi' ? rows.push(node) : place(node, rows);
    for (const merge of block.next) {
      const position = merge.begin.inputs.indexOf(block.begin.id);
      const values = merge.rows.filter((node) => node.role === 'phi').map((phi) => graph.get(phi.inputs[position]));
      for (const value of values) if (value && floating(value)) seen.add(value), place(value, rows);
    }
    block.rows = rows;
  }
  return blocks;
}

/** Puts back the nodes that a pass removed, each after the last pinned one that outlived it. */
function addRemoved(blocks, graph, before) {
  const removed = new Map();
  let anchor;
  for (const node of schedule(before).flatMap((block) => block.rows)) {
    const now = graph.get(node.id);
    if (!now) append(removed, anchor, node);
    else if (now.role === 'begin' || now.role === 'phi' || isPinned(now)) anchor = node.id;
  }
  for (const block of blocks) block.rows = block.rows.flatMap((node) => [node, ...(removed.get(node.id) ?? [])]);
}

/**
 * Gives each sized block its `x` and `y`. An edge that skips layers gets a narrow lane through each, so
 * it never runs behind a block. Returns the edges with their lanes, and the size of the whole.
 */
function arrange(blocks) {
  const [GAP, LAYER_GAP, MARGIN] = [16, 34, 20];
  blocks.forEach((block, order) => Object.assign(block, { order, layer: 0, above: [] }));
  const edges = blocks.flatMap((from) => from.next.map((to) => ({ from, to, isBack: to.order <= from.order, lanes: [] })));
  for (const { from, to, isBack } of edges) if (!isBack) to.layer = Math.max(to.layer, from.layer + 1);

  const layers = [];
  for (const block of blocks) (layers[block.layer] ??= []).push(block);
  for (const { from, to, isBack, lanes } of edges) {
    const [first, last] = isBack ? [to.layer, from.layer] : [from.layer + 1, to.layer - 1];
    for (let layer = first; layer <= last; layer++) {
      const lane = { width: 0, layer, above: lanes.length ? [lanes.at(-1)] : isBack ? to.above : [from], order: isBack ? -1 : to.order };
      lanes.push(lane);
      layers[layer].push(lane);
    }
    if (!isBack) to.above.push(lanes.at(-1) ?? from);
  }

  let y = MARGIN;
  for (const layer of layers) {
    for (const item of layer) {
      item.wanted = sum(item.above.map((it) => it.x + it.width / 2)) / (item.above.length || 1);
    }
    layer.sort((a, b) => a.wanted - b.wanted || a.order - b.order);
    // Neighbours that would overlap become a run, which sits where its members want on average.
    const runs = [];
    for (const item of layer) {
      let run = { items: [item], width: item.width + GAP, left: item.wanted - item.width / 2 };
      while (runs.length && runs.at(-1).left + runs.at(-1).width > run.left) {
        const last = runs.pop();
        const items = last.items.concat(run.items);
        const left = (last.left * last.items.length + (run.left - last.width) * run.items.length) / items.length;
        run = { items, width: last.width + run.width, left };
      }
      runs.push(run);
    }
    const height = Math.max(...layer.map((item) => item.height ?? 0));
    for (let { items, left } of runs) {
      for (const item of items) {
        Object.assign(item, { x: left, y, bottom: y + height });
        left += item.width + GAP;
      }
    }
    y += height + LAYER_GAP;
  }
  const items = layers.flat();
  const left = items.reduce((least, item) => Math.min(least, item.x), 0) - MARGIN;
  for (const item of items) item.x -= left;
  return { edges, width: items.reduce((most, item) => Math.max(most, item.x + item.width), 0) + MARGIN, height: y };
}
