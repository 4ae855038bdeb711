// The function that docs/walkthrough.md follows from source to a deopt.
//
//   fanjet --jit-eager --trace-opt --trace-deopt --emit bytecode,graph,asm --filter measure examples/walkthrough.js

function cells(table) {
  return table.columns * (table.rows + 1);
}

function measure(page, lines) {
  const table = { columns: page.width, rows: lines & 255 };
  return cells(table);
}

for (let i = 0; i < 4; i++) measure({ width: 80 }, i);
console.log(measure({ width: 10_000_000 }, 255));
