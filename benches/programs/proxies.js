// Reads and writes through a proxy whose traps count them, as a reactive store's do.
let accesses = 0;
const state = new Proxy(
  { width: 3, height: 4, total: 0 },
  {
    get(target, key, receiver) {
      accesses++;
      return Reflect.get(target, key, receiver);
    },
    set(target, key, value) {
      target[key] = value;
      return true;
    },
  },
);
function run() {
  accesses = 0;
  state.total = 0;
  for (let i = 0; i < 1000000; i++) state.total = (state.total + state.width * state.height + i) % 1000003;
  return state.total + accesses;
}
const EXPECTED = 3999974;
