// ArrayBuffer, DataView and typed arrays.
const attempt = run => { try { console.log(String(run())); } catch (error) { console.log(String(error)); } };
const numbers = [300.5, -1.5, NaN, 2.5, -0, 0, 2 ** 31, -Infinity];

for (const Kind of [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array]) {
  const array = new Kind(numbers);
  attempt(() => [array[Symbol.toStringTag], array, array.toSorted(), array.indexOf(0), array.lastIndexOf(-0), array.includes(NaN)].join(" "));
  attempt(() => [array.slice(1, 4).reverse(), array.with(-1, 7).fill(9.5, 1, 3).copyWithin(0, 6), new Int16Array(array)].join(" "));
}
const bytes = Uint8Array.from("1234", (digit, index) => digit * 10 + index);
attempt(() => [bytes.map(x => x * 10), bytes.filter(x => x % 2), bytes.reduce((a, b) => a + b), bytes.findLast(x => x < 30)].join(" "));
attempt(() => [[...bytes.entries()].join(";"), bytes.toSorted((a, b) => b - a), bytes.at(-1), Int8Array.of(1, 200), new Int8Array(new Set([1]))].join(" "));

const buffer = new ArrayBuffer(8), all = new Uint8Array(buffer), view = new DataView(buffer, 2);
view.setUint32(0, 0x01020304);
view.setInt16(4, -2, true);
attempt(() => [all, view.getUint16(0, true), view.getFloat32(0), all.subarray(2, 4).byteOffset, new Uint8Array(buffer.slice(-3))].join(" "));
new Uint16Array(buffer).set(all.subarray(2, 6));
attempt(() => all);

attempt(() => new Uint8Array(-1));
attempt(() => new Uint16Array(buffer, 1));
attempt(() => new Uint16Array(buffer, 2, 4));
attempt(() => new Uint16Array(buffer, 10));
attempt(() => new Uint32Array(new ArrayBuffer(3)));
attempt(() => new ArrayBuffer(2 ** 52));
attempt(() => new DataView(buffer, 9));
attempt(() => view.getFloat64(0));
attempt(() => all.set([1, 2], 7));
attempt(() => all.with(8, 0));
attempt(() => Uint8Array(1));
attempt(() => all.fill.call([], 1));
attempt(() => all.fill({ valueOf: () => buffer.transfer().byteLength }));
attempt(() => [buffer.detached, all.length, all[0]]);
attempt(() => view.getInt8(0));
attempt(() => all.forEach(() => {}));
