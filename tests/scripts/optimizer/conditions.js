// Tests of every kind of value, both as jumps and as results.
const long = "a string that is long enough to be a rope";
const values = [undefined, null, true, false, 0, -0, 1, 1.5, NaN, new Float64Array([1])[0], "", "a", "ab", "a" + "b".repeat(1), "€",
  long + long, [long, long].join(""), Symbol.iterator, {}, [], new Uint8Array(1), Math.max, class {}];
const tests = ["a", "a == null", "a === undefined", "typeof a === 'object'", "typeof a === 'function'", "typeof a === 'string'",
  "typeof a === 'number'", "typeof a === 'boolean'", "typeof a === 'symbol'", "Array.isArray(a)", "a instanceof Object", "a === b",
  "a !== b", "typeof a === 'string' && typeof b === 'string' && a <= b"];
for (const test of tests) {
  const jumps = new Function("a", "b", `if (${test}) return 1; return 0;`);
  const gives = new Function("a", "b", `return !!(${test});`);
  const counts = values.map(a => {
    let count = 0;
    for (const b of values) {
      if (jumps(a, b) !== +gives(a, b)) throw new Error(test);
      count += jumps(a, b);
    }
    return count;
  });
  console.log(test, counts.join(" "));
}
