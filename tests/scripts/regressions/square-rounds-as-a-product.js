// Each of these squares lies halfway between two doubles.
const square = (x) => x ** 2;
const power = (x, y) => Math.pow(x, y);
let differences = 0;
for (let x = 106174901; x < 106175001; x += 2) differences += (square(x) !== x * x) + (power(x, 2) !== x * x);
console.log(differences, square(106174977), [0, -0, 2, -1, Infinity, -Infinity].map((x) => power(x, 0.5)));
