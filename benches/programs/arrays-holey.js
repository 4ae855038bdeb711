// Arrays that are made by length and filled out of order, so that loads meet holes.
function run() {
  let total = 0;
  for (let round = 0; round < 20; round++) {
    const smallestFactor = new Array(100000);
    for (let n = 2; n < smallestFactor.length; n++) {
      if (smallestFactor[n] !== undefined) continue;
      for (let multiple = n; multiple < smallestFactor.length; multiple += n) smallestFactor[multiple] ??= n;
    }
    for (let n = 0; n < smallestFactor.length; n++) total = (total + (smallestFactor[n] || 0)) % 1000003;
  }
  return total;
}
const EXPECTED = 947465;
