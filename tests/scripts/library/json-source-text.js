const sources = [];
const text = ' {"a": [1.0, "x\\n", {"b": 1e2}], "c": null, "c": 12345678901234567890, "d": true} ';
JSON.parse(text, function (key, value, context) {
  sources.push(`${key}=${context.source}`);
  // A value that is replaced before its turn has no source.
  if (key === "a") this.d = false;
  return value;
});
console.log(sources.join(" "));

const raw = JSON.rawJSON("1e1000");
console.log(JSON.stringify({ raw, list: [JSON.rawJSON('"\\u0041"')] }), Object.isFrozen(raw), Reflect.ownKeys(raw).join());
console.log(JSON.isRawJSON(raw), JSON.isRawJSON({ rawJSON: "1" }), JSON.isRawJSON(1));
for (const attempt of ["", " 1", "1 ", "{}", "[]", "nope"].map((bad) => () => JSON.rawJSON(bad))
  .concat(() => JSON.stringify([1n]), () => JSON.stringify(Object(1n)))) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name);
  }
}
BigInt.prototype.toJSON = function () {
  return JSON.rawJSON(this.toString());
};
console.log(JSON.stringify({ big: 2n ** 64n }), [1n, 2n ** 64n].indexOf(2n ** 64n));
