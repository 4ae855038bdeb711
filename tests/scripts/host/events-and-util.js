const show = (...values) => console.log(...values);
const attempt = (work) => { try { show(work()); } catch (error) { show(error.name, error.code, error.message); } };
const EventEmitter = require("events"), util = require("util");

function Old() { EventEmitter.call(this); }
util.inherits(Old, EventEmitter);
const emitter = new Old(), seen = [];
const note = (name) => (...args) => seen.push(`${name}(${args.filter((it) => typeof it !== "function")})`);
const first = note("first"), late = note("late");
emitter.on("newListener", note("new")).on("removeListener", note("removed"));
emitter.on("a", first).once("a", note("once")).prependListener("a", () => emitter.off("a", first).on("a", late));
show(emitter.emit("a", 1, 2), emitter.emit("a"), emitter.emit("b"), emitter.listenerCount("a"), emitter.listenerCount("a", late), emitter.eventNames());
show(emitter.removeAllListeners().eventNames(), seen.join(" "), new EventEmitter().once("x", first).listeners("x")[0] === first, new Old(), Old.super_ === EventEmitter);
attempt(() => emitter.emit("error", new RangeError("loud")));
attempt(() => emitter.emit("error", "text"));
attempt(() => emitter.on("a", 1));
attempt(() => emitter.setMaxListeners(-1));
show(Object.create(EventEmitter.prototype).on("z", first).emit("z"));

const options = { name: { type: "string", short: "n" }, fast: { type: "boolean", short: "f" }, tag: { type: "string", multiple: true, default: ["none"] } };
for (const [line, more] of [
  ["-fnAda --tag=a --tag b"], ["-fn Ada x --no-fast -- -y", { allowPositionals: true, allowNegative: true, tokens: true }],
  ["--other=1 -xy z --name", { strict: false }], ["--other"], ["--other", { allowPositionals: true }], ["-n"], ["-n -f"], ["--fast=1"], ["loose"],
]) attempt(() => util.parseArgs({ args: line.split(" "), options, ...more }));
attempt(() => util.parseArgs({ options: { a: { type: "number" } } }));

const samples = [new Date(), /a/, new Map(), new Set().values(), new Map().keys(), new TypeError(), Object(1), Object(Symbol()), Buffer.alloc(1),
  new DataView(new ArrayBuffer(1)), new ArrayBuffer(1), function* () {}, (function* () {})(), Object.create(Map.prototype), [].values(), null, 1];
for (const sample of samples) show(Object.keys(util.types).filter((name) => util.types[name](sample)).sort().join());
show(util.stripVTControlCharacters("\x1b[1;31mx\x1b[0m"));
show(util.format("%s %s", Buffer.from("text"), new URL("a:b")), util.debuglog("quiet").enabled, util.TextDecoder === TextDecoder);
attempt(() => util.promisify(1));
