// Every accessor, at an odd offset, in both byte orders and with the order unknown to the compiler.
const view = new DataView(new ArrayBuffer(24), 3, 16);
for (const type of ["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"]) {
  const f = new Function("view", "at", "value", "order", `
    view.set${type}(at, value, order);
    return [view.get${type}(at), view.get${type}(at, true), view.get${type}(at, order), view.getUint8(at)];`);
  for (let i = 0; i < 30; i++) f(view, i % 5, i + 0.5, i % 2 === 0);
  console.log(type, f(view, 1, -123456.75, true), f(view, 1, 4e9, false), f(view, 3, 258, ""));
  const size = type.match(/\d+/)[0] / 8;
  console.log(f(view, 16 - size, 1, 1)[2]);
  try {
    f(view, 17 - size, 1, true);
  } catch (error) {
    console.log(error.name);
  }
}

// Bits that would pose as a pointer or a hole are only a NaN.
const read = (bits) => (view.setInt32(0, bits), view.setInt32(4, bits), [view.getFloat64(0), view.getFloat32(0)]);
for (let i = 0; i < 30; i++) read(i);
console.log(read(-1), read(-131072));
