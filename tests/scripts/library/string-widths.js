// Searching and comparing give the same answers whichever width each string has.
const wide = (text) => ("€" + text.padEnd(24)).slice(1).trimEnd();
function slowIndexes(text, part) {
  const found = [];
  for (let at = 0; at + part.length <= text.length; at++) if (text.slice(at, at + part.length) === part) found.push(at);
  return found;
}

// The bytes of "\u6100\u6200\u6300" spell "ab" at an odd offset.
const texts = [
  "→" + "the quick brown fox ".repeat(8) + "zebra#",
  "\u6100\u6200\u6300".repeat(30) + "ab" + "\u6100\u6200\u6300".repeat(9),
  "\0".repeat(50) + "\u0100\0\0" + "z".repeat(40),
  "the quick brown fox ".repeat(8),
];
const parts = ["#", "zebra", "ab", "a", "\u6200", "\0\0", "\u0100", "→", "", wide("quick brown fox the quick"), "fox!"];
for (const text of texts) {
  const row = parts.map((part) => {
    const all = slowIndexes(text, part);
    for (const from of [0, 1, 45, 95]) {
      if (text.indexOf(part, from) !== (all.find((at) => at >= from) ?? (part ? -1 : text.length)))
        return "wrong first";
      if (text.lastIndexOf(part, from) !== (all.findLast((at) => at <= from) ?? -1)) return "wrong last";
    }
    return `${text.indexOf(part)}:${text.lastIndexOf(part)}`;
  });
  console.log(row.join(" "));
}

const stem = "x".repeat(37);
const words = [
  stem + "b",
  wide(stem + "a"),
  stem + "€",
  wide(stem),
  stem + "a",
  wide("x".repeat(20) + "y" + stem),
  stem + "ÿ",
];
for (const a of words) console.log(words.map((b) => (a < b ? "<" : a === b ? "=" : ">")).join(""));
console.log(new Set(words).size, { [words[1]]: "found" }[words[4]]);
