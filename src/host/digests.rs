//! The primitives under `crypto`'s hashes.

use std::cell::RefCell;

use fanjet_runtime::builtins::binary::array_buffer_from;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::call::NativeFn;
use fanjet_runtime::heap::{Owned, Trace, Tracer, alloc_owned};
use hmac::digest::common::BlockSizeUser;
use hmac::digest::{Digest, FixedOutput, Update};
use hmac::{KeyInit, SimpleHmac};

use super::bytes::bytes_argument;
use super::errors::throw_unsupported;
use super::new_texts;

pub(super) const PRIMITIVES: &[(&str, NativeFn)] =
    &[("newDigest", new_digest), ("digestNames", |vm, _| Ok(new_texts(vm, ALGORITHMS.iter().map(|row| row.0))))];

/// With a key, it starts an HMAC.
type Start = fn(Option<&[u8]>) -> Box<dyn Running>;

const ALGORITHMS: &[(&str, Start)] = &[
    ("md5", start::<md5::Md5>),
    ("sha1", start::<sha1::Sha1>),
    ("sha224", start::<sha2::Sha224>),
    ("sha256", start::<sha2::Sha256>),
    ("sha384", start::<sha2::Sha384>),
    ("sha512", start::<sha2::Sha512>),
    ("sha512-224", start::<sha2::Sha512_224>),
    ("sha512-256", start::<sha2::Sha512_256>),
];

trait Running: Update {
    fn result(&self) -> Vec<u8>;
    fn copy(&self) -> Box<dyn Running>;
}

impl<T: FixedOutput + Clone + 'static> Running for T {
    fn result(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn copy(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }
}

fn start<D: Digest + FixedOutput + BlockSizeUser + Clone + 'static>(key: Option<&[u8]>) -> Box<dyn Running> {
    match key {
        Some(key) => Box::new(SimpleHmac::<D>::new_from_slice(key).expect("an HMAC takes a key of any length")),
        None => Box::new(D::new()),
    }
}

struct State(RefCell<Box<dyn Running>>);

impl Trace for State {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for State {}

/// `(name, key or undefined)`: an object with the functions `update`, `result` and `copy`.
fn new_digest(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let name = to_string(vm, call.arg(0))?.to_string();
    let Some((_, start)) = ALGORITHMS.iter().find(|row| row.0 == name) else {
        return Err(throw_unsupported(vm, &format!("The digest {name}")));
    };
    let key = if call.arg(1).is_undefined() { None } else { Some(bytes_argument(vm, call.arg(1))?.to_vec()) };
    digest_object(vm, start(key.as_deref()))
}

fn digest_object(vm: &mut Vm, running: Box<dyn Running>) -> Result<Value> {
    let state = alloc_owned(vm, State(RefCell::new(running)));
    super::namespace(vm, &[("update", update), ("result", result), ("copy", copy)], &[state.into()]).map(Value::from)
}

fn state(call: &Call<'_>) -> Gc<State> {
    call.state(0).cast().expect("it was made with a state")
}

/// `(view)`.
fn update(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const STEP: usize = 1 << 16;
    let view = bytes_argument(vm, call.arg(0))?;
    for start in (0..view.len()).step_by(STEP) {
        vm.poll()?;
        state(call).0.borrow_mut().update(&view.part(start, STEP).to_vec());
    }
    Ok(Value::UNDEFINED)
}

/// A new `ArrayBuffer`.
fn result(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let bytes = state(call).0.borrow().result();
    Ok(array_buffer_from(vm, bytes)?.into())
}

fn copy(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let running = state(call).0.borrow().copy();
    digest_object(vm, running)
}
