//! The methods of strings that look for other text.

use super::{direct, position, this_string};
use crate::builtins::prelude::*;
use crate::builtins::regexp;
use crate::builtins::support::direct_method;
use crate::conversions::to_number;
use crate::realm::Member::Method;

pub const MEMBERS: &[Member] = &[
    known(RuntimeFn::StringEndsWith, &Method("endsWith", 1, |vm, call| test_for(vm, call, direct::ends_with))),
    known(RuntimeFn::StringIncludes, &Method("includes", 1, |vm, call| test_for(vm, call, direct::includes))),
    known(RuntimeFn::StringIndexOf, &Method("indexOf", 1, index_of)),
    known(RuntimeFn::StringLastIndexOf, &Method("lastIndexOf", 1, last_index_of)),
    direct_method!(StringMatch, "match", 1),
    direct_method!(StringMatchAll, "matchAll", 1),
    direct_method!(StringReplace, "replace", 2),
    direct_method!(StringReplaceAll, "replaceAll", 2),
    direct_method!(StringSearch, "search", 1),
    direct_method!(StringSplit, "split", 2),
    known(RuntimeFn::StringStartsWith, &Method("startsWith", 1, |vm, call| test_for(vm, call, direct::starts_with))),
];

/// `includes`, `startsWith` or `endsWith`, whose first argument may not be a RegExp.
#[inline(always)]
fn test_for(
    vm: &mut Vm,
    call: &Call<'_>,
    method: impl Fn(&mut Vm, Gc<JsString>, Gc<JsString>, Option<i32>) -> Result<bool>,
) -> Result<Value> {
    let string = this_string(vm, call)?;
    if regexp::is_regexp(vm, call.arg(0))? {
        let name = call.callee.info().name;
        return Err(
            vm.throw_type_error(format!("First argument to String.prototype.{name} must not be a regular expression"))
        );
    }
    let (part, position) = (to_string(vm, call.arg(0))?, position(vm, call.arg(1))?);
    method(vm, string, part, position).map(Value::from)
}

fn index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, part, start) = (this_string(vm, call)?, to_string(vm, call.arg(0))?, position(vm, call.arg(1))?);
    direct::index_of(vm, string, part, start).map(Value::int)
}

fn last_index_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (string, part, position) = (this_string(vm, call)?, to_string(vm, call.arg(0))?, to_number(vm, call.arg(1))?);
    direct::last_index_of(vm, string, part, if position.is_nan() { None } else { Some(position as i32) })
        .map(Value::int)
}
