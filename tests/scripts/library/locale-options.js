// The options of localeCompare, and those of toLocaleString in combination.
const words = ["a10", "a2", "A2", "a02", "á2", "b", "B", "Ä", "a", "ab", "a-1", "a\u0001", "١٠", "9"];
for (const sensitivity of [undefined, "base", "accent", "case"]) {
  for (const numeric of [false, true]) {
    const sorted = words.toSorted((a, b) => a.localeCompare(b, ["en-us"], { sensitivity, numeric }));
    console.log(sensitivity, numeric, JSON.stringify(sorted));
  }
}

const values = [0, -0.0001, 0.125, -12.5, 999.5, 12345, 999999, 1.5e15, -(10n ** 25n) - 1n];
for (const options of [
  { notation: "compact", compactDisplay: "long" },
  { notation: "compact", maximumFractionDigits: 1, style: "currency", currency: "GBP" },
  { notation: "compact", minimumSignificantDigits: 3, maximumSignificantDigits: 4 },
  { style: "currency", currency: "CHF", currencySign: "accounting" },
  { style: "currency", currency: "KWD", signDisplay: "exceptZero", useGrouping: "min2" },
  { style: "currency", currency: "USD", currencyDisplay: "code", signDisplay: "negative" },
  { style: "percent", minimumIntegerDigits: 4, signDisplay: "never" },
]) {
  console.log(values.map((value) => value.toLocaleString(undefined, options)).join(" | "));
}
console.log(new BigInt64Array([1234n]).toLocaleString("en", { minimumFractionDigits: 1 }), (-1234567n).toLocaleString());
for (const locales of [null, [], { length: 1, 0: "en" }]) {
  try { console.log("a".localeCompare("b", locales)); } catch (error) { console.log(error.name, error.message); }
}
