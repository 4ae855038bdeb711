// Multiplication and Gaussian elimination, on arrays of rows.
const SIZE = 200;
const matrix = (entry) => Array.from({ length: SIZE }, (_, row) => Array.from({ length: SIZE }, (_, column) => entry(row, column)));
function multiply(a, b) {
  return matrix((row, column) => {
    let sum = 0;
    for (let k = 0; k < SIZE; k++) sum += a[row][k] * b[k][column];
    return sum;
  });
}
function lastPivot(rows) {
  for (let pivot = 0; pivot < SIZE; pivot++) {
    for (let row = pivot + 1; row < SIZE; row++) {
      const factor = rows[row][pivot] / rows[pivot][pivot];
      for (let column = pivot; column < SIZE; column++) rows[row][column] -= factor * rows[pivot][column];
    }
  }
  return rows[SIZE - 1][SIZE - 1];
}
function run() {
  const a = matrix((row, column) => 1 / (2 + row + column) + (row === column ? 3 : 0));
  return Math.round(lastPivot(multiply(a, a)) * 1e6);
}
const EXPECTED = 9010547;
