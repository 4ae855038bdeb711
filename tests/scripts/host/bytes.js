const show = (...values) => console.log(...values);
const attempt = (work) => { try { show(work()); } catch (error) { show(error.name, error.code, error.message); } };
const ENCODINGS = ["utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url"];
for (const text of ["", "plain", "é€😀\ud800", "aGk_-w==", "a G\nk=aGk=", "c0FFee1", "0g12"]) {
  show(ENCODINGS.map((name) => `${Buffer.from(text, name).toString("hex")}/${Buffer.byteLength(text, name)}`).join(" "));
}
const odd = Buffer.from([0xef, 0xbb, 0xbf, 0x41, 0xff, 0xe2, 0x82, 0xf0, 0x9f, 0x98, 0x80]);
show(ENCODINGS.map((name) => escape(odd.toString(name.toUpperCase()))));
const long = Buffer.alloc(70000, "é€x");
show(ENCODINGS.map((name) => Buffer.from(long.toString(name), name).equals(long)), long.lastIndexOf("€x"));
show(odd.toString("hex", 2, 4), odd.toString("hex", -1, 1), odd.toString("hex", 9, 99), odd.toString("hex", 4, 2));
show(odd, Buffer.alloc(0), Buffer.alloc(52, 7), [Buffer.of(1, 257)], Object.assign(Buffer.from("a"), { note: "x" }), `${Buffer.from("hi")}`);
show(JSON.stringify(odd.subarray(-2)), Buffer.from(odd.subarray(3, 5).toJSON()), Buffer.from(new Uint16Array([1, 258])), Buffer.from(new String("s")));
show(odd instanceof Uint8Array, Buffer.isBuffer(odd.map((byte) => byte)), Buffer.isBuffer(new Uint8Array(1)), Buffer.isEncoding("UCS-2"), Buffer.isEncoding("x"));

const memory = new ArrayBuffer(8), shared = Buffer.from(memory, 2, 4);
shared.slice(1, -1).fill(9);
show(new Uint8Array(memory), shared.byteOffset, Buffer.concat([shared, Uint8Array.of(5)], 7), Buffer.concat([shared, shared], 3));
const target = Buffer.alloc(6, ".");
show(target.write("€€€", 1), target, target.write("abc", 3, "utf16le"), target.write("😀", 0, 3), target.write("ffee", 4, 1, "hex"), target);
show(Buffer.alloc(7, "abc"), Buffer.alloc(5).fill("0102", 1, 4, "hex"), Buffer.alloc(3).fill(odd), Buffer.alloc(2, 1).fill(""));
const letters = Buffer.from("abcabcab");
show(letters.copy(letters, 1, 0, 3), `${letters}`, letters.copy(target, 5), letters.copy(target, 9));
show(["bc", 98, "", "zz", Buffer.from("ab")].map((it) => [letters.indexOf(it), letters.indexOf(it, -3), letters.lastIndexOf(it), letters.lastIndexOf(it, 2)].join()));
show(letters.includes("6162", "hex"), [long, letters, odd, long.subarray(0, 40)].sort(Buffer.compare).map((it) => it.length), letters.compare(letters, 1, 3, 6, 8));
show(Buffer.from("abcdefgh").swap16().swap32().swap64().toString());

const numbers = Buffer.alloc(9);
for (const [type, value] of [["UInt16", 0xfedc], ["Int16", -2], ["UInt32", 0xfedcba98], ["Int32", -70000.5], ["Float", 0.1], ["Double", -1e-300]]) {
  for (const order of ["LE", "BE"]) show(numbers.fill(0)[`write${type}${order}`](value, 1), numbers, numbers[`read${type}${order}`](1));
}
show(numbers.writeInt8(-3), numbers.readUint8(), numbers.readInt8(), numbers.writeIntBE(-(2 ** 40) - 5, 0, 6), numbers.readIntBE(0, 6), numbers.readUIntLE(1, 3));
let sum = 0;
for (let at = 0; at < 20000; at += 4) sum += long.readUInt32BE(at) % 7 + long.readInt16LE(at + 1);
show(sum);

for (const work of [
  () => numbers.readUInt32LE(6), () => numbers.readUInt8(0.5), () => numbers.readInt8("0"), () => Buffer.alloc(1).readDoubleBE(),
  () => numbers.writeUInt8(256), () => numbers.writeUIntLE(2 ** 48, 0, 6), () => numbers.readIntLE(0, 7), () => numbers.write("a", 10),
  () => Buffer.from(5), () => Buffer.from("a", "morse"), () => odd.toString("morse"), () => Buffer.alloc("1"), () => Buffer.concat([1]),
  () => Buffer.from(memory, 9), () => Buffer.alloc(2, "zz", "hex"), () => odd.swap16(), () => odd.equals("a"),
  () => btoa("héllo"), () => btoa("€"), () => atob(" aOls\nbG8"), () => atob("a"), () => atob("a*=="),
]) attempt(work);

const encoder = new TextEncoder(), room = new Uint8Array(5);
show(encoder.encode("é\ud800"), encoder.encodeInto("a😀b", room), encoder.encodeInto("ab😀", room), encoder.encoding, new TextDecoder("latin1").encoding);
show([undefined, "utf-16le", "latin1"].map((label) => escape(new TextDecoder(label).decode(odd))), escape(new TextDecoder("utf8", { ignoreBOM: true }).decode(odd)));
const decoder = new TextDecoder();
show([...Buffer.from("a€😀")].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })), decoder.decode(new DataView(memory, 3, 1)), decoder);
attempt(() => new TextDecoder("utf-8", { fatal: true }).decode(odd));
attempt(() => new TextDecoder("morse"));
const { StringDecoder } = require("string_decoder");
for (const name of ["utf8", "utf16le", "base64"]) {
  const pieces = new StringDecoder(name), bytes = Buffer.from("a€😀", name === "base64" ? "utf8" : name);
  show([...bytes].map((byte) => pieces.write(Buffer.of(byte))).join(name === "utf16le" ? "" : "|"), pieces.end());
}

const filled = crypto.getRandomValues(new Uint32Array(8));
show(new Set(filled).size > 4, /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/.test(crypto.randomUUID()));
attempt(() => crypto.getRandomValues(new Float64Array(1)));
attempt(() => crypto.getRandomValues(new Uint8Array(65537)));
const nodeCrypto = require("node:crypto");
show(nodeCrypto.randomBytes(3).length, nodeCrypto.randomFillSync(Buffer.alloc(40), 1, 38).at(-1));
