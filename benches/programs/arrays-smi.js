// Growing, reading and sorting arrays of small integers.
function shellSort(list) {
  for (let gap = list.length >> 1; gap > 0; gap = Math.floor(gap / 2.3) || (gap > 1 ? 1 : 0)) {
    for (let i = gap; i < list.length; i++) {
      const item = list[i];
      let j = i;
      for (; j >= gap && list[j - gap] > item; j -= gap) list[j] = list[j - gap];
      list[j] = item;
    }
  }
}
function run() {
  const list = [];
  for (let i = 0, seed = 1; i < 150000; i++) list.push((seed = (seed * 75 + 74) % 65537));
  shellSort(list);
  let checksum = 0;
  while (list.length > 0) checksum = (checksum * 31 + list.pop()) % 1000003;
  return checksum;
}
const EXPECTED = 76026;
