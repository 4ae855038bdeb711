// A switch over many strings, given ropes, wide strings, near misses and things that are no strings.
function classify(kind) {
  let steps = "";
  switch (kind) {
    case "": return "empty";
    case "if": steps += "falls ";
    case "else": return steps + "branch";
    case "while": case "for": return "loop";
    case "if": return "never";
    case "λambda": return "wide";
    case "7": return "text";
    case "a rather long case that a rope can equal": return "long";
    case 7: return "number";
    case "after": return "after";
    default: return "other";
  }
}
for (let i = 0; i < 30000; i++) classify(i & 1 ? "while" : "if");
const join = (...parts) => parts.reduce((a, b) => a + b);
const kinds = [
  "", "if", join("el", "se"), "xforx".slice(1, 4), join("λ", "ambda"), "λwhile".slice(1), "7", 7, "after", "fo", "whilE",
  join("a rather long case ", "that a rope can equal"), "x".repeat(100), null, undefined, 7n, ["if"], new String("if"),
];
for (let round = 0; round < 3; round++) {
  for (let i = 0; i < 20000; i++) classify(kinds[i % kinds.length]);
  console.log(kinds.map(classify).join());
}
