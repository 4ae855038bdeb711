const first = require("./modules/first");
console.log(first, first === require("./modules/../modules/first.js"), require.main === module, this === exports);
console.log(require("./modules/data"), require("./modules/folder"), require("./modules/package"));
console.log(__filename === `${__dirname}/require.js`, require.resolve("./modules/data") === `${__dirname}/modules/data.json`);

delete require.cache[require.resolve("./modules/first")];
console.log(require("./modules/first") === first);
for (const request of ["./modules/absent", "no-such-package", "./modules/throws", "./modules/throws", "./modules/broken.json", 5]) {
  try { require(request); } catch (error) { console.log(error.name, error.code); }
}

const fs = require("fs");
console.log(fs === require("node:fs"), fs.readFileSync(`${__dirname}/modules/data.json`, { encoding: "utf-8" }));
for (const path of ["absent.txt", __dirname]) {
  try { fs.readFileSync(path, "utf8"); } catch (error) { console.log(error.code, error.message); }
}

const realm = require("vm").runInNewContext("var own = [1]; ({ own, Array, host: typeof require })");
console.log(realm.own, realm.own instanceof Array, realm.own instanceof realm.Array, realm.host, typeof own);
const start = process.hrtime(), [seconds, nanoseconds] = process.hrtime(start);
console.log(start.length, seconds >= 0, nanoseconds >= 0 && nanoseconds < 1e9, performance.now() <= performance.now(), process.exitCode);
