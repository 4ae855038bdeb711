// Every form of import and export, and the ways in which linking fails.
import unnamed, { counter, bump, a, c, "not a name" as three } from "./bindings.files/values.mjs";
import * as barrel from "./bindings.files/barrel.mjs";
import data from "./bindings.files/data.json" with { type: "json" };
import { early, late } from "./bindings.mjs";

const attempt = (run) => { try { return run(); } catch (error) { return `${error.name}: ${error.message}`; } };
console.log(attempt(() => early()), attempt(() => late).split(":")[0]);
function hoisted() { return "hoisted"; }
let declared = 1;
export { hoisted as early, declared as late };

console.log(unnamed.name, barrel.default.name, barrel.Other.name, a, c, three, data, this);
console.log(Object.keys(barrel), barrel.self.self === barrel, barrel.again === bump);
let sum = 0;
for (let turn = 0; turn < 500; turn++) sum += bump() + counter + barrel.counter;
console.log(sum, attempt(() => counter++), eval("counter + late"));
console.log(import.meta === import.meta, Object.getPrototypeOf(import.meta), attempt(() => eval("import.meta")));

for (const name of ["ambiguous", "missing", "circular", "missing"]) {
  await import(`./bindings.files/${name}.mjs`).catch((error) => console.log(error.name, error.message));
}
const failures = [["./bindings.files/invalid.mjs"], [Symbol()], ["", 1], ["", { with: 1 }], ["", { with: { type: 1 } }]];
for (const [specifier, options] of failures) await import(specifier, options).catch((error) => console.log(error.name));
const json = await import("./bindings.files/data.json", { with: { type: "json" } });
console.log(json.default === data, barrel === await eval("import('./bindings.files/barrel.mjs')"));
console.log(barrel === await new Function("name", "return import(name)")("./bindings.files/barrel.mjs"));
