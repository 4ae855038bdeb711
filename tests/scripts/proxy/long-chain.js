// Whether forwarding takes stack is up to the Rust compiler, so the right answer will do as well as a RangeError.
let proxy = { x: 1 };
for (let count = 0; count < 200000; count++) proxy = new Proxy(proxy, Object.prototype);
for (const use of [() => proxy.x === 1, () => "x" in proxy, () => Object.keys(proxy)[0] === "x"]) {
  try {
    console.log(use());
  } catch (error) {
    console.log(error instanceof RangeError);
  }
}
