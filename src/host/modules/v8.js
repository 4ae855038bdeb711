// The `v8` module. Packages import it to ask whether a snapshot is being built.
const { lacking } = require("internal/errors");

const startupSnapshot = { isBuildingSnapshot: () => false };

module.exports = lacking({ startupSnapshot }, "v8", "deserialize getHeapStatistics serialize setFlagsFromString");
