var _leaf = require("./leaf.js");
Object.keys(_leaf).forEach(function (key) {
  if (key === "default" || key === "__esModule") return;
  exports[key] = _leaf[key];
});
