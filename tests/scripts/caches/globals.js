// Sites hold a global's cell, and must let go when the global is redefined.
const read = () => subject, write = (value) => { subject = value; }, probe = () => typeof subject;
const writeStrictly = (value) => { "use strict"; subject = value; };
const attempt = (work) => { try { return String(work()); } catch (error) { return error.name; } };
function show(title) {
  for (let i = 0; i < 3; i++) attempt(read), probe();
  console.log(title, ...[read, probe, () => writeStrictly(7), read, () => write(8), read].map(attempt));
}
const define = (descriptor) => Object.defineProperty(globalThis, "subject", { configurable: true, ...descriptor });

show("absent");
show("assigned");
define({ value: "fixed", writable: false });
show("read-only");
let backing = 0.5;
define({ get: () => backing, set(value) { backing = value * 2; } });
show("accessor");
delete globalThis.subject;
Object.prototype.subject = "inherited";
console.log(read(), write("own"), read(), {}.subject);
delete Object.prototype.subject;
delete globalThis.subject;
show("deleted");
