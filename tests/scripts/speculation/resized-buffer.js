// Optimized code has typed arrays' lengths in hand when their buffer changes under it.
const buffer = new ArrayBuffer(64, { maxByteLength: 256 });
const [tracking, fixed, view] = [new Int32Array(buffer), new Int32Array(buffer, 0, 16), new DataView(buffer)];
let resizeAt = -1;
let newLength = 0;

function step(index) {
  if (index === resizeAt) buffer.resize(newLength);
}

function fill(array) {
  let sum = 0;
  for (let index = 0; index < 24; index++) {
    step(index);
    array[index] = index + 1;
    sum += (array[index] ?? 1000) + array.length;
  }
  return sum;
}

function read(index) {
  try {
    return view.getInt32(index, true);
  } catch (error) {
    return error.name;
  }
}

for (const length of [64, 20, 128, 0, 64]) {
  for (let turn = 0; turn < 1500; turn++) fill(turn % 2 ? tracking : fixed), view.byteLength && read(8);
  [resizeAt, newLength] = [3, length];
  console.log(length, fill(fixed), fill(tracking), read(40), read(80), tracking.join(""));
  resizeAt = -1;
}
