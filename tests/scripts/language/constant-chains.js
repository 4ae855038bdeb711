// A chain of literals is folded from the left, whatever its length, and one that cannot be takes linear time.
const x = 2, text = "1";
console.log(1 - 2 - 3 - 4 - 5 - 6, 2 / 3 * 3 / 7 * 7 - 2, 1e308 * 10 / 10 + 1, 0 * -1 - 0 * 1 / 5, 1 + (2 - (3 - 4)) * x);
console.log(text + 1 + 2 + 3 + 4, 1 + 2 + 3 + 4 + text + 5 + 6, 1 + 2 % 2 + 3 + 4, 0.1 + 0.2 + 0.3 - (0.1 + (0.2 + 0.3)));
console.log(new Function("a", "return [a" + "+1".repeat(3000) + ", 0" + "-1".repeat(3000) + "]")(0.5));
