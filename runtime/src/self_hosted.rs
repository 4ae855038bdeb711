//! Built-ins that are written in JavaScript: top-level functions of the `.js` files beside the Rust ones.
//!
//! Each is strict, and is parsed alone at its first call. It may call a runtime function as `$Name(…)`,
//! and `object.$name` is a property that scripts cannot see. It gets its own copy of every other function
//! of its file that it calls, so that a helper's feedback is not shared between its callers.

/// One function of a file. It starts a line with `function`, `function*` or `async function`, and ends at
/// the next line that is only `}`.
#[derive(Clone, Copy)]
pub struct JsFunction {
    pub file: &'static str,
    pub name: &'static str,
}

/// Names a function in a file that lies beside the Rust file.
macro_rules! js {
    ($file:literal, $name:ident) => {
        $crate::self_hosted::JsFunction { file: include_str!($file), name: stringify!($name) }
    };
}
pub(crate) use js;

impl JsFunction {
    /// A function expression, with the helpers that it needs declared at the end of its body.
    pub fn text(self) -> String {
        let mut others = declarations(self.file);
        let own = others.iter().position(|&(name, _)| name == self.name);
        let (_, own) = others.remove(own.unwrap_or_else(|| panic!("the file has no function {}", self.name)));
        let mut text = own.trim_end_matches('}').to_owned();
        while let Some(index) = others.iter().position(|&(name, _)| calls(&text, name)) {
            text += others.remove(index).1;
            text += "\n";
        }
        text + "}"
    }
}

/// The name and the text of each top-level function.
fn declarations(file: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    let (mut open, mut at) = (None, 0);
    for line in file.split_inclusive('\n') {
        if let Some(rest) = line.trim_start_matches("async ").strip_prefix("function") {
            open = rest.trim_start_matches(['*', ' ']).split_once('(').map(|(name, _)| (name, at));
        } else if line.starts_with('}')
            && let Some((name, start)) = open.take()
        {
            found.push((name, &file[start..=at]));
        }
        at += line.len();
    }
    found
}

fn calls(text: &str, name: &str) -> bool {
    let continues_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '$' | '_');
    text.match_indices(name)
        .any(|(at, _)| text[at + name.len()..].starts_with('(') && !text[..at].ends_with(continues_name))
}

#[cfg(test)]
mod tests {
    use super::JsFunction;

    #[test]
    fn a_function_gets_the_helpers_that_it_reaches_and_no_others() {
        let file = "function a() {\n  return b(x.d());\n}\n\nfunction* b() {\n  c();\n}\n\nfunction c() {\n}\n\nfunction d() {\n}\n";
        let text = JsFunction { file, name: "a" }.text();
        assert_eq!(text, "function a() {\n  return b(x.d());\nfunction* b() {\n  c();\n}\nfunction c() {\n}\n}");
    }
}
