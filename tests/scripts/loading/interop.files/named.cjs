exports.a = 1;
module.exports.b = 2;
exports["c d"] = 3;
if (false) exports.never = 4;
// exports.commented = 5;
Object.defineProperty(exports, "__esModule", { value: true });
Object.defineProperty(exports, "read", { enumerable: true, get: function () { return exports.a; } });
Object.defineProperty(exports, "computed", { enumerable: true, get() { return 1 + 1; } });
exports.default = "inner";
