// A NaN from a typed array may have the bits of the hole, and is still a NaN after a deoptimization.
const floats = new Float64Array(new Uint32Array([0, 0, ~0, ~0]).buffer);
let reads = 0;
function read(index, other) {
  const value = floats[index];
  reads++;
  const sum = other + 1;
  return [value, sum];
}
for (let i = 0; i < 20; i++) read(0, i);
console.log(read(1, "deoptimize"));
