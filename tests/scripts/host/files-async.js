// flags: --allow-fs-write=$TMPDIR
const fs = require("fs"), fsp = require("fs/promises"), path = require("path"), util = require("util");
const assert = require("assert"), events = require("events"), readline = require("readline");
const root = fs.mkdtempSync(path.join(require("os").tmpdir(), "async-"));
const at = (name) => path.join(root, name);
const show = (...values) => console.log(util.format(...values).replaceAll(root, "ROOT"));
const failure = (promise) => promise.then(() => show("no failure"), (error) => show(error.code, error.message));

async function files() {
  await new Promise((done) => {
    fs.writeFile(at("a"), "one\r\ntwo€\rthree\n\nlast", (...results) => {
      show("written", results);
      setTimeout(() => done(show("timer")));
      setImmediate(show, "immediate");
    });
    process.nextTick(show, "tick");
  });
  show(await util.promisify(fs.readFile)(at("a"), "hex"), await util.promisify(fs.exists)(at("z")), fs.promises === fsp);
  await fsp.mkdir(at("d/e"), { recursive: true });
  await fsp.writeFile(at("d/list"), Buffer.from("ab"));
  await fsp.appendFile(at("d/list"), "c");
  await fsp.rename(at("d/list"), at("d/abc"));
  show(await fsp.readdir(at("d")), await fsp.readFile(at("d/abc")), (await fsp.stat(at("d"))).isDirectory());
  const handle = await fsp.open(at("d/abc"), "r+");
  show((await handle.write("X", 1)).bytesWritten, (await handle.read(Buffer.alloc(4), 0, 4, 0)).buffer, await handle.readFile("utf8"));
  await handle.close();
  for (const work of [() => handle.stat(), () => fsp.readFile(at("z")), () => fsp.unlink(1)]) await failure(work());
}

async function sources() {
  const stream = fs.createReadStream(at("a"), { encoding: "utf8", highWaterMark: 3, start: 5, end: 12 }), log = [];
  for (const type of ["open", "end"]) stream.on(type, () => log.push(type));
  stream.on("data", (text) => {
    log.push(text);
    stream.pause();
    setImmediate(() => stream.resume());
  });
  await events.once(stream, "close");
  show(log, stream.bytesRead);

  const pulled = fs.createReadStream(at("a"), { highWaterMark: 4 }), pieces = [];
  pulled.on("readable", () => {
    for (let piece; (piece = pulled.read(6)) !== null; ) pieces.push(piece.length);
  });
  await events.once(pulled, "end");
  show(pieces, Buffer.concat(await Array.fromAsync(fs.createReadStream(at("a"), { highWaterMark: 5 }))).length);
  await failure(Array.fromAsync(fs.createReadStream(at("z"))));
  await failure(events.once(fs.createReadStream(root).resume(), "end"));

  for (const highWaterMark of [1, 100]) {
    show(await Array.fromAsync(readline.createInterface({ input: fs.createReadStream(at("a"), { highWaterMark }), crlfDelay: Infinity })));
  }
  show((await Array.fromAsync((await fsp.open(at("a"))).readLines())).length);
  const asker = require("readline/promises").createInterface({ input: fs.createReadStream(at("a")), output: process.stdout });
  show(await asker.question("name? "));
  asker.close();
  await failure((async () => asker.question("again? "))());
}

async function promises() {
  const emitter = new events();
  process.nextTick(() => [emitter.emit("n", 1, 2), emitter.emit("n", 3), emitter.emit("error", new Error("stop"))]);
  await failure((async () => { for await (const args of events.on(emitter, "n")) show(args); })());
  show(emitter.eventNames());

  await assert.rejects(Promise.reject(new RangeError("far")), { name: "RangeError", message: /f/ });
  await assert.doesNotReject(async () => {});
  await failure(assert.rejects(async () => {}, TypeError));
  await failure(assert.rejects(Promise.reject(new Error("x")), TypeError));
  await failure(assert.rejects(() => 1));
  await failure(assert.rejects(1));
  await failure(assert.rejects(() => { throw new Error("at once"); }));
  await failure(assert.doesNotReject(Promise.reject(new Error("x"))));
}

files().then(sources).then(promises).then(() => fsp.rm(root, { recursive: true }));
