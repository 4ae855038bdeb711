const util = require("node:util");
const value = { b: [3, 1], get a() { return 1; }, c: new Map([["z", { y: { x: {} } }], ["k", 0]]) };
for (const options of [undefined, { sorted: true, depth: null }, { getters: true, depth: 0 }, { compact: 1, depth: 3 }, { compact: false, depth: 1 }]) {
  console.log(util.inspect(value, options));
}
console.log(util.inspect([[[[1]]]], false, null), util.format("%s=%d", "a", "1", [2]), util.isDeepStrictEqual([1], [1]));

const custom = { [util.inspect.custom]: () => "custom" };
console.log(custom, Object.create({ __proto__: null, a: 1 }));
console.dir(custom);
console.table(new Map([["a", 1]]).entries());
console.table(new Set(["a"]).values());
console.clear();

console.log(require("perf_hooks").performance === performance, require("console") === console, module.parent);
console.log(process.platform, process.pid > 0, process.uptime() > 0, process.stdin.fd, process.stderr.fd);
try { require("fs").readFileSync("absent.txt", "utf8"); } catch (error) { console.log({ ...error }); }
try { require([]); } catch (error) { console.log(error.message); }
try { require("./absent"); } catch (error) { console.log(error.message.replace(__dirname, "")); }
