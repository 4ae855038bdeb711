export const meta = import.meta;
export default `a
b`;
