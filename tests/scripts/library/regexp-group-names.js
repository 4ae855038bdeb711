// A reference follows whichever group of its name has matched, and a name may hold astral letters.
const doubled = /^(?:(?<x>a)|(?<x>b))\k<x>1?$/;
console.log(["aa", "bb", "bb1", "ab", "b"].map((text) => doubled.test(text)));
console.log(/(?:(?<x>a)|(?<x>b))\k<x>{2}/.exec("abbb")[0], /(?<𝒜>.)\k<𝒜>/.exec("xoo").groups, /\k<x>(a)/.exec("k<x>a")[1]);
