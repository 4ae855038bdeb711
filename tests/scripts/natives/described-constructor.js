// flags: --allow-natives-syntax
// The message of a failing built-in names its receiver's constructor. That must not move the constructor's fields.
function read(f, receiver) {
  const first = f.first;
  let message = "";
  try {
    receiver.get(1);
  } catch (error) {
    message = error;
  }
  return [first, f.second, message];
}
function attempt(isOwnConstructor) {
  const f = function (a, b) {};
  f.first = 10;
  f.second = 20;
  const receiver = { get: Map.prototype.get, constructor: isOwnConstructor ? f : Object };
  return read(f, receiver).join();
}
%PrepareFunctionForOptimization(read);
for (let i = 0; i < 2; i++) attempt(false);
%OptimizeFunctionOnNextCall(read);
console.log(attempt(false));
console.log(attempt(true));
