const { createHash, createHmac, hash, getHashes } = require("node:crypto");

for (const name of ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-224", "sha512-256"]) {
  console.log(name, getHashes().includes(name), hash(name, ""), createHmac(name, "key").update("é").digest("base64"));
}
console.log(["SHA256", "sha-256", "RSA-SHA256"].map((name) => hash(name, "abc", "base64url")));

// Views count by their bytes, and a long one goes in several steps.
const long = Uint32Array.from({ length: 50001 }, (_, i) => i * 2654435761);
const running = createHash("sha1").update(long.subarray(1)).update("ff00", "hex");
const branch = running.copy().update(new DataView(long.buffer, 5, 9));
console.log(running.digest("hex"), branch.digest(), hash("md5", "\ud800", "buffer"));
for (const key of ["", "k".repeat(200), new ArrayBuffer(3), Buffer.from([1, 2])]) {
  console.log(createHmac("sha256", key).update("text").digest("hex"));
}

const mistakes = [
  () => running.update("more"),
  () => running.digest(),
  () => running.copy(),
  () => createHash(5),
  () => createHash("md5").update(5),
];
for (const mistake of mistakes) {
  try {
    mistake();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}
try {
  createHash("no such thing");
} catch (error) {
  console.log(error instanceof Error);
}
