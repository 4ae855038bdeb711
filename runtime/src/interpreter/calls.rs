//! Calls, constructions and `instanceof`, beyond the dispatch loop's fast path.

use super::FrameRef;
use super::frame::{Invocation, Link, is_interpreted};
use super::generic::as_index;
use crate::bytecode::Reg;
use crate::call::{Call, MAX_ARGUMENTS};
use crate::feedback::{CallCache, Special};
use crate::function::{Body, Function};
use crate::heap::{Gc, ValueList};
use crate::object::{Array, Class, ElementsKind, MAX_FAST_LENGTH, Object};
use crate::operators::inherits_from;
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Vm};

impl Vm {
    /// Makes a call for the current instruction of `frame`: pushes the callee's frame, or calls it
    /// and completes the instruction.
    #[inline(never)]
    pub(super) fn call_from(&mut self, frame: FrameRef, call: Invocation<'_>, link: Link) -> Result<()> {
        let Invocation { callee, this, new_target, args } = call;
        let result = if let Body::Native(body) = callee.info().body {
            self.realm = callee.realm();
            body(self, &Call { callee, this, new_target, args })?
        } else {
            self.realm = frame.cell().realm;
            if is_interpreted(callee.cell) && (self.try_push(call, link).is_some() || self.push_slowly(call, link)?) {
                if let Link::Construct(_) = link {
                    self.interpreter.frame.set_receiver(this);
                }
                return Ok(());
            }
            self.invoke(callee, this, args, new_target)?
        };
        match link {
            Link::Output(dst) => frame.finish(dst, result),
            Link::Construct(dst) => frame.finish(dst, if result.is_object() { result } else { this }),
            Link::Complete | Link::Entry => frame.advance(),
        }
    }

    #[inline(never)]
    pub(super) fn call_at_site(
        &mut self,
        frame: FrameRef,
        cache: &CallCache,
        dst: Reg,
        [callee, this, new_target]: [Value; 3],
        args: &[Value],
    ) -> Result<()> {
        let Some((callee, special)) = cache.note_callee(self, frame.cell(), callee)? else {
            return Err(self.throw_not_callable(callee, false));
        };
        let mut call = Invocation { callee, this, new_target, args };
        match special {
            Some(Special::Array) => {
                if let Some(array) = self.array_at_site(frame, cache, callee, args)? {
                    return frame.finish(dst, array);
                }
            }
            Some(forwarder) => {
                let receiver = args.first().copied().unwrap_or(Value::UNDEFINED);
                if let Some(target) = cache.note_forwarded(self, frame.cell(), this)? {
                    let forwarded = match (forwarder, args) {
                        (Special::Call, _) => Some(args.get(1..).unwrap_or_default()),
                        // Bytecode reads its arguments before it can change the list; Rust may not.
                        (_, &[_, list, ..]) if is_interpreted(target.cell) => self.list_in_place(list),
                        _ => None,
                    };
                    call =
                        forwarded.map_or(call, |args| Invocation { callee: target, this: receiver, new_target, args });
                }
            }
            None => {}
        }
        self.call_from(frame, call, Link::Output(dst))
    }

    /// The arguments of `callee(...list)`. The list may be a script's own array, so they are a copy
    /// unless bytecode reads them before any JavaScript runs.
    pub(super) fn spread_arguments<'a>(
        &mut self,
        list: Value,
        callee: Value,
        new_target: Value,
    ) -> Result<&'a [Value]> {
        let is_bytecode = callee.as_function().is_some_and(|callee| is_interpreted(callee.cell));
        // Only a bound function can have a getter for the `prototype` of the new object.
        let may_run_getter = new_target.as_function().is_some_and(|target| target.info().is_bound);
        match self.list_in_place(list) {
            Some(values) if is_bytecode && !may_run_getter => Ok(values),
            Some(values) => Ok(ValueList::from_slice(self, values).into_slice()),
            None => self.argument_list(list).map(ValueList::into_slice),
        }
    }

    /// The elements of an array or `arguments`, if they are all values in its store. Read them before
    /// any JavaScript runs: it could turn them into holes or raw doubles.
    pub fn list_in_place<'a>(&mut self, list: Value) -> Option<&'a [Value]> {
        let object = list.as_object()?;
        let map = object.map();
        let length = match map.class {
            Class::Array => object.cast::<Array>()?.length(),
            Class::Arguments => as_index(self.find_named(object, self.names.length)?.1.value)?,
            _ => return None,
        };
        let store = (map.elements_kind.is_smi() || map.elements_kind.is_object()).then(|| object.store())?;
        let slots = store.slots().get(..length as usize).filter(|slots| slots.len() <= MAX_ARGUMENTS)?;
        // SAFETY: a cell of a value has the layout of a value. A pointer into the store, on either
        // stack, keeps it alive, and callers see to it that nothing writes it while they read.
        let values: &[Value] = unsafe { std::slice::from_raw_parts(slots.as_ptr().cast(), slots.len()) };
        (!values.contains(&Value::HOLE)).then_some(values)
    }

    /// `Array(…)` or `new Array(…)`, starting at the kind that the site has learned.
    fn array_at_site(
        &mut self,
        frame: FrameRef,
        cache: &CallCache,
        constructor: Gc<Function>,
        args: &[Value],
    ) -> Result<Option<Gc<Array>>> {
        let length = args.first().and_then(|&length| as_index(length)).filter(|&length| length <= MAX_FAST_LENGTH);
        let usable = args.len() != 1 || length.is_some();
        let Some(site) = cache.allocation_site(self, frame.cell(), usable) else { return Ok(None) };
        self.realm = constructor.realm();
        let array = match length.filter(|_| args.len() == 1) {
            Some(length) => self.new_array_with_length(site.kind.get(), length)?,
            None => self.new_array_of_kind(site.kind.get().join(ElementsKind::of_all(args)), args),
        };
        if array.kind().is_fast() {
            site.generalize(array.kind());
            array.site.set(site.id);
        } else {
            cache.allocation_site(self, frame.cell(), false);
        }
        Ok(Some(array))
    }

    #[inline(never)]
    pub(super) fn construct_at_site(
        &mut self,
        frame: FrameRef,
        cache: &CallCache,
        dst: Reg,
        [value, new_target]: [Value; 2],
        args: &[Value],
    ) -> Result<()> {
        cache.note_new_target(self, frame.cell(), new_target);
        let noted = match cache.known(value) {
            Some(callee) => {
                cache.count();
                Some((callee, None))
            }
            None => cache.note_callee(self, frame.cell(), value)?,
        };
        let Some((callee, special)) = noted.filter(|(callee, _)| callee.info().kind.is_constructor()) else {
            return Err(self.throw_not_callable(value, true));
        };
        if special == Some(Special::Array)
            && new_target == value
            && let Some(array) = self.array_at_site(frame, cache, callee, args)?
        {
            return frame.finish(dst, array);
        }
        let mut call = Invocation { callee, this: Value::HOLE, new_target, args };
        if !callee.info().kind.needs_receiver() {
            return self.call_from(frame, call, Link::Output(dst));
        }
        call.this = self.new_receiver(cache, new_target)?.into();
        match self.try_push(call, Link::Construct(dst)) {
            Some(pushed) => pushed.set_receiver(call.this),
            None => self.call_from(frame, call, Link::Construct(dst))?,
        }
        Ok(())
    }

    #[inline(always)]
    fn new_receiver(&mut self, cache: &CallCache, new_target: Value) -> Result<Gc<Object>> {
        let cached = new_target.as_function().and_then(|function| {
            let prototype = cache.prototype_of(function)?;
            function.instance_map.get().filter(|map| map.prototype == Some(prototype))
        });
        let map = match cached {
            Some(map) => map,
            None => {
                let new_target = self.require_constructor(new_target)?;
                let map = self.instance_map(new_target)?;
                cache.note_prototype_field(self, new_target);
                map
            }
        };
        map.count_construction();
        Ok(self.new_object_from_map(map))
    }

    pub(super) fn instance_of_at_site(
        &mut self,
        frame: FrameRef,
        cache: &CallCache,
        value: Value,
        constructor: Value,
    ) -> Result<bool> {
        if let Some((_, function)) = cache.note_callee(self, frame.cell(), constructor)?.zip(constructor.as_function())
        {
            self.materialize(function.upcast());
            // The standard method cannot be changed, so it is found for as long as nothing hides it.
            let key = self.names.symbol_has_instance;
            let standard = self.intrinsic_of(function.realm(), Intrinsic::FunctionPrototype);
            let cacheable = self.load_handler(constructor, key).is_some();
            if cacheable && self.lookup(function.upcast(), key).is_some_and(|(holder, _)| holder == standard) {
                cache.note_prototype_field(self, function);
                cache.epoch.set(self.prototype_epoch);
            }
        }
        self.instance_of(value, constructor)
    }
}

/// `value instanceof constructor`, if the site knows that the ordinary algorithm applies.
#[inline(never)]
pub(super) fn cached_instance_of(vm: &Vm, cache: &CallCache, value: Value, constructor: Value) -> Option<bool> {
    let function =
        cache.known(constructor).filter(|it| cache.epoch.get() == vm.prototype_epoch && !it.info().is_bound)?;
    let prototype = cache.prototype_of(function)?;
    cache.count();
    Some(value.as_object().is_some_and(|object| inherits_from(object, prototype)))
}
