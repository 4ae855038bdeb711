"use strict";
function attempt(operation) {
  try {
    console.log(operation());
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
const frozen = Object.freeze({ x: 1 });
const closed = Object.preventExtensions({ x: 1 });
const setterOnly = Object.defineProperty({}, "x", { set() {} });
const lying = (target, trap, answer) => new Proxy(target, { [trap]: () => answer });

attempt(() => lying(frozen, "get", 2).x);
attempt(() => lying(frozen, "get", 1).x);
attempt(() => Reflect.get(lying(setterOnly, "get", 2), "x"));
attempt(() => (lying(frozen, "set", true).x = 2));
attempt(() => (lying({}, "set", false).x = 2));
attempt(() => (lying({}, "set", false)[0] = 2));
attempt(() => "x" in lying(frozen, "has", false));
attempt(() => "x" in lying(closed, "has", false));
attempt(() => delete lying(frozen, "deleteProperty", true).x);
attempt(() => delete lying({}, "deleteProperty", false).x);
attempt(() => Object.keys(lying(frozen, "ownKeys", [])));
attempt(() => Object.keys(lying(closed, "ownKeys", ["x", "y"])));
attempt(() => Object.keys(lying({}, "ownKeys", ["x", "x"])));
attempt(() => Object.keys(lying({}, "ownKeys", [1])));
attempt(() => Object.getPrototypeOf(lying(closed, "getPrototypeOf", null)));
attempt(() => Object.getPrototypeOf(lying({}, "getPrototypeOf", 1)));
attempt(() => Object.setPrototypeOf(lying(closed, "setPrototypeOf", true), null));
attempt(() => Object.isExtensible(lying({}, "isExtensible", false)));
attempt(() => Object.preventExtensions(lying({}, "preventExtensions", true)));
attempt(() => Object.preventExtensions(lying({}, "preventExtensions", false)));
attempt(() => Object.getOwnPropertyDescriptor(lying(frozen, "getOwnPropertyDescriptor", undefined), "x"));
attempt(() => Object.getOwnPropertyDescriptor(lying({}, "getOwnPropertyDescriptor", { value: 1 }), "x"));
attempt(() => Object.getOwnPropertyDescriptor(lying(frozen, "getOwnPropertyDescriptor", { value: 2 }), "x"));
attempt(() => Object.defineProperty(lying(closed, "defineProperty", true), "y", {}));
attempt(() => Object.defineProperty(lying({}, "defineProperty", true), "y", { configurable: false }));
attempt(() => new (lying(class {}, "construct", 1))());
attempt(() => new Proxy({}, null));
attempt(() => Proxy({}, {}));

const { proxy, revoke } = Proxy.revocable(function () {}, {});
revoke();
revoke();
attempt(() => typeof proxy);
for (const use of [() => proxy.x, () => (proxy.x = 1), () => proxy(), () => Array.isArray(proxy)]) attempt(use);

function chain(length, object) {
  for (let count = 0; count < length; count++) object = new Proxy(object, {});
  return object;
}
attempt(() => [chain(1000, { x: 1 }).x, chain(1000, () => 2)(), Object.keys(chain(1000, { x: 1 }))].join());
const endless = new Proxy({}, { getPrototypeOf: () => endless });
attempt(() => endless instanceof Array);
const circular = {};
Object.setPrototypeOf(circular, new Proxy(circular, {}));
attempt(() => circular.missing);
