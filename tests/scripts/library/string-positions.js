// Positions of any type and size, which the methods convert before they share the work with optimized code.
const positions = [undefined, null, NaN, -Infinity, -(2 ** 31) - 1, -3, -0.5, 2.9, "4", 2 ** 31, 2 ** 32 + 1, Infinity];
const text = "abcabc";
for (const first of positions) {
  const cuts = ["slice", "substr", "substring"].map((name) => positions.map((second) => text[name](first, second)).join());
  const finds = ["indexOf", "lastIndexOf", "includes", "startsWith", "endsWith"].flatMap((name) =>
    ["", "bc", "abc"].map((part) => text[name](part, first)),
  );
  console.log(String(first), cuts.join(" | "), finds.join());
}
