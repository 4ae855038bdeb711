// The `$262` object that test262 asks of a host.
(function install() {
  const $262 = {
    global: globalThis,
    evalScript: (text) => %RunScript(text),
    createRealm: () => %RunScriptInNewRealm(`(${install})()`),
    detachArrayBuffer: (buffer) => %ArrayBufferDetach(buffer),
    gc: () => gc(),
  };
  Object.defineProperty(globalThis, "$262", { value: $262, writable: true, configurable: true });
  return $262;
})();
