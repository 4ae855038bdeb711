// flags: --allow-natives-syntax
// Each operator gives what the interpreter gives: speculated on ints, on doubles, generic, and folded.
// The hash of the interpreter's answers ties them all to node's.
const ints = [0, 1, -1, 2, -3, 31, 32, 46341, -65536, 2147483647, -2147483648];
const doubles = [...ints, -0, 0.5, -0.5, -2.5, 2 ** 31, 2 ** 32 - 1, -(2 ** 53), 2 ** 63, 1e308, 5e-324, Infinity, -Infinity, NaN];
const anything = [0, -0, 1, -2147483648, 1.5, NaN, undefined, null, true, false, "", "1", "-0", "a", [2], { valueOf: () => 3 }];
const sources = [
  ..."+ - * / % & | ^ << >> >>> < <= > >= == != === !== && || ??".split(" ").map(operator => `a ${operator} b`),
  ..."+ - * / %".split(" ").map(operator => `(a ${operator} b) | 0`),
  ..."- + ~ ! typeof ++ --".split(" ").map(operator => `${operator} a`),
  ..."abs floor ceil round trunc sign sqrt fround clz32".split(" ").map(name => `Math.${name}(a)`),
  ..."Math.min Math.max Math.imul Object.is".split(" ").map(name => `${name}(a, b)`),
  // The last bits of other powers are the library's choice.
  "a ** 2", "a ** (b & 1)", "`${a}`",
];
// A failed check hides the others of its code, so this many failures each get new code with the same guess.
const FRESH_STARTS = 4, FOLDED_PAIRS = 10;

let seed = 11, serial = 0, hash;
const below = limit => (seed = (seed * 48271) % 2147483647) % limit;
const show = value => (Object.is(value, -0) ? "-0" : typeof value === "string" ? JSON.stringify(value) : String(value));
const make = body => new Function("a", "b", `${body} // ${serial++}`);

function shuffledPairs(values, source) {
  const pairs = [];
  for (const a of values) for (const b of /\bb\b/.test(source) ? values : [1]) pairs.splice(below(pairs.length + 1), 0, [a, b]);
  return pairs;
}
function optimized(f, warmUp) {
  // A guess that feedback cannot correct has to fail before it is given up.
  for (let attempt = 0; attempt < 40; attempt++) {
    %PrepareFunctionForOptimization(f);
    for (const pair of [...warmUp, ...warmUp]) f(...pair);
    %OptimizeFunctionOnNextCall(f);
    f(...warmUp[0]);
    if (%ActiveTierIsTurbofan(f)) return f;
  }
  throw new Error(`not compiled: ${f}`);
}
function compare(way, source, pair, got, interpreted) {
  const wanted = interpreted(...pair);
  if (!Object.is(got, wanted)) console.log(`${way}: ${source} for ${pair.map(show)} is ${show(got)}, not ${show(wanted)}`);
  for (const letter of show(wanted)) hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0;
}
function speculate(way, source, values, warmUp, interpreted) {
  let f = optimized(make(`return ${source};`), warmUp), failures = 0;
  for (const pair of shuffledPairs(values, source)) {
    compare(way, source, pair, f(...pair), interpreted);
    if (%ActiveTierIsTurbofan(f)) continue;
    f = optimized(++failures <= FRESH_STARTS ? make(`return ${source};`) : f, warmUp);
  }
}
function fold(source, interpreted) {
  // A guess about the arguments of `Math` fails once for each string.
  const literals = anything.filter(value => value !== Object(value) && !(typeof value === "string" && source.includes("Math")));
  const pairs = [ints, doubles, literals].flatMap(values => shuffledPairs(values, source).slice(0, FOLDED_PAIRS));
  const steps = pairs.map(([a, b]) => `(a = ${show(a)}, b = ${show(b)}, ${source})`);
  const results = optimized(make(`return [${steps}];`), [[]])();
  pairs.forEach((pair, index) => compare("folded", source, pair, results[index], interpreted));
}
for (const driver of [below, show, make, shuffledPairs, optimized, compare, speculate, fold]) %NeverOptimizeFunction(driver);

for (const source of sources) {
  const interpreted = make(`return ${source};`);
  %NeverOptimizeFunction(interpreted);
  hash = 0;
  speculate("ints", source, ints, [[36, 2], [4, 4]], interpreted);
  speculate("doubles", source, doubles, [[2.25, 1.5], [0.25, 7.5]], interpreted);
  speculate("generic", source, anything, [["7", [1]], [null, 0.5]], interpreted);
  fold(source, interpreted);
  console.log(source, hash);
}
