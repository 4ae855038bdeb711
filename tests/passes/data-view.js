// A DataView's accessors are a bounds check and one access.
// LoadTyped(Uint16, BigEndian): 1
// StoreTyped(BigUint64, LittleEndian): 1
// Call: 0
function f(view, offset) {
  view.setBigUint64(offset, BigInt(view.getUint16(offset)), true);
}
function run() {
  f(new DataView(new ArrayBuffer(16)), 3);
}
