const __exportStar = (from, to) => Object.assign(to, from);
__exportStar(require("./babel.cjs"), exports);
exports.starred = true;
