// </script><script>window.injected = true</script><!-- <script> 𝒳
function square(x) {
  return x * x;
}

function sum(numbers) {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) {
    total += square(numbers[i]);
  }
  return total;
}

const named = { '<img src=x onerror="window.injected = true">'(n) { return n + 1; } };
for (let i = 0; i < 20; i++) {
  sum([1, 2, 3]);
  Object.values(named)[0](i);
}
console.log(sum([40000, 40000]));

const mixed = [1, 2];
mixed[0] = 0.5;
