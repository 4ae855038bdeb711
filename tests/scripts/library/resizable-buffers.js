// Views of a buffer that grows, shrinks and is transferred, also from inside an argument's conversion.
const attempt = (f) => {
  try {
    return String(f());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const counting = (length) => {
  const buffer = new ArrayBuffer(length, { maxByteLength: 16 });
  new Uint8Array(buffer).set(Array.from({ length }, (_, index) => index + 1));
  return buffer;
};

const buffer = counting(8);
const views = [new Uint16Array(buffer), new Uint16Array(buffer, 4), new Uint16Array(buffer, 2, 2)];
const dataViews = [new DataView(buffer, 4), new DataView(buffer, 2, 4)];
for (const length of [8, 13, 5, 3, 0, 8]) {
  buffer.resize(length);
  console.log(length, views.map((view) => `${view.length}@${view.byteOffset} ${view[1]} ${Object.keys(view)}`));
  console.log(dataViews.map((view) => attempt(() => [view.byteLength, view.getUint8(1)])));
}

const methods = [
  (array, two) => array.at(two),
  (array, two) => array.copyWithin(two, 0),
  (array, two) => array.fill(9, two),
  (array, two) => array.includes(undefined, two),
  (array, two) => array.indexOf(4, two),
  (array, two) => array.lastIndexOf(1, two),
  (array, two) => array.join(two),
  (array, two) => array.slice(two),
  (array, two) => array.subarray(two),
  (array, two) => array.with(0, two),
  (array, two) => (array.set([two, 7, 7, 7]), array),
  (array, two) => array.map((item) => item * two),
  (array, two) => Array.from(array.values(), (item) => item * two),
  (array, two) => new Uint8Array(array.buffer.slice(two)),
];
for (const method of methods) {
  const results = [];
  for (const [length, resized] of [[undefined, 3], [undefined, 9], [6, 3]]) {
    const array = new Uint8Array(counting(6), 0, length);
    const two = { [Symbol.toPrimitive]: () => (array.buffer.resize(resized), 2) };
    results.push(attempt(() => method(array, two)).split(":")[0]);
  }
  console.log(results.join(" | "));
}

const source = counting(4);
const stale = new Uint8Array(source);
const moved = source.transfer(6);
const fixed = moved.transferToFixedLength().transfer();
console.log(source.detached, source.maxByteLength, moved.resizable, stale.length, fixed.resizable, `${new Uint8Array(fixed)}`);
for (const failure of [
  () => new ArrayBuffer(9, { maxByteLength: 8 }),
  () => new ArrayBuffer(1, { maxByteLength: 2 ** 52 }),
  () => counting(1).resize(17),
  () => counting(1).transfer(17),
  () => fixed.resize(1),
  () => source.resize(1),
  () => [...stale],
]) {
  console.log(attempt(failure));
}
