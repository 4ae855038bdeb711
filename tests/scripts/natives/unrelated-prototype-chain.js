// A change to one prototype ends the optimized code that looked through it, and no other.
class Animal {
  legs() {
    return 4;
  }
}
class Dog extends Animal {}
class Shape {
  sides() {
    return 3;
  }
}
class Triangle extends Shape {}

const legs = (dog) => dog.legs();
const sides = (triangle) => triangle.sides();
for (const [read, object] of [[legs, new Dog()], [sides, new Triangle()]]) {
  %PrepareFunctionForOptimization(read);
  read(object);
  read(object);
  %OptimizeFunctionOnNextCall(read);
  read(object);
}
console.log(%ActiveTierIsTurbofan(legs), %ActiveTierIsTurbofan(sides));
Dog.prototype.legs = () => 3;
console.log(%ActiveTierIsTurbofan(legs), %ActiveTierIsTurbofan(sides));
console.log(legs(new Dog()), sides(new Triangle()));
