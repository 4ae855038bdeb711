// The corners of the grammar, and the message for each kind of mistake.
function show(source, flags, ...subjects) {
  try {
    const regexp = new RegExp(source, flags);
    const results = subjects.map((subject) => regexp.exec(subject)).map((match) => match && [...match, match.groups]);
    console.log(JSON.stringify([source, flags, ...results]));
  } catch (error) {
    console.log(error.name, error.message);
  }
}

show("[\\cA]+", "", "c\x01\\");
show("[\\cj]", "u", "c\n");
show("[\\c_\\c1]+", "", "c\x1f\x11");
show("[\\c-]+", "", "\\c-");
show("\\c*", "", "\\cc");
show("\\400\\18\\8\\08", "", " 0\x0188\x008");
show("[\\1-\\47]+", "", "(\x01'");
show("(?i:a)\\1", "", "A\x01", "AA");
show("\\2(a)(b)\\2\\4294967297", "", 'abb"94967297');
show("a{99999999999999999999999,}|b{0,99999999999999999999}", "", "bb");
show("a{99999999999999999999999", "", "a{99999999999999999999999");
show("x{1,|x{,1}", "", "x{,1}", "x{1,");
show("(?:){1000000000}a(?=b){5}", "", "ab");
show("(?<\\u0061\\u{62}>.)\\k<a\\u0062>", "", "xyy");
show("(?<\\ud835\\udc9c>.)\\k<𝒜>", "", "xyy");
show("\\k<a>", "", "k<a>");
show("(?:(?<n>a)|(?<n>b))\\k<n>", "", "abb");
show("\ud83d\\ude00", "u", "😀");
show("\\\ud83d", "", "😀");
show("(?i:a(?-i:b))(?s:.)(?m:$)", "", "Ab\n\nc", "AB\n");
show("(?<=(\\d+)(\\d+))$", "", "1053");
show("(?<=\\1(a))b", "i", "Aab");
show("\\w\\b", "iu", "ſ\u212a");
show("(ß)\\1", "iu", "ßẞ");
show("[\\u0390]", "iu", "\u1fd3");
show("[^\\P{Ll}]", "iu", "a", "A");
show("[^\\P{Ll}]", "iv", "a", "A");
show("[[\\q{Ab}c]--\\q{aB}]", "iv", "abC");
show("\\p{Emoji_Keycap_Sequence}\\p{RGI_Emoji_Flag_Sequence}\\p{Basic_Emoji}", "v", "1\ufe0f\u20e3🇳🇴🏽");
show("\\p{scx=Deva}\\p{space}\\P{Assigned}", "u", "\u0964 \u0378");
show("((?:a*|[\\b])+[^a]*?[^\\W1]{0,2})*\\1", "i", "€ba");
show("(a)(b)", "", "ab", "ab");
show("(x){0}ab", "", "ab");
show("([😀😁]{2,3}?)([😁😂]{2,})|😀{3}", "u", "😀😀😀😁😂", "😀😀😀");
show("for|if|from|in|f|int", "", "an int", "from");

const mistakes = ["(", "a)", "[a", "*", "a**", "\\b+", "a{2,1}", "[b-a]", "a\\", "(?x)", "(?ii:a)", "(?-:a)"];
for (const source of [...mistakes, "(?<1>a)", "(?<a>.)\\k<b>", "(?:(?<a>x)|y)(?:z|(?<a>y))"]) show(source, "");
for (const source of ["a\\", "\\a", "\\-", "\\1", "\\01", "\\c", "\\u{110000}", "\\p{Nope}", "[\\d-a]", "}", "(a\\x)"])
  show(source, "u");
for (const source of ["[^\\q{ab}]", "[a&&b--c]", "[(]", "\\P{RGI_Emoji}"]) show(source, "v");
