// flags: --gc-stress 7
// The map of an object that is being allocated survives a collection, even if nothing else has it.
const buffer = new ArrayBuffer(32), kept = [];
for (let i = 0; i < 300; i++) {
  class Bytes extends Uint8Array {}
  kept.push(new Bytes(buffer, 1, 9), Object.create({ i }));
  for (let j = 0; j < i % 7; j++) kept.push({ [`key${i}`]: j });
}
console.log(kept.filter(item => item instanceof Uint8Array && item.length === 9).length);
