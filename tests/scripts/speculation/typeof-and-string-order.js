function sort(value) {
  const type = typeof value;
  switch (type) {
    case "undefined": return 0;
    case "boolean": return 1;
    case "number": return 2;
    case "string": return 3;
    case "bigint": return 4;
    case "symbol": return 5;
    case "object": return 6;
    default: return type === "function" ? 7 : type;
  }
}
const values = [undefined, true, 1, 0.5, "", Symbol(), null, [], {}, new Uint8Array(1), sort];
let seen;
for (let i = 0; i < 10; i++) seen = values.map(sort);
console.log(seen.join());

// The first units decide only between narrow, flat strings that have one.
const order = (a, b) => (a < b ? "<" : a > b ? ">" : a <= b && a >= b ? "=" : "?");
for (let i = 0; i < 3; i++) {
  const texts = ["", "a", "ab", "b", "\xe9", "\u0161", "\u0161a".slice(1), "a".repeat(20) + "c".repeat(10 + i)];
  seen = texts.map((a) => texts.map((b) => order(a, b)).join(""));
}
console.log(seen);
