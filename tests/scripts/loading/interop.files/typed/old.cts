const n: number = 7;
exports.n = n as number;
