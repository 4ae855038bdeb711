// The `util` module.
(function ({ inspect, format, deeply }) {
  inspect.custom = Symbol.for("nodejs.util.inspect.custom");
  return { inspect, format, isDeepStrictEqual: deeply(true) };
})
