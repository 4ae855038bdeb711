function show(work) {
  try { console.log(work()); } catch (error) { console.log(error.name, error.code, error.message); }
}
const decoder = new TextDecoder("latin1", { fatal: true });
console.log(new TextEncoder(), decoder, `${decoder}${new TextEncoder()}`, JSON.stringify([decoder, new TextEncoder()]));

const error = new DOMException("late", { name: "TimeoutError", cause: 1 });
console.log(Object.getOwnPropertyNames(error), error.code, error.cause, error.stack.split("\n")[0], Object.prototype.toString.call(error));
console.log(Object.entries(DOMException).join(" "), error.ABORT_ERR, new DOMException().name, DOMException.length);
console.log(["NotFound", "InUseAttribute", "URLMismatch", "Validation", "Other"].map((name) => new DOMException("", `${name}Error`).code));

const params = new URLSearchParams("a=1&b=2"), keys = params.keys();
console.log(params.entries(), keys.next(), keys, `${keys}`, new URLSearchParams().values(), params.values().map(Number).toArray());
console.log(`${new URLSearchParams(null)}`);
for (const method of ["get", "getAll", "has", "delete"]) show(() => params[method]());
