const { inspect, types } = require("util");
function show(work) {
  try { console.log(work()); } catch (error) { console.log(error.name, error.code); }
}
console.log(inspect(process.env) === inspect({ ...process.env }), types.isProxy(process.env), Object.getOwnPropertySymbols(process.env));
for (const change of [{ value: 1, writable: true, enumerable: true, configurable: true }, { value: 2 }, { get() {} }]) {
  show(() => Object.defineProperty(process.env, "DEFINED", change).DEFINED.concat("!"));
}
const heir = Object.create(process.env);
heir.INHERITED = 1;
console.log(Object.hasOwn(heir, "INHERITED"), process.env.INHERITED);
show(() => Object.freeze(process.env));
show(() => require(`file://${__filename}`));

for (const zone of [":Asia/Tokyo", "posix/Asia/Tokyo", "America/New_York", "Etc/GMT-14", "UTC", "", "asia/tokyo", "nowhere", "UTC+3", "GMT-3", "JST-9", "EST5", "UTC0"]) {
  process.env.TZ = zone;
  console.log(zone, new Date(2e12).toString().replace(/GMT\+1400.*/, "GMT+1400"));
}
process.env.TZ = "/usr/share/zoneinfo/Asia/Tokyo";
console.log(new Date(0).getHours());
