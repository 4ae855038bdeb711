// The `stream` module, in name only. Many packages derive a class from it as they load, and never make one.
const { lacking } = require("internal/errors");

const names = "Duplex PassThrough Readable Stream Transform Writable finished pipeline";
const members = lacking({}, "stream", names);

module.exports = Object.assign(members.Stream, members);
