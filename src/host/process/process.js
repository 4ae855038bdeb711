// The `process` object.
const EventEmitter = require("events");
const { codedError, invalidType, lacking, outOfRange, requireFunction } = require("internal/errors");
const { isatty } = require("tty");
const native = require("internal/process");

/** The release of node that fanjet follows. */
const NODE_VERSION = "26.10.0";
const STDIN_CHUNK = 64 << 10;

const { argv, execPath, platform, arch, pid, version } = native.facts();
let loop;

class Output extends EventEmitter {
  writable = true;

  /** @param {1 | 2} fd */
  constructor(fd) {
    super();
    this.fd = fd;
    if (isatty(fd)) this.isTTY = true;
    // As in node, `write` needs no receiver to know its stream.
    this.write = (chunk, encoding, callback = encoding) => {
      native.write(fd, chunk, encoding);
      if (typeof callback === "function") nextTick(callback);
      return true;
    };
    native.watchStream(fd, this, this.write);
  }
}

/** @returns {object} */
function openStdin() {
  const { Source } = require("internal/source");
  const { stdin } = require("internal/event_loop");
  const bytes = new Uint8Array(STDIN_CHUNK);
  const finishRead = (done) => {
    let count;
    try {
      count = require("fs").readSync(0, bytes);
    } catch (error) {
      return done(error);
    }
    done(null, count > 0 ? bytes.slice(0, count) : null);
  };
  const source = new Source({
    read: (done) => (stdin.onReadable = () => finishRead(done)),
    pause: () => (stdin.isAwaited = false),
    resume: () => (stdin.isAwaited = true),
  });
  source.fd = 0;
  if (isatty(0)) source.isTTY = true;
  return source;
}

/** Its values are strings, and `Date` follows its `TZ`. @returns {Record<string, string>} */
function makeEnvironment() {
  const plain = native.environment();
  const environment = new Proxy(plain, {
    set(variables, name, value, receiver = environment) {
      if (receiver !== environment) return Reflect.set(variables, name, value, receiver);
      variables[`${name}`] = `${value}`;
      if (name === "TZ") native.setTimeZone(variables.TZ);
      return true;
    },
    defineProperty(variables, name, { get, set, value, configurable, writable, enumerable }) {
      if (configurable && writable && enumerable) return this.set(variables, name, value);
      const problem =
        get || set
          ? "does not accept an accessor(getter/setter) descriptor"
          : "only accepts a configurable, writable, and enumerable data descriptor";
      throw codedError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", `'process.env' ${problem}`);
    },
    preventExtensions: () => false,
    deleteProperty(variables, name) {
      if (name === "TZ") native.setTimeZone();
      return delete variables[name];
    },
  });
  environment.$plain = plain;
  return environment;
}

/** @param {Function} callback @param {...unknown} args @returns {void} */
function nextTick(callback, ...args) {
  requireFunction(callback, "callback");
  loop ??= require("internal/event_loop");
  loop.queueTick(args.length === 0 ? callback : () => callback(...args));
}

/** @param {[number, number]} [since] @returns {[number, number]} Seconds and nanoseconds. */
function hrtime(since = [0, 0]) {
  if (!Array.isArray(since)) throw invalidType("time", "an instance of Array", since);
  const nanoseconds = Math.round(native.now() * 1e6) - since[0] * 1e9 - since[1];
  const seconds = Math.floor(nanoseconds / 1e9);
  return [seconds, nanoseconds - seconds * 1e9];
}
hrtime.bigint = () => BigInt(Math.round(native.now() * 1e6));

/** @returns {Record<string, number>} */
function memoryUsage() {
  const [rss, heap] = native.memory();
  return { rss, heapTotal: Math.max(heap, rss), heapUsed: heap, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => native.memory()[0];

/** @param {string | Error} warning @param {string | {type?: string, code?: string}} [type] @param {string} [code] @returns {void} */
function emitWarning(warning, type, code) {
  if (typeof type === "object" && type !== null) ({ type, code } = type);
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), { name: typeof type === "string" ? type : "Warning" });
    if (typeof code === "string") warning.code = code;
  }
  nextTick(() => {
    const label = warning.code ? `[${warning.code}] ` : "";
    native.write(2, `(fanjet:${pid}) ${label}${warning.name}: ${warning.message}\n`);
    process.emit("warning", warning);
  });
}

/** @param {number | string | null} [code] @returns {void} */
function setExitCode(code) {
  if (code === undefined || code === null) return native.setExitCode();
  const number = typeof code === "string" && code !== "" && !Number.isNaN(+code) ? +code : code;
  if (typeof number !== "number") throw invalidType("code", "of type number", code);
  if (!Number.isInteger(number)) throw outOfRange("code", "an integer", number);
  native.setExitCode(number | 0);
}

/** @param {number | string | null} [code] @returns {never} */
function exit(code) {
  if (code !== undefined) setExitCode(code);
  native.exit();
}

const process = Object.assign(Object.create(EventEmitter.prototype), {
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, fanjet: version },
  release: { name: "node" },
  argv,
  execArgv: [],
  execPath,
  platform,
  arch,
  pid,
  cwd: native.cwd,
  getBuiltinModule: native.getBuiltinModule,
  uptime: () => native.now() / 1e3,
  hrtime,
  memoryUsage,
  nextTick,
  emitWarning,
  exit,
});
lacking(process, "process", "abort binding chdir cpuUsage dlopen kill umask");
Object.defineProperty(process, Symbol.toStringTag, { value: "process", writable: true });
Object.defineProperty(process, "exitCode", { get: native.exitCode, set: setExitCode, enumerable: true });

const lazyMembers = {
  env: makeEnvironment,
  stdin: openStdin,
  stdout: () => new Output(1),
  stderr: () => new Output(2),
};
for (const name in lazyMembers) {
  const set = (value) => Object.defineProperty(process, name, { value, writable: true })[name];
  Object.defineProperty(process, name, {
    get: () => set(lazyMembers[name]()),
    set,
    enumerable: true,
    configurable: true,
  });
}

native.attach(process);
module.exports = process;
