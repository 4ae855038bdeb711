console.log(escape(eval("(function () { \"\ud800\" })")), escape(Function("a", "// \udc00\ufffd")));
