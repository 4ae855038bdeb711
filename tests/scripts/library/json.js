// JSON.parse and JSON.stringify, with their messages.
const attempt = run => { try { console.log(run()); } catch (error) { console.log(String(error)); } };

for (const text of [
  '[1, -0, 0.1, 1e3, -1.5E-2, 123456789012345678, 1e999, true, null, "\\u00e9\\n\\/€"]',
  '[{"a":1,"b":2},{"a":1.5,"b":"x"},{"a":1},{"a":1,"c":2},{"a":1,"b":2,"c":3},{"a":1,"a":2},{"a":{"a":1,"b":2},"b":3}]',
  '{"b":1,"2":2,"__proto__":3,"1":4,"":5}',
  "", " ", "[1,]", "[1 2]", "[1", "{", "{a:1}", '{"a"', '{"a" 1}', '{"a":1,}', '{"a":1 "b"}', '{"a":1,"b" 2}', '{"a":}', "01", "-", "1.", "1e",
  '"abc', '"\\x"', '"\\u12g4"', '"\\', '"a\nb"', "tru", "trux", "nul1", "1 2", "undefined", "[\r\n\n  1 x]",
  '["a long enough text", oops, "and then some more"]', 'oops, "and then some more, and more"', '["a long enough text, and more", oops]',
]) attempt(() => JSON.stringify(JSON.parse(text)));

const wide = Object.fromEntries(Array.from({ length: 300 }, (_, n) => ["k" + n, n]));
for (const size of [62, 63, 64, 129, 300]) {
  const text = JSON.stringify(Array(3).fill(Object.fromEntries(Object.entries(wide).slice(0, size))));
  attempt(() => JSON.stringify(JSON.parse(text)) === text);
}
attempt(() => JSON.stringify(JSON.parse('{"a":[1,2],"b":3}', (key, value) => (value === 1 ? undefined : key === "b" ? -value : value))));
attempt(() => JSON.stringify(JSON.parse("[".repeat(1000) + "]".repeat(1000))).length);

attempt(() => JSON.stringify({ a: [undefined, , () => {}, NaN], b: undefined, c: Object(1), d: Object("s"), e: {}, f: [], [Symbol()]: 1 }, null, 2));
attempt(() => JSON.stringify({ b: 1, a: { b: 2, c: 3 }, 1: 4 }, ["a", 1, "b", "a"], "--"));
attempt(() => JSON.stringify({ at: new Date(0), get x() { delete this.y; return { toJSON: key => key }; }, y: 1 }));
attempt(() => JSON.stringify([1, [2]], (key, value) => (typeof value === "number" ? key + value : value)));
attempt(() => JSON.stringify('"\\\b\v\x7f😀\ud800 and eight more\t'));
attempt(() => JSON.stringify(Symbol()));
for (const depth of [0, 1, 2, 4]) {
  const first = new (class Node {})();
  let last = first;
  for (let level = 0; level < depth; level++) last = last[level % 2 ? 0 : "next"] = level % 2 ? {} : [];
  last[7] = first;
  attempt(() => JSON.stringify({ first }));
}
try {
  JSON.parse("[".repeat(1e7));
} catch (error) {
  console.log("too deep:", error instanceof Error);
}
