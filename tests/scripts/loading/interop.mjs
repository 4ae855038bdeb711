// Each kind of module, loaded from each other kind, and the errors of those that cannot be.
import { createRequire, isBuiltin } from "node:module";
import process, { platform } from "node:process";
import data from "./interop.files/data.json" with { type: "json" };
import "./interop.files/cycle.mjs";

const require = createRequire(import.meta.url);
const file = (name) => `./interop.files/${name}`;
const outcome = async (work) => { try { return await work(); } catch (error) { return `${error.name} ${error.code}`; } };

for (const name of ["named.cjs", "literal.cjs", "forward.cjs", "typed/old.cts", "typed/bare", "detected.js"]) {
  const namespace = await import(file(name));
  console.log(name, Object.entries(namespace).map(([key, value]) => `${key}=${value}`).join());
}
await import(file("detected-await.js"));
console.log(globalThis.awaited, data === require(file("data.json")), platform === process.platform, require(file("folder")));

const counter = require(file("counter.mjs"));
counter.default();
console.log(Object.keys(counter), counter.count, (await import(file("counter.mjs"))).count, (await import(file("counter.mjs?again"))).count);
console.log(require(file("whole.mjs")), require(file("detected.js")) === await import(file("detected.js")));

const { meta, default: lines } = await import(file("dé jà/a%23b.mjs"));
console.log(Object.keys(meta), meta.main, import.meta.main, JSON.stringify(lines));
console.log(meta.url.split("/").slice(-2), meta.filename.slice(meta.dirname.length), meta.resolve("./absent.js").split("/").pop(), meta.resolve("fs"));
console.log((await import("data:text/javascript,export default 6%20*%207")).default, isBuiltin("node:fs"), isBuiltin("leaf"));
console.log(require.resolve("./leaf", { paths: [`${import.meta.dirname}/interop.files`] }) in require.cache);

const inner = createRequire(new URL(file(""), import.meta.url));
const failures = {
  "no ending": () => import(file("leaf")),
  "a folder": () => import(file("folder")),
  "text": () => import(file("notes.txt")),
  "no attribute": () => import(file("data.json")),
  "wrong attribute": () => import(file("leaf.js"), { with: { type: "json" } }),
  "unknown attribute": () => import(file("leaf.js"), { with: { colour: "red" } }),
  "unknown scheme": () => import("gopher:hole"),
  "unknown built-in": () => import("node:absent"),
  "enum": () => import(file("typed/enum.ts")),
  "asynchronous": () => require(file("awaits.mjs")),
  "query": () => require(file("leaf.js?x")),
  "empty": () => require(""),
  "bad package": () => inner("broken"),
  "types in a package": () => inner("typed/index.ts"),
};
for (const [name, work] of Object.entries(failures)) console.log(name, "->", await outcome(work));
