// Seeded fuzzing of the library's parsers and printers. Round trips must hold, and damaged input
// must get the same answers as in node, which each line sums up as a hash.
const ROUNDS = 400;
let seed = 7, hash = 0;
const below = limit => (seed = (seed * 48271) % 2147483647) % limit;
const pick = choices => choices[below(choices.length)];
const many = (most, make) => Array.from({ length: below(most + 1) }, make);
const soup = (most, pieces) => many(most, () => pick(pieces)).join("");
const bits = new DataView(new ArrayBuffer(8));

function double() {
  bits.setUint32(0, below(0x7ff00000));
  bits.setUint32(4, below(2 ** 31) * 2);
  return pick([1, -1]) * pick([bits.getFloat64(0), below(1e6) / 10 ** below(9), below(4096) / 2 ** below(12), below(1e9) * 1e9]) + 0;
}
const text = () => soup(12, ["a", "plain", " ", '"', "\\", "\n", "\x01", "é", "€", "😀", "%", "/", "7"]);
function tree(depth) {
  const entries = () => many(4, () => [pick(["a", "b", "c", "0", text()]), tree(depth - 1)]);
  const leaves = [double, text, () => below(100), () => pick([true, false, null])];
  return pick(depth > 0 ? [...leaves, () => many(4, () => tree(depth - 1)), () => Object.fromEntries(entries())].slice(2) : leaves)();
}
function damage(valid, pieces) {
  const at = below(valid.length + 1);
  return valid.slice(0, at) + soup(1, pieces) + valid.slice(at + pick([0, 1, 1, 2, valid.length]));
}
function holds(condition, input) {
  if (!condition) throw new Error("no round trip for " + input);
}
function record(input, run) {
  let answer;
  try {
    answer = String(run(input));
  } catch (error) {
    answer = error.name;
  }
  for (let at = 0; at < answer.length; at++) hash = (Math.imul(hash, 31) + answer.charCodeAt(at)) | 0;
}
function property(name, check) {
  hash = 0;
  for (let round = 0; round < ROUNDS; round++) check();
  console.log(name, hash);
}

property("JSON", () => {
  const value = tree(3), json = JSON.stringify(value);
  holds(JSON.stringify(JSON.parse(JSON.stringify(value, null, below(3)))) === json, json);
  record(damage(json, [..."{}[]:,\"\\-.e0 tu\ud800", "\\u00"]), damaged => JSON.stringify(JSON.parse(damaged)));
});

property("numbers", () => {
  const number = double(), radix = 2 + below(35), whole = below(2 ** 31) * below(2 ** 22);
  holds(parseFloat(String(number)) === number && JSON.parse(number.toExponential()) === number, number);
  holds(+number.toPrecision(17) === number && parseInt(whole.toString(radix), radix) === whole, number);
  record(number, n => [n.toFixed(below(25)), n.toPrecision(1 + below(25)), n.toExponential(below(8)), n.toString(radix), n.toLocaleString()]);
  record(soup(6, [..."019+-.ex _é", "0x", "Infinity"]), digits => [parseFloat(digits), parseInt(digits, pick([0, 2, 10, 16, 36])), Number(digits)]);
});

property("dates", () => {
  const time = pick([1, -1]) * below(2 ** 31) * below(pick([1e3, 4e6])) + 0, date = new Date(time);
  holds(Date.parse(date.toISOString()) === time, time);
  holds(date.getUTCFullYear() < 100 || Date.parse(date.toUTCString()) === time - date.getUTCMilliseconds(), time);
  record(date, () => [date.toISOString(), date.toUTCString()]);
  // Whether a damaged date has a zone decides its value, so only the outcome's type is checked.
  const parsed = Date.parse(damage(pick([date.toISOString(), date.toUTCString()]), [..."0:-+.TZ (é", "99999999999", "PM"]));
  holds(Number.isNaN(parsed) || (Number.isInteger(parsed) && Math.abs(parsed) <= 8.64e15), time);
});

property("URIs", () => {
  const plain = text(), coded = encodeURIComponent(plain);
  holds(decodeURIComponent(coded) === plain && decodeURI(encodeURI(plain)) === plain && unescape(escape(plain)) === plain, plain);
  record(damage(coded, ["%", "%8", "%C0", "%F4%90", "%u12", "%2F", "g"]), damaged => [unescape(damaged), decodeURI(damaged)]);
  record(plain.slice(below(4)), encodeURI);
});

property("patterns", () => {
  const atom = depth => pick(depth > 0 && below(3) === 0
    ? ["(", "(?:", "(?=", "(?!", "(?<="].map(open => open + pattern(depth - 1) + ")")
    : ["a", "b", "A", ".", "é", "\\d", "\\s", "\\W", "\\.", "\\b", "^", "$", "[ab]", "[^a]", "[\\]1]", "[]"]);
  const term = depth => atom(depth).replace(/^[^$^(].*(?<!\\b)$|^\((?!\?[=!<]).*/, it => it + pick(["", "", "", "+", "*", "?", "+?", "{2}", "{0,1}"]));
  const pattern = depth => Array.from({ length: pick([1, 1, 2]) }, () => term(depth) + many(2, () => term(depth)).join("")).join("|");
  const source = pattern(1), flags = pick(["g", "gi", "gm", "gy", "gs", "gu"]), subject = soup(10, [..."aabA1 .]\né€"]);
  record(subject, () => subject.replace(new RegExp(source, flags), "<$&>"));
  record(damage(source, [..."()[]{}|*\\?"]), damaged => subject.search(new RegExp(damaged)));
});
