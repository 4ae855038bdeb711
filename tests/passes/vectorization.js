// The first loop is a map with a reduction. The second would reorder a floating-point sum, so it stays scalar.
// after a vector loop: 1, or 0 without vectorization
function f(out, values, gain) {
  let peak = 0, sum = 0.5;
  for (let i = 0; i < values.length; i++) {
    out[i] = values[i] * gain;
    peak = Math.max(peak, values[i]);
  }
  for (let i = 0; i < out.length; i++) sum += out[i];
  return sum + peak;
}
function run() {
  f(new Float32Array(20), new Int16Array(20).fill(3), 0.3);
}
