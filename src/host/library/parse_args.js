// `util.parseArgs`.
const { codedError, invalidType, invalidValue, requireObject, requireString } = require("internal/errors");

/** @param {string} name @param {object} option @returns {void} */
function checkOption(name, option) {
  requireObject(option, `options.${name}`);
  const { type, short } = option;
  if (type !== "string" && type !== "boolean") throw invalidType(`options.${name}.type`, "('string|boolean')", type);
  if (short !== undefined) requireString(short, `options.${name}.short`);
  if (short !== undefined && short.length !== 1)
    throw invalidValue(`options.${name}.short`, short, "must be a single character");
  if (option.default === undefined) return;
  const isList = Array.isArray(option.default);
  if (option.multiple && !isList) throw invalidType(`options.${name}.default`, "an instance of Array", option.default);
  for (const value of option.multiple ? option.default : [option.default]) {
    if (typeof value !== type) throw invalidType(`options.${name}.default`, `of type ${type}`, value);
  }
}

/** @param {string[]} args @param {object} options @returns {object[]} */
function tokenize(args, options) {
  const tokens = [];
  let index = 0,
    hasEnded = false;
  // An option that takes a value and has none attached takes the next argument.
  const addOption = (name, rawName, attached) => {
    const token = { kind: "option", name, rawName, index, value: attached, inlineValue: undefined };
    if (attached === undefined && options[name]?.type === "string" && index + 1 < args.length)
      token.value = args[++index];
    if (token.value !== undefined) token.inlineValue = attached !== undefined;
    tokens.push(token);
  };
  for (; index < args.length; index++) {
    const arg = args[index];
    if (hasEnded || arg === "-" || arg[0] !== "-") {
      tokens.push({ kind: "positional", index, value: arg });
    } else if (arg === "--") {
      hasEnded = true;
      tokens.push({ kind: "option-terminator", index });
    } else if (arg[1] === "-") {
      const equals = arg.indexOf("=", 3),
        rawName = equals < 0 ? arg : arg.slice(0, equals);
      addOption(rawName.slice(2), rawName, equals < 0 ? undefined : arg.slice(equals + 1));
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = Object.keys(options).find((long) => options[long].short === arg[at]) ?? arg[at];
        const takesRest = options[name]?.type === "string" && at + 1 < arg.length;
        addOption(name, `-${arg[at]}`, takesRest ? arg.slice(at + 1) : undefined);
        if (takesRest) break;
      }
    }
  }
  return tokens;
}

/** @param {object} token @param {object | undefined} option @param {boolean} allowPositionals @returns {void} */
function checkUse({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const advice =
      ". To specify a positional argument starting with a '-', place it at the end of the command after '--'";
    const detail = allowPositionals ? `${advice}, as in '-- ${JSON.stringify(rawName)}` : "";
    throw codedError(TypeError, "ERR_PARSE_ARGS_UNKNOWN_OPTION", `Unknown option '${rawName}'${detail}`);
  }
  const misuse = (message) => codedError(TypeError, "ERR_PARSE_ARGS_INVALID_OPTION_VALUE", message);
  const names = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "string" && value === undefined) throw misuse(`Option '${names} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined) throw misuse(`Option '${names}' does not take an argument`);
  if (inlineValue === false && /^-./.test(value)) {
    const forms = rawName.startsWith("--") ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    throw misuse(
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
        `To specify an option argument starting with a dash use ${forms}.`,
    );
  }
}

/** @param {object} [config] @returns {{values: object, positionals: string[], tokens?: object[]}} */
function parseArgs(config = {}) {
  const { args = process.argv.slice(2), strict = true, allowPositionals = !strict, allowNegative } = config;
  if (!Array.isArray(args)) throw invalidType("args", "an instance of Array", args);
  const options = { __proto__: null, ...config.options },
    values = Object.create(null),
    positionals = [];
  for (const [name, option] of Object.entries(options)) checkOption(name, option);
  const tokens = tokenize(args, options);
  for (const token of tokens) {
    if (token.kind === "positional" && !allowPositionals) {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      throw codedError(TypeError, "ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL", message);
    }
    if (token.kind === "positional") positionals.push(token.value);
    if (token.kind !== "option") continue;
    const isNegative =
      allowNegative &&
      token.name.startsWith("no-") &&
      token.value === undefined &&
      (!strict || options[token.name.slice(3)]?.type === "boolean");
    if (isNegative) token.name = token.name.slice(3);
    if (strict) checkUse(token, options[token.name], allowPositionals);
    const value = token.value ?? !isNegative;
    if (options[token.name]?.multiple) (values[token.name] ??= []).push(value);
    else if (token.name !== "__proto__") values[token.name] = value;
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
}

module.exports = parseArgs;
