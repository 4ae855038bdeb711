// What a failed assertion says, laid out as under node.
const { inspect, callSite } = require("internal/values");
const { isObject } = require("internal/deep_equal");

const LAYOUT = {
  depth: 1000,
  compact: false,
  sorted: true,
  getters: true,
  customInspect: false,
  maxArrayLength: null,
  breakLength: null,
};
const show = (value) => inspect(value, LAYOUT);
// Two values that take no more characters than this are shown as `a !== b`.
const SHORT = 12;
const LINE_WIDTH = 80;
const CONTEXT_LINES = 5;
// Beyond this many changed lines, no common ones are looked for.
const MAX_EDITS = 1000;

/** The fewest changes that turn lines `a` into `b`, by Myers' algorithm, as pairs of a mark and a line. @param {string[]} a @param {string[]} b @param {(a: string, b: string) => boolean} same @returns {string[][]} */
function edits(a, b, same) {
  // For each diagonal, the path that gets furthest with this many changes. Paths are linked backwards.
  let paths = new Map([[1, { x: 0 }]]);
  for (let changes = 0; changes <= MAX_EDITS; changes++) {
    const longer = new Map();
    for (let diagonal = -changes; diagonal <= changes; diagonal += 2) {
      const left = paths.get(diagonal - 1),
        above = paths.get(diagonal + 1);
      let path = above;
      if (left && !(left.x < above?.x)) path = { x: left.x + 1, edit: ["+", a[left.x]], before: left };
      else if (changes > 0) path = { x: above.x, edit: ["-", b[above.x - diagonal - 1]], before: above };
      for (let x = path.x, y = x - diagonal; x < a.length && y < b.length && same(a[x], b[y]); x++, y++) {
        path = { x: x + 1, edit: [" ", a[x].endsWith(",") ? a[x] : b[y]], before: path };
      }
      longer.set(diagonal, path);
      if (path.x < a.length || path.x - diagonal < b.length) continue;
      const found = [];
      for (; path.edit; path = path.before) found.push(path.edit);
      return found.reverse();
    }
    paths = longer;
  }
  return [...a.map((line) => ["+", line]), ...b.map((line) => ["-", line])];
}

/** The edits as text, with long stretches of unchanged lines cut short. @param {string[][]} edits @returns {string} */
function listing(edits) {
  let text = "",
    unchanged = [],
    note = "";
  for (const [mark, line] of edits) {
    if (mark === " ") {
      unchanged.push(`  ${line}\n`);
      continue;
    }
    if (unchanged.length > CONTEXT_LINES + 2) {
      unchanged.splice(CONTEXT_LINES, unchanged.length - CONTEXT_LINES - 1, "...\n");
      note = "... Skipped lines\n";
    }
    text += `${unchanged.join("")}${mark} ${line}\n`;
    unchanged = [];
  }
  return `${note}\n${text}${unchanged.slice(0, CONTEXT_LINES).join("")}`;
}

/** A line with a caret under the first difference, unless that is easy to see or the lines are long. @param {string} a @param {string} b @returns {string} */
function caret(a, b) {
  const at = a.length + b.length > LINE_WIDTH ? -1 : a.split("").findIndex((unit, index) => unit !== b[index]);
  return at < 3 ? "" : `${" ".repeat(at + 2)}^\n`;
}

/** Stacks always differ, so errors are compared without them. @param {Error} error @returns {Error} */
function withoutStack(error) {
  const others = Object.getOwnPropertyDescriptors(error);
  delete others.stack;
  return Object.create(Object.getPrototypeOf(error), others);
}

/** @param {string} heading @param {unknown} actual @param {unknown} expected @param {string} [custom] @returns {string} */
function difference(heading, actual, expected, custom) {
  if (actual instanceof Error && expected instanceof Error) [actual, expected] = [actual, expected].map(withoutStack);
  const a = show(actual),
    b = show(expected),
    legend = `${custom ?? heading}\n+ actual - expected\n`;
  if (!(a + b).includes("\n") && !(isObject(actual) && isObject(expected))) {
    const quotes = 2 * [actual, expected].filter((value) => typeof value === "string").length;
    const isShort = a.length + b.length - quotes <= SHORT && !(actual === 0 && expected === 0);
    return isShort ? `${custom ?? heading}\n\n${a} !== ${b}\n` : `${legend}\n+ ${a}\n- ${b}\n${caret(a, b)}`;
  }
  if (a === b) return `${custom ?? "Values have same structure but are not reference-equal:"}\n\n${a}\n`;
  const same = (x, y) => x === y || (isObject(actual) && (`${x},` === y || x === `${y},`));
  return legend + listing(edits(a.split("\n"), b.split("\n"), same));
}

/** @param {string} heading @param {unknown} value @returns {string} */
function alone(heading, value) {
  const text = show(value);
  return text.includes("\n") ? `${heading}\n\n${text}\n` : `${heading}${text.length > 5 ? "\n\n" : " "}${text}`;
}

/** The source of the call that failed, as far as it is on one line. @returns {string} */
function falsy() {
  const heading = "The expression evaluated to a falsy value",
    [before, after] = callSite();
  if (after === undefined) return heading;
  let depth = 0,
    end = after.length;
  for (const { 0: token, index } of after.matchAll(/(["'`])(?:\\.|(?!\1)[^\\])*\1|[()]/g)) {
    if (token === "(") depth++;
    if (token !== ")" || --depth > 0) continue;
    end = index + 1;
    break;
  }
  return `${heading}:\n\n  ${/(?:[\w$]+\.)*$/.exec(before.slice(-LINE_WIDTH))[0]}${after.slice(0, end)}\n`;
}

const isReference = (value) => Object(value) === value;
const infix = (operator) => (a, b) => `${show(a)} ${operator} ${show(b)}`;
const both = (not) => (a, b) =>
  `Expected values ${not}to be loosely deep-equal:\n\n${show(a)}\n\nshould ${not}loosely deep-equal\n\n${show(b)}`;
const unmatched = (how) => (text, pattern) =>
  `The input ${how} the regular expression ${pattern}. Input:\n\n${inspect(text)}\n`;

// By operator. Those that make a diff put it under the script's own message too.
const DIFFS = {
  __proto__: null,
  strictEqual(a, b, custom) {
    const byReference = isReference(a) && isReference(b) && typeof a === typeof b;
    return difference(
      byReference ? 'Expected "actual" to be reference-equal to "expected":' : "Expected values to be strictly equal:",
      a,
      b,
      custom,
    );
  },
  deepStrictEqual: (a, b, custom) => difference("Expected values to be strictly deep-equal:", a, b, custom),
};
const OTHERS = {
  __proto__: null,
  notStrictEqual: (a) =>
    alone(
      `Expected "actual" ${isReference(a) ? 'not to be reference-equal to "expected"' : "to be strictly unequal to"}:`,
      a,
    ),
  notDeepStrictEqual: (a) => alone('Expected "actual" not to be strictly deep-equal to:', a),
  deepEqual: both(""),
  notDeepEqual: (a, b) =>
    show(a) === show(b) ? `Expected "actual" not to be loosely deep-equal to:\n\n${show(a)}` : both("not ")(a, b),
  match: unmatched("did not match"),
  doesNotMatch: unmatched("was expected to not match"),
};
const describe = (operator, a, b, custom) =>
  DIFFS[operator]?.(a, b, custom) ?? custom ?? (OTHERS[operator] ?? infix(operator))(a, b);
module.exports = { describe, falsy };
