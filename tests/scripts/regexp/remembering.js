// flags: --allow-natives-syntax
// Patterns that make a plain backtracking matcher take exponential time. node never finishes this script.
function steps(regexp, subject) {
  const before = %RegExpSteps();
  if (regexp.test(subject)) throw new Error(`${regexp} matches`);
  return %RegExpSteps() - before;
}

const LENGTH = 10000;
const linear = [
  [/^(x+x+)+y/, "x".repeat(LENGTH)],
  [/^(\w+\s?)*$/, "w".repeat(LENGTH) + "!"],
  [/(a|aa)+b/, "a".repeat(LENGTH)],
];
for (const [regexp, subject] of linear) console.log(String(regexp), steps(regexp, subject) < 150 * LENGTH);

// Counters, turns that can be empty, lookarounds and surrogate pairs are remembered too.
const polynomial = [
  [/^(?:a{1,3}){1,30}b/, "a".repeat(80)],
  [/^(?:a*|a?b?)*c/, "a".repeat(80)],
  [/^(?:(?=a)a|(?<=a)a|a)+b/, "a".repeat(80)],
  [/(?<=^b(?:a+)+)!/, "a".repeat(80) + "!"],
  [/^(?:.+.+)+!/u, "😀".repeat(80)],
];
for (const [regexp, subject] of polynomial) console.log(String(regexp), steps(regexp, subject) < 200000);

// The match that is found after the restart is the one that backtracking would find.
console.log(
  /^(?:(x+x+)+y|(x+?)(x{3})z)/
    .exec("x".repeat(40) + "z")
    .slice(1)
    .map((group) => group?.length),
);

// Without remembering, each further character doubles the steps.
%SetRegExpBudget(Infinity);
console.log(steps(/^(x+x+)+y/, "x".repeat(15)) > 12 * steps(/^(x+x+)+y/, "x".repeat(11)));
