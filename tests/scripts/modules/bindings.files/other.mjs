export const clash = 4, other = 5;
export default class {}
