exports.leaf = "green";
