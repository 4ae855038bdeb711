module.exports = module.parent.filename.endsWith("interop.mjs");
