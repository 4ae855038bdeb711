// `Error.prepareStackTrace` and the call sites that it is given.
"use strict";
const original = Error.prepareStackTrace;
const questions = ["getTypeName", "getFunctionName", "getMethodName", "getLineNumber", "getColumnNumber", "getThis",
  "isToplevel", "isConstructor", "isNative", "isEval"];
function plain() { return new Error().stack; }
class Maker {
  constructor() { this.sites = [1].map(() => plain())[0]; }
  make() { return new Maker().sites; }
}
Error.prepareStackTrace = (error, sites) => sites;
const maker = new Maker();
let sites;
for (let i = 0; i < 100; i++) sites = maker.make();
for (const site of sites.slice(0, 5)) console.log(questions.map((name) => String(site[name]())).join(" "));
console.log(sites[0].getEnclosingLineNumber(), sites[0].getFileName() === __filename, String(sites[0]) === `plain (${__filename}:6:27)`);
try { sites[0].getFileName.call({}); } catch (error) { console.log(error.message); }

Error.prepareStackTrace = (error, sites) => `${original(error, [sites[0].getFunctionName()])} / ${new Error("inner").stack.split("\n")[0]}`;
console.log(plain());
Error.prepareStackTrace = () => { throw "from the hook"; };
const error = new Error("later");
try { error.stack; } catch (thrown) { console.log(thrown); }
Error.prepareStackTrace = undefined;
console.log(error.stack.split("\n")[0]);
