const a = 1, other = 2;
module.exports = { a, b: other, ...require("./starred.cjs"), c: String.name, unseen: a };
