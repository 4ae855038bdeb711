// An asynchronous test says through `print` how it ended, and may leave rejections unhandled.
var print = (text) => console.error(text);
process.on?.("unhandledRejection", () => {});
