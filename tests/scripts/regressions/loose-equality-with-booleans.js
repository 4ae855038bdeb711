// `==` that has seen booleans and numbers must not convert `null` or `undefined` to a number.
function equal(a, b) {
  return a == b;
}
for (const pair of [[null, 0], [undefined, undefined], [null, undefined], [false, null]]) {
  const test = new Function(`return ${equal} // ${pair}`)();
  for (let i = 0; i < 20; i++) test(i & 1 ? true : 0, 1);
  console.log(test(...pair));
}
