module.exports = require("./leaf.js");
