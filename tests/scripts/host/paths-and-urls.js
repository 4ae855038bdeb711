const show = (...values) => console.log(...values);
const attempt = (work) => { try { show(work()); } catch (error) { show(error.name, error.code, error.message); } };
const path = require("path"), url = require("url");
const PATHS = ["", ".", "..", "/", "//", "//a", "/a", "a/", "a//b//", "/a/../..", "../a/./b/..", "./", ".a", "a.", "/x/a.b.c/", "a/.b.c", "..a"];
for (const it of PATHS) {
  const { root, dir, base, ext, name } = path.parse(it);
  show(JSON.stringify([it, path.normalize(it), path.dirname(it), path.basename(it), path.extname(it), path.join("a", it), path.resolve("/r/s", it),
    path.relative("/r/s", path.resolve("/r", it)), root, dir, base, ext, name, path.format(path.parse(it))]));
}
show(path.basename("/a/b.js", ".js"), path.basename("/a/.js", ".js"), path.format({ name: "a", ext: "b" }), path.join(), path.resolve() === process.cwd());
show(path.posix === path, require("path/posix") === path);
attempt(() => path.join("a", 1));
attempt(() => path.resolve(undefined));

const address = new URL("../c d?x=1&y=é+z#top", "HTTPS://me:pw@Bücher.example:443/a/b/");
show(address, JSON.stringify([address]), URL.canParse("nope"), URL.parse("/a", "http://h").href);
address.searchParams.append("x", "a&b=~*");
address.searchParams.sort();
Object.assign(address, { port: "81x", pathname: "/p?q", hash: "", protocol: "http", username: "", password: "", hostname: "[::1]" });
show(`${address}`, address.origin, address.searchParams.getAll("x"));
address.search = "?only";
show([...address.searchParams]);
address.searchParams.delete("only");
show(address.href);
attempt(() => new URL("/relative"));
attempt(() => (address.href = "nope"));

const params = new URLSearchParams("?b=1&a=%zz&b=%F0%9F%98%80&&=&c");
params.set("b", 3);
show(params, params.size, `${params}`, params.get("none"), params.has("a", "%zz"), [...params.keys()], params.values().next().value);
show(`${new URLSearchParams({ a: 1, "b c": [2, 3] })}`, `${new URLSearchParams(new Map([["k", "\ud800"]]))}`, new URLSearchParams(params).size, new URLSearchParams());
attempt(() => new URLSearchParams([["a"]]));

const file = url.pathToFileURL("/a b/#?%\\\n[é]~/");
show(file.href, JSON.stringify(url.fileURLToPath(file)), url.fileURLToPath("file://localhost/x"), url.URL === URL);
for (const bad of ["http://a/b", "file://host/b", "file:///a%2Fb", 1]) attempt(() => url.fileURLToPath(bad));

const os = require("os");
show(JSON.stringify(os.EOL), os.platform() === process.platform, path.isAbsolute(os.tmpdir()), path.isAbsolute(os.homedir()));
