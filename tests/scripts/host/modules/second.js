module.exports = { saw: Object.keys(require("./first")) };
return;
