//! The primitives under `URL` and `URLSearchParams`.

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::object::new_array;
use url::{Url, form_urlencoded, quirks};

use super::encoding::checked_string;
use super::format::string_of;

pub(super) const PRIMITIVES: &[(&str, NativeFn)] = &[
    ("parseUrl", parse_url),
    ("changeUrl", change_url),
    ("parseQuery", parse_query),
    ("encodeQueryText", encode_query_text),
];

fn encode_query_text(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text: String = form_urlencoded::byte_serialize(string_of(vm, call.arg(0))?.as_bytes()).collect();
    Units::with_str(&text, |units| checked_string(vm, units))
}

fn array_of(vm: &mut Vm, texts: &[&str]) -> Result<Value> {
    let mut strings = ValueList::new();
    for text in texts {
        let string = Units::with_str(text, |units| checked_string(vm, units))?;
        strings.push(vm, string);
    }
    Ok(new_array(vm, &strings).into())
}

/// The properties of a `URL`, or `undefined` if it is not valid.
fn parts(vm: &mut Vm, url: Option<Url>) -> Result<Value> {
    use quirks::{hash, host, hostname, href, origin, password, pathname, port, protocol, search, username};
    let Some(url) = &url else { return Ok(Value::UNDEFINED) };
    let rest = [protocol, username, password, host, hostname, port, pathname, search, hash].map(|part| part(url));
    array_of(vm, &[&[href(url), &origin(url)][..], &rest].concat())
}

/// `(input, base or undefined)`.
fn parse_url(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let input = string_of(vm, call.arg(0))?;
    let url = match call.arg(1) {
        Value::UNDEFINED => Url::parse(&input),
        base => Url::parse(&string_of(vm, base)?).and_then(|base| base.join(&input)),
    };
    parts(vm, url.ok())
}

/// `(href, name of a part, value)`.
fn change_url(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Ok(mut url) = Url::parse(&string_of(vm, call.arg(0))?) else { return Ok(Value::UNDEFINED) };
    let value = &string_of(vm, call.arg(2))?;
    // The standard ignores a bad value for any part but the whole.
    match &*string_of(vm, call.arg(1))? {
        "protocol" => _ = quirks::set_protocol(&mut url, value),
        "username" => _ = quirks::set_username(&mut url, value),
        "password" => _ = quirks::set_password(&mut url, value),
        "host" => _ = quirks::set_host(&mut url, value),
        "hostname" => _ = quirks::set_hostname(&mut url, value),
        "port" => _ = quirks::set_port(&mut url, value),
        "pathname" => quirks::set_pathname(&mut url, value),
        "search" => quirks::set_search(&mut url, value),
        "hash" => quirks::set_hash(&mut url, value),
        _ => return parts(vm, Url::parse(value).ok()),
    }
    parts(vm, Some(url))
}

/// `(query)`: pairs of a name and a value.
fn parse_query(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (query, mut pairs) = (string_of(vm, call.arg(0))?, ValueList::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        vm.poll()?;
        let pair = array_of(vm, &[&name, &value])?;
        pairs.push(vm, pair);
    }
    Ok(new_array(vm, &pairs).into())
}
