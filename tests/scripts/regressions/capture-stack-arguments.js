function fnCut(target, below) {
  try { Error.captureStackTrace(target, below); } catch (error) { return error.name; }
  return target.stack.includes("fnCut");
}
console.log(fnCut({}, new Proxy(fnCut, {})), fnCut({}, Error.captureStackTrace), fnCut({}, Math.max), fnCut({}, fnCut));
console.log(fnCut(new Proxy({}, {})), fnCut(Object.freeze({})), fnCut(1));
