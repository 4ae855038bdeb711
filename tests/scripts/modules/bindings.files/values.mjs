export let counter = 0;
export const bump = () => ++counter;
export var { a, b: [c] } = { a: 1, b: [2] };
export class Shape {}
export default function () {}
const hidden = 3;
export { hidden as "not a name", hidden as "0", hidden as clash };
