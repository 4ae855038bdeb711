console.log("loading");
throw new RangeError("no");
