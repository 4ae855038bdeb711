// [[Get]] and [[Set]] of a proxy, for a key that is no index. Each access that meets a proxy calls its own copy.
// So the trap is cached and inlined like any call, and a deopt inside it still comes back to check the invariants.

/** @param {string | symbol} key @param {unknown} receiver @returns {unknown} */
function get(key, receiver) {
  const handler = this.$handler,
    target = this.$target;
  // Once it is revoked, the runtime throws.
  if (handler === null) return $GetSuper(this, key, receiver);
  const trap = handler.get;
  if (trap === undefined || trap === null) return $GetSuper(target, key, receiver);
  if (typeof trap !== "function") $ThrowTypeError(trap, " is not a function");
  const value = $Call(trap, handler, target, key, receiver);
  $CheckGetTrap(target, key, value);
  return value;
}

/** @param {string | symbol} key @param {unknown} value @param {boolean} strict @returns {void} */
function set(key, value, strict) {
  const handler = this.$handler,
    target = this.$target;
  if (handler === null) return $SetSuper(this, key, this, value, strict);
  const trap = handler.set;
  if (trap === undefined || trap === null) return $SetSuper(target, key, this, value, strict);
  if (typeof trap !== "function") $ThrowTypeError(trap, " is not a function");
  if ($Call(trap, handler, target, key, value, this)) $CheckSetTrap(target, key, value);
  else if (strict) $ThrowTypeError("'set' on proxy: trap returned falsish for property '", key, "'");
}
