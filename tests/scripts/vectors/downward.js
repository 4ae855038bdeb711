// Loops that count down, over every length and every small distance between two views.
const digest = (array) => array.reduce((hash, it) => (Math.imul(hash, 31) + it * 8) | 0, 7);
const kernels = {
  scale(x, y, n) { for (let i = n - 1; i >= 0; i--) x[i] = y[i] * 3 + i; },
  shiftUp(x, y, n) { for (let i = n - 1; i > 0; i--) x[i] = x[i - 1]; },
  smear(x, y, n) { for (let i = n - 2; i >= 0; i--) x[i] = y[i + 1] + 1; },
  fixed(x, y, n) { while (n--) x[n] += y[3]; },
  reverse(x, y, n) { for (let i = 0, j = n - 1; i < n; i++, j--) x[i] = y[j]; },
  beside(x, y, n) { for (let i = 0, left = n; left > 0; i++, left--) x[i] = left; },
  lastLarge(x, y, n) { let i = n - 1; for (; i >= 0; i--) if (y[i] > 97) break; return i; },
  pastTheEnd(x, y, n) { let sum = 0; for (let i = 0; i < x.length - n + 3; i++) sum += x[i + 2]; return sum; },
};
for (const [X, Y] of [[Int32Array, Int32Array], [Uint8Array, Uint8Array], [Float64Array, Int16Array]]) {
  for (const [name, source] of Object.entries(kernels)) {
    const kernel = (0, eval)(`(function ${source})`);
    let hash = 0;
    for (let round = 0; round < 170; round++) {
      const memory = new ArrayBuffer(1024), distance = (round % 41) - 20, n = (round * 7) % 61;
      const x = new X(memory, 160, 60), y = new Y(memory, 160 + distance * Y.BYTES_PER_ELEMENT, 60);
      for (let i = 0; i < 60; i++) y[i] = (i * 37) % 101;
      for (let i = 0; i < 60; i++) x[i] = (i * 29) % 103;
      hash = (Math.imul(hash, 33) + (kernel(x, y, n) | 0) + digest(x)) | 0;
    }
    console.log(X.name, name, hash);
  }
}
