// Optimized DataView accessors agree with the built-ins on sign, byte order and bounds.
const view = new DataView(new ArrayBuffer(24), 4, 16);
function write(at, value) {
  view.setInt32(at, value);
  view.setUint16(at + 4, value, true);
  view.setInt8(at + 6, value);
}
function read(at) {
  return [view.getInt32(at, true), view.getUint32(at), view.getInt16(at + 4), view.getUint16(at + 4, true),
    view.getInt8(at + 6), view.getUint8(at + 6)];
}
for (let i = 0; i < 5000; i++) {
  write(i & 7, i * 7919);
  read(i & 7);
}
for (const value of [-2, 0x80ff7f81, 2 ** 40 + 200.5, NaN]) {
  write(9, value);
  console.log(read(9).join());
}
for (const at of [10, 13, -1]) {
  try { console.log(read(at).join()); } catch (error) { console.log(at, error.name); }
}
