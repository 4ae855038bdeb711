exports.early = 1;
exports.second = require("./second");
exports.isMain = require.main === module;
