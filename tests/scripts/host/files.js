// flags: --allow-fs-write=$TMPDIR
const fs = require("fs"), path = require("path"), { pathToFileURL } = require("url");
const root = fs.realpathSync(fs.mkdtempSync(path.join(require("os").tmpdir(), "files é-")));
const at = (name) => path.join(root, name);
const show = (...values) => console.log(require("util").format(...values).replaceAll(root, "ROOT"));
const attempt = (work) => { try { show(work()); } catch (error) { show(error.code, error.syscall, error.message); } };

show(fs.mkdirSync(at("a/b/c"), { recursive: true }), fs.mkdirSync(at("a/b"), { recursive: true }));
fs.writeFileSync(at("a/one.txt"), "héllo");
fs.appendFileSync(pathToFileURL(at("a/one.txt")), "0d0a", "hex");
fs.writeFileSync(Buffer.from(at("a/b/two.bin")), new Uint16Array([1, 2, 3]).subarray(1), { mode: 0o600 });
fs.copyFileSync(at("a/one.txt"), at("copy"));
fs.renameSync(at("copy"), at("a/Moved"));
show(fs.readFileSync(at("a/Moved")), [fs.readFileSync(at("a/one.txt"), { encoding: "latin1" })], fs.readFileSync(at("a/b/two.bin"), "base64"));
show(fs.readdirSync(at("a")), fs.readdirSync(root, { recursive: true }).sort().join());
show(fs.readdirSync(at("a/b"), { withFileTypes: true }).map((it) => [it.name, it.parentPath, it.isFile(), it.isDirectory()].join()).join(" "));
const stats = fs.statSync(at("a/b/two.bin"));
show(stats.size, stats.mode.toString(8), stats.isFile(), stats.isSymbolicLink(), Math.abs(stats.mtime - Date.now()) < 6e5, stats instanceof fs.Stats);
show(fs.existsSync(at("a")), fs.existsSync(at("z")), fs.statSync(at("z"), { throwIfNoEntry: false }), fs.realpathSync.native(at("a") + "/b/.."));

const fd = fs.openSync(at("log"), "w+"), buffer = Buffer.alloc(6, ".");
show(fs.writeSync(fd, "0123€"), fs.writeSync(fd, Buffer.from("abcd"), 1, 2), fs.writeSync(fd, "X", 0), fs.fstatSync(fd).size);
show(fs.readSync(fd, buffer, 1, 3, 0), fs.readSync(fd, buffer, { offset: 4, position: 7 }), `${buffer}`, fs.readSync(fd, buffer));
fs.closeSync(fd);
fs.writeSync(1, "straight to stdout\n");

for (const work of [
  () => fs.readFileSync(at("z")), () => fs.readFileSync(root), () => fs.readdirSync(at("log")), () => fs.statSync(at("log/x")), () => fs.accessSync(at("z")),
  () => fs.mkdirSync(at("a")), () => fs.mkdirSync(at("y/z")), () => fs.mkdirSync(at("log"), { recursive: true }), () => fs.mkdirSync(at("log/x"), { recursive: true }),
  () => fs.writeFileSync(at("log"), "", { flag: "wx" }), () => fs.renameSync(at("z"), at("y")), () => fs.rmdirSync(at("a")), () => fs.unlinkSync(at("z")),
  () => fs.rmSync(at("a")), () => fs.rmSync(at("z")), () => fs.rmSync(at("z"), { force: true }), () => fs.closeSync(fd), () => fs.readSync(fd, buffer),
  () => fs.readFileSync(null), () => fs.readFileSync("a\0b"), () => fs.readFileSync(at("log"), "morse"), () => fs.writeFileSync(at("log"), 1),
  () => fs.openSync(at("log"), "q"), () => fs.readFile(at("log")), () => fs.readFileSync(at("log"), "utf8"),
]) attempt(work);

fs.rmSync(root, { recursive: true });
show(fs.existsSync(root));
