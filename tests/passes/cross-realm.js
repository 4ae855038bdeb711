// The inlined frame changes the realm, so its call keeps that realm's context. If the frame claimed to
// maintain the native context, the call would get the caller's, and the verifier would stop the run.
// Call[toNumber]: 0, or 1 without inlining
// GenericToNumber: 1
const toNumber = require("node:vm").runInNewContext("(function toNumber(x) { return +x; })");
function f(x) { return toNumber(x); }
const run = () => f("1");
