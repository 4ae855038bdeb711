// Each binding is within the limit on arguments, but together they are not.
const some = new Array(50000).fill(0);
let count = function () { return arguments.length; };
for (let i = 0; i < 12; i++) count = count.bind(null, ...some);
try {
  console.log(count());
} catch (error) {
  console.log(error.name);
}
