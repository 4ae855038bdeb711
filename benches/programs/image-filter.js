// A 3×3 convolution over RGBA pixels.
const WIDTH = 480, HEIGHT = 320;
function convolve(pixels, kernel) {
  const result = new Uint8ClampedArray(pixels.length);
  for (let y = 1; y < HEIGHT - 1; y++) {
    for (let x = 1; x < WIDTH - 1; x++) {
      for (let channel = 0; channel < 3; channel++) {
        let sum = 0;
        for (let dy = -1; dy <= 1; dy++) {
          for (let dx = -1; dx <= 1; dx++) sum += pixels[((y + dy) * WIDTH + x + dx) * 4 + channel] * kernel[dy * 3 + dx + 4];
        }
        result[(y * WIDTH + x) * 4 + channel] = sum;
      }
    }
  }
  return result;
}
function run() {
  const pixels = new Uint8ClampedArray(WIDTH * HEIGHT * 4);
  for (let i = 0; i < pixels.length; i++) pixels[i] = (i * 7 + (i >> 9) * 13) & 255;
  const blurred = convolve(pixels, [1, 2, 1, 2, 4, 2, 1, 2, 1].map((weight) => weight / 16));
  return convolve(blurred, [0, -0.5, 0, -0.5, 3, -0.5, 0, -0.5, 0]).reduce((sum, value) => sum + value, 0);
}
const EXPECTED = 58440695;
