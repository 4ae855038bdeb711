// The members of `process` that do not depend on the machine.
console.log(String(process), process === require("node:process"), process instanceof require("events"));
console.log(process.version === `v${process.versions.node}`, typeof process.hrtime.bigint(), process.memoryUsage().heapUsed >= 0);
console.log(Boolean(require("v8").startupSnapshot.isBuildingSnapshot()));
process.env.COUNT = 1;
console.log([process.env.COUNT], delete process.env.COUNT, "COUNT" in process.env);
process.env.TZ = "Asia/Tokyo";
console.log(new Date(0).getHours());

process.stdout.write(new Uint8Array([104, 105, 10]));
process.stdout.write("68690a", "hex", () => console.log("written"));
const { write } = process.stdout;
let captured = "";
process.stdout.write = (text) => (captured += text);
console.log("hidden");
process.stdout.write = write;
console.log(JSON.stringify(captured));

let input = "";
process.stdin.setEncoding("utf8").on("data", (text) => (input += text)).on("end", () => console.log(JSON.stringify(input)));
