//! `RegExp.$1` and the other views of the latest match.

use std::ops::Range;

use super::exec::State;
use crate::builtins::prelude::*;
use crate::regexp::Found;
use crate::string::{self, empty_string};

macro_rules! views {
    ($($($name:literal)+ => $pick:expr;)*) => {
        &[$($(Member::Getter($name, |vm, _| view(vm, $pick)),)+)*]
    };
}

pub const MEMBERS: &[Member] = views! {
    "input" "$_" => |_, length| Some(0..length);
    "lastMatch" "$&" => |found, _| Some(found.range());
    "lastParen" "$+" => |found, _| found.groups().skip(1).last()?;
    "leftContext" "$`" => |found, _| Some(0..found.range().start);
    "rightContext" "$'" => |found, length| Some(found.range().end..length);
    "$1" => capture::<1>;
    "$2" => capture::<2>;
    "$3" => capture::<3>;
    "$4" => capture::<4>;
    "$5" => capture::<5>;
    "$6" => capture::<6>;
    "$7" => capture::<7>;
    "$8" => capture::<8>;
    "$9" => capture::<9>;
};

fn capture<const NUMBER: usize>(found: &Found, _: usize) -> Option<Range<usize>> {
    found.group(NUMBER)
}

fn view(vm: &mut Vm, pick: fn(&Found, usize) -> Option<Range<usize>>) -> Result<Value> {
    let state = vm.extension::<State>();
    let subject = state.workspace.subject.get().unwrap_or(empty_string(vm));
    let range = pick(&state.workspace.latest(), subject.len());
    Ok(string::substring(vm, subject, range.unwrap_or(0..0)).into())
}
