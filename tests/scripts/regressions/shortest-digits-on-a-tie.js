// When two shortest forms are equally near a number, every method takes the even one, as `String` does.
for (const number of [619443922187162.25, 619443922187162.75, -213849368581736.625, 2 ** -25, 0, 0.00012, 1200, 1e21, 5e-324]) {
  console.log(String(number), number.toExponential(), number.toLocaleString());
}
