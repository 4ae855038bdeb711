// The ChaCha20 key stream: additions that wrap, rotations and exclusive ors.
const rotate = (word, bits) => (word << bits) | (word >>> (32 - bits));
function quarterRound(state, a, b, c, d) {
  state[d] = rotate(state[d] ^ (state[a] = (state[a] + state[b]) | 0), 16);
  state[b] = rotate(state[b] ^ (state[c] = (state[c] + state[d]) | 0), 12);
  state[d] = rotate(state[d] ^ (state[a] = (state[a] + state[b]) | 0), 8);
  state[b] = rotate(state[b] ^ (state[c] = (state[c] + state[d]) | 0), 7);
}
function run() {
  const input = Int32Array.from({ length: 16 }, (_, n) => n * 0x01010101), state = new Int32Array(16);
  let digest = 0;
  for (input[12] = 0; input[12] < 30000; input[12]++) {
    state.set(input);
    for (let round = 0; round < 10; round++) {
      for (let n = 0; n < 4; n++) quarterRound(state, n, 4 + n, 8 + n, 12 + n);
      for (let n = 0; n < 4; n++) quarterRound(state, n, 4 + ((n + 1) & 3), 8 + ((n + 2) & 3), 12 + ((n + 3) & 3));
    }
    for (let n = 0; n < 16; n++) digest ^= state[n] + input[n];
  }
  return digest;
}
const EXPECTED = -1762705699;
