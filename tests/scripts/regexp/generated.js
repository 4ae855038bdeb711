// flags: --allow-natives-syntax
// Matches generated patterns against generated subjects, with and without remembering, and prints a digest of
// the captures. It runs in node too: generated.js [PAIRS [SEED [list]]].
const [pairs = 1200, seed = 1] = process.argv.slice(2, 4).map(Number);
const lists = process.argv[4] === "list";
const SUBJECTS_PER_PATTERN = 20;

let [setBudget, isNode] = [() => {}, false];
try {
  setBudget = new Function("steps", "%SetRegExpBudget(steps)");
} catch {
  isNode = true;
}

let state = seed;
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const pick = (choices) => choices[below(choices.length)];
const several = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);

const NARROW = [..."aaaabbbccA1 \n_-éÉkSs"];
const WIDE = [...NARROW, ...NARROW, "€", "ſ", "\u212a", "\u2028", "😀", "😀", "𐐀", "𐐨", "\ud83d", "\ude00"];
const CLASSES = [
  ".",
  "\\d",
  "\\w",
  "\\W",
  "\\s",
  "\\S",
  "[ab]",
  "[^a]",
  "[^]",
  "[]",
  "[a-c1]",
  "[^\\W1]",
  "[b-€]",
  "[\\sé]",
];
const UNICODE_CLASSES = ["\\p{L}", "\\P{Lu}", "[😀a]", "[^😀]", "[\\p{Ll}\\d]", "\\u{10400}", "[\\ud83d]"];
const SET_CLASSES = ["[\\w--[a1]]", "[\\p{L}&&[^b]]", "[\\q{ab|abc|b}c]", "[\\q{a😀|}b]"];
const COUNTS = ["*", "*", "+", "+", "?", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}", "{9}"];

function generatePattern(flags) {
  const classes = [
    ...CLASSES,
    ...(/[uv]/.test(flags) ? UNICODE_CLASSES : []),
    ...(flags.includes("v") ? SET_CLASSES : []),
  ];
  const hasReferences = below(4) === 0;
  let groups = 0;
  const disjunction = (depth) => several(1, pick([1, 1, 2, 2, 5]), () => alternative(depth)).join("|");
  const alternative = (depth) => several(below(6) ? 1 : 0, 3, () => term(depth)).join("");
  function term(depth) {
    const kind = below(depth > 2 ? 13 : 20);
    if (kind === 0) return pick(["^", "$", "\\b", "\\B"]);
    if (kind === 13) return `(?${pick(["=", "!", "<=", "<!"])}${disjunction(depth + 1)})`;
    return atom(kind, depth) + (below(3) ? "" : pick(COUNTS) + pick(["", "", "?"]));
  }
  function atom(kind, depth) {
    if (kind === 1 && hasReferences && groups > 0) return `(?:\\${1 + below(groups)})`;
    if (kind < 8) return pick(below(6) ? NARROW : WIDE);
    if (kind < 13) return pick(classes);
    if (kind < 17) return `(?:${disjunction(depth + 1)})`;
    groups++;
    return `(${disjunction(depth + 1)})`;
  }
  const source = disjunction(below(3));
  // node would not finish some of the larger ones.
  const loops = source.match(/\)[*+{]/g) ?? [];
  return source.length > 90 || loops.length > 2 || source.includes("){9") ? generatePattern(flags) : source;
}

function generateSubject(source) {
  const alphabet = pick([NARROW, NARROW.slice(0, 7), WIDE]);
  // A long stretch before the text makes the search skip.
  const isPadded = below(6) === 0 && !/\)[*+{]/.test(source);
  return (isPadded ? "#".repeat(20 + below(30)) : "") + several(0, 9, () => pick(alphabet)).join("");
}

function captures(regexp, subject, start, budget) {
  setBudget(budget);
  regexp.lastIndex = start;
  const match = regexp.exec(subject);
  // node lets an assertion match inside a surrogate pair, which the standard does not.
  if (isNode && match && /[uv]/.test(regexp.flags) && subject.codePointAt(match.index - 1) > 0xffff) {
    if (regexp.sticky) return "null";
    return captures(new RegExp(regexp, `g${regexp.flags.replace("g", "")}`), subject, match.index + 1, budget);
  }
  return JSON.stringify(match?.indices ?? null);
}

let [digest, matches] = [0, 0];
for (let pair = 1; pair <= pairs;) {
  const flags = pick(["", "", "", "i", "m", "s", "u", "iu", "v", "ms"]) + pick(["d", "dg", "dg", "dy"]);
  const regexp = new RegExp(generatePattern(flags), flags);
  for (let turn = 0; turn < SUBJECTS_PER_PATTERN; turn++, pair++) {
    const subject = generateSubject(regexp.source);
    const start = below(3) ? 0 : below(subject.length + 1);
    const result = captures(regexp, subject, start, undefined);
    const line = `${JSON.stringify([regexp.source, flags, subject, start])} ${result}`;
    if (captures(regexp, subject, start, 0) !== result) console.log(`remembering differs: ${line}`);
    if (lists) console.log(line);
    if (result !== "null") matches++;
    for (let i = 0; i < result.length; i++) digest = (Math.imul(digest, 31) + result.charCodeAt(i)) | 0;
    if (pair % 200 === 0 && !lists) console.log(pair, matches, digest);
  }
}
