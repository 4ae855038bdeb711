// The `os` module.
const { parallelism, homeFolder } = require("internal/system");
const { lacking } = require("internal/errors");

module.exports = {
  EOL: "\n",
  devNull: "/dev/null",
  platform: () => process.platform,
  type: () => (process.platform === "darwin" ? "Darwin" : "Linux"),
  arch: () => process.arch,
  endianness: () => "LE",
  availableParallelism: parallelism,
  cpus: () => Array.from({ length: parallelism() }, () => ({ model: "unknown", speed: 0 })),
  homedir: () => process.env.HOME || homeFolder(),
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(?<=.)\/$/, ""),
};
lacking(
  module.exports,
  "os",
  `freemem getPriority hostname loadavg machine networkInterfaces release setPriority
  totalmem uptime userInfo version`,
);
