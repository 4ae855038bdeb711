//! The causes of a costly line, in plain words, and what to do about each.

use fanjet_runtime::feedback::Hint;
use fanjet_runtime::function::Builtin;
use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::runtime_functions::RuntimeFn;

pub enum Cause {
    /// The first shapes that one access saw.
    ManyShapes(Vec<String>),
    ManyTargets,
    Dictionary,
    Proxy,
    DeoptLoop {
        count: u64,
        reason: &'static str,
    },
    Transitions {
        count: u64,
        from: String,
        to: String,
    },
    /// With the part of the line's time that went on collecting.
    Allocation {
        collecting: f64,
    },
    Builtin(Builtin),
    /// A part of the language that the runtime does, such as `delete`.
    Operation(RuntimeFn),
    Exceptions,
    Strings,
    BigInts,
    Compiling,
    Interpreted,
    Work {
        stayed_scalar: Option<String>,
    },
}

impl Cause {
    /// What makes arithmetic or a comparison slow, given the operands that it has seen.
    pub fn of_operands(hint: Hint) -> Option<Cause> {
        match hint {
            _ if hint.has(Hint::STRING) => Some(Cause::Strings),
            _ if hint.has(Hint::BIGINT) => Some(Cause::BigInts),
            _ => None,
        }
    }

    pub fn is_like(&self, other: &Cause) -> bool {
        match (self, other) {
            (Cause::Builtin(a), Cause::Builtin(b)) => (a.owner, a.name) == (b.owner, b.name),
            (Cause::Operation(a), Cause::Operation(b)) => a == b,
            _ => self.label() == other.label(),
        }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Cause::ManyShapes(_) => "shapes",
            Cause::ManyTargets => "callees",
            Cause::Dictionary => "dictionary",
            Cause::Proxy => "proxy",
            Cause::DeoptLoop { .. } => "deopt loop",
            Cause::Transitions { .. } => "elements kind",
            Cause::Allocation { .. } => "allocation",
            Cause::Builtin(builtin) if is_pattern(*builtin) => "pattern",
            Cause::Builtin(_) => "built-in",
            Cause::Operation(_) => "runtime",
            Cause::Exceptions => "exceptions",
            Cause::Strings => "strings",
            Cause::BigInts => "BigInt",
            Cause::Compiling => "compiling",
            Cause::Interpreted => "interpreted",
            Cause::Work { .. } => "work",
        }
    }

    pub fn words(&self) -> String {
        match self {
            Cause::ManyShapes(shapes) => format!(
                "A property access sees objects of many shapes (it is megamorphic), so each is a lookup. The first were {}",
                shapes.join(", ")
            ),
            Cause::ManyTargets => "A call goes to many different functions, so none is inlined".to_owned(),
            Cause::Dictionary => {
                "The object is a dictionary or a sparse array, so each access is a hash lookup".to_owned()
            }
            Cause::Proxy => "Each access goes through a Proxy's trap".to_owned(),
            Cause::DeoptLoop { count, reason } => format!(
                "The function was deoptimized {count} times, and ran in the interpreter between compiles. Here the reason was: {reason}"
            ),
            Cause::Transitions { count, from, to } => {
                format!("Arrays changed their elements kind {count} times, from {from} to {to}")
            }
            Cause::Allocation { collecting } => format!(
                "It allocates many objects, and garbage collection takes {:.0}% of its time",
                100.0 * collecting
            ),
            Cause::Builtin(builtin) if is_pattern(*builtin) => {
                format!("The time is in matching a regular expression or another pattern, by {}", name(*builtin))
            }
            Cause::Builtin(builtin) => format!("The time is in the built-in {}", name(*builtin)),
            Cause::Operation(function) => format!("The time is in {}", operation(*function).0),
            Cause::Exceptions => "It throws many exceptions".to_owned(),
            Cause::Strings => "It joins or compares many strings".to_owned(),
            Cause::BigInts => "It does BigInt arithmetic, which allocates for values beyond 64 bits".to_owned(),
            Cause::Compiling => "The time went on compiling the function or the loop that starts here".to_owned(),
            Cause::Interpreted => "It ran mostly in the interpreter".to_owned(),
            Cause::Work { stayed_scalar: None } => "It runs very often, as optimized code".to_owned(),
            Cause::Work { stayed_scalar: Some(reason) } => {
                format!("It runs very often, as optimized code, in a loop that stayed scalar: {reason}")
            }
        }
    }

    pub fn advice(&self) -> &'static str {
        match self {
            Cause::ManyShapes(_) => {
                "Make these objects with the same properties in the same order, from one literal or class, and keep what varies in a Map or a nested object"
            }
            Cause::ManyTargets => "Give the commonest callees a call of their own, or group the work by callee",
            Cause::Dictionary => {
                "Use a Map for keys that come and go, keep array indices dense, and assign undefined in place of delete"
            }
            Cause::Proxy => "Read what the loop needs into plain variables first, or use the target directly",
            Cause::DeoptLoop { .. } => {
                "Keep the types and shapes that reach this line the same from the first call, or give the unusual values a function of their own"
            }
            Cause::Transitions { .. } => {
                "Keep one type of element in each array, or use a typed array such as Float64Array"
            }
            Cause::Allocation { .. } => {
                "Reuse objects by updating their fields in place, or keep the numbers in typed arrays. Objects that stay reachable for a while cost the most"
            }
            Cause::Builtin(builtin) => advice_for(*builtin),
            Cause::Operation(function) => operation(*function).1,
            Cause::Exceptions => "Return a value for outcomes that are expected, and keep exceptions for faults",
            Cause::Strings => "Build each string once and keep it, or use numbers as keys and tags",
            Cause::BigInts => {
                "Use numbers where 53 bits will do, or keep values within 64 bits with BigInt.asUintN(64, …)"
            }
            Cause::Compiling => "This is paid once and shrinks in a longer run. A smaller function compiles sooner",
            Cause::Interpreted => {
                "Code is compiled once it is hot. Move repeated work into a small function that is called often, and avoid making functions anew with eval or new Function"
            }
            Cause::Work { stayed_scalar: None } => {
                "Do it less often: move what does not change out of the loop, keep results, or use a better algorithm"
            }
            Cause::Work { .. } => "Do it less often, or take what keeps the loop scalar out of it",
        }
    }
}

/// As in `Array.prototype.sort`.
fn name(builtin: Builtin) -> String {
    let owner = format!("{:?}", builtin.owner).replace("Json", "JSON").replace("Prototype", ".prototype");
    match (builtin.owner, builtin.name) {
        (Intrinsic::GlobalMembers | Intrinsic::HostMembers, name) => name.to_owned(),
        (_, "") => owner,
        (_, name) => format!("{owner}.{name}"),
    }
}

fn is_pattern(builtin: Builtin) -> bool {
    match builtin.owner {
        Intrinsic::RegExpPrototype | Intrinsic::RegExpIteratorPrototype => true,
        Intrinsic::StringPrototype => ["match", "matchAll", "replace", "replaceAll", "search"].contains(&builtin.name),
        _ => false,
    }
}

fn advice_for(builtin: Builtin) -> &'static str {
    use Intrinsic::*;
    match (builtin.owner, builtin.name) {
        _ if is_pattern(builtin) => {
            "Rule lines out first with a cheap test such as includes(), anchor the pattern, and remove nested or overlapping quantifiers, which backtrack"
        }
        (RegExp, _) => "Make the regular expression once, outside the loop",
        (_, "sort" | "toSorted") => {
            "Sort once and keep the result. Numbers sort fastest in a typed array, and without a comparator an array sorts them as strings"
        }
        (Json, _) => "Parse or stringify once and keep the result, in place of converting the same data again",
        (ArrayPrototype, "indexOf" | "includes" | "find" | "findIndex" | "some" | "lastIndexOf") => {
            "Each call searches the array from one end. Keep a Set or a Map of what is looked up"
        }
        (ArrayPrototype, "shift" | "unshift" | "splice") => {
            "Each call can move every element. Add and remove at the end, or keep an index of the first"
        }
        (ArrayPrototype | TypedArrayPrototype, "concat" | "slice" | "map" | "filter" | "flat" | "flatMap")
        | (Array, "from") => "Each call makes a new array. Push onto one array, or work in place in one loop",
        (Object, "keys" | "values" | "entries" | "assign") => {
            "Each call walks and copies the whole object. Do it once outside the loop, or keep the data in a Map"
        }
        (_, "localeCompare" | "toLocaleString") => {
            "Compare with < where plain order will do, and format or compare each value once"
        }
        (Error | TypeError | RangeError | SyntaxError, _) => {
            "Each error captures a stack. Return a value for outcomes that are expected"
        }
        (Function, "") | (GlobalMembers, "eval") => {
            "Each call parses its text, and the result starts cold. Make the function once"
        }
        _ => "Call it less often or on less data: keep its result, or move the call out of the loop",
    }
}

/// What a runtime function does, and the advice for it.
fn operation(function: RuntimeFn) -> (&'static str, &'static str) {
    use RuntimeFn::*;
    match function {
        Delete => ("deleting properties, which turns objects into dictionaries", "Assign undefined, or use a Map"),
        CloneObject | CopyProperties | AppendSpread | Unpack => {
            ("copying by spread or destructuring", "Each spread copies everything. Add to one object or array in place")
        }
        ForInKeys | ForInHas => ("listing keys for for…in", "List the keys once, or keep the data in a Map"),
        ResolveEval => ("a direct eval, which parses its text", "Make a function of the text once, and call that"),
        CreateRegExp => ("making a regular expression", "Make it once, outside the loop"),
        Await | AsyncYield | NewPromise | ResolvePromise => {
            ("promises and await", "Await once for a batch of work, and make functions that never wait synchronous")
        }
        _ => ("the runtime, for a part of the language that is not compiled inline", "Move it out of the hot loop"),
    }
}
