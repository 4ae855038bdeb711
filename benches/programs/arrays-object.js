// A binary heap of records: element stores that need the write barrier.
function push(heap, item) {
  let at = heap.length;
  for (; at > 0 && heap[(at - 1) >> 1].due > item.due; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
  heap[at] = item;
}
function replaceFirst(heap, item) {
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && heap[child + 1].due < heap[child].due) child++;
    if (heap[child].due >= item.due) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = item;
}
function run() {
  const heap = [];
  for (let id = 0; id < 5000; id++) push(heap, { id, due: (id * 7919) % 10007 });
  for (let i = 0; i < 300000; i++) replaceFirst(heap, { id: heap[0].id, due: heap[0].due + 1 + ((i * 31) % 9973) });
  return heap[0].due + heap[0].id;
}
const EXPECTED = 302229;
