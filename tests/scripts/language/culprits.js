// Messages name the expression that is to blame.
const user = { list: [{}], find() {} }, none = undefined, one = 1;
class Account {
  #balance = 0;
  #audit() {}
  static #open() {}
  call() { this.#balance(); }
  static audit(other) { other.#audit(); }
  static open(other) { other.#open(); }
}
for (const run of [
  () => user["save"](), () => user.list[user.list.length - 1].save(1, 2), () => user?.["save"](), () => (none || one)(),
  () => 'text'.shout(), () => [1, "a"].last(), () => ({}).save(), () => new Map().save(), () => (function () {})()(),
  () => user.list
    .map((item) => item)
    .first(),
  () => new (() => {})(), () => new user.find(), () => new Account().call(), () => Account.audit({}), () => Account.open({}),
  () => [...user], () => [...user.find(1)], () => { for (const item of user.items); }, () => { const [first] = user.find(); },
  () => { const { name } = user.find(1); }, () => { const { "full name": name } = none; }, () => { const { name = "" } = none; },
  () => { const { address: { city } } = user; }, () => (({ size = 1 }) => size)(), () => [...(function* () { yield* one; })()],
]) {
  try { run(); } catch (error) { console.log(error.message); }
}
