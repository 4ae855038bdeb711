//! The `Proxy` constructor.

use super::support::require_new;
use crate::builtins::prelude::*;
use crate::call::shared_cell;
use crate::function::{new_closure, state_context};
use crate::interpreter::define_named;
use crate::object::new_object;
use crate::proxy::{new_proxy, revoke};
use crate::realm::Member::{Method, PerSite};
use crate::realm::SharedCell;
use crate::self_hosted::js;

pub static PROXY: Spec =
    Spec::function(Shape::BareConstructor("Proxy", 2, proxy), &[&[Method("revocable", 2, revocable)]]);

/// What `proxy::member` finds.
pub static PROXY_MEMBERS: Spec =
    Spec::object(&[&[PerSite("get", 2, js!("proxy.js", get)), PerSite("set", 3, js!("proxy.js", set))]]);

fn proxy(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_new(vm, call, "Proxy")?;
    new_proxy(vm, call.arg(0), call.arg(1)).map(Value::from)
}

fn revocable(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let proxy = new_proxy(vm, call.arg(0), call.arg(1))?;
    let (cell, context) = (shared_cell(vm, SharedCell::Revoker, call_revoker), state_context(vm, &[proxy.into()]));
    let (revoker, result) = (new_closure(vm, cell, context), new_object(vm));
    define_named(vm, result.into(), vm.names.proxy, proxy.into())?;
    define_named(vm, result.into(), vm.names.revoke, revoker.into())?;
    Ok(result.into())
}

fn call_revoker(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    revoke(vm, call.state(0).as_object().expect("a revoker is made with its proxy"));
    Ok(Value::UNDEFINED)
}
