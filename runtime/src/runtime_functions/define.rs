//! Turns the rows of the table into ids, signatures and entries.

/// Every entry is `extern "C"`, so a panic ends the process and never unwinds through machine code.
macro_rules! runtime_functions {
    (
        $vm:ident;
        leaf { $($(#[$leaf_doc:meta])* $leaf:ident($($word:ident: $word_type:ty),*) -> $raw:ty = $leaf_body:expr;)* }
        machine {$(
            $(#[$machine_doc:meta])*
            $machine:ident($($input:ident: $input_type:ty),*) -> $output:ty = $machine_body:expr, $does:ident;
        )*}
        boxed {$(
            $(#[$doc:meta])*
            $name:ident($($parameter:ident: $type:ty),*) -> $result:ty = $body:path, $audience:ident, $effects:ident;
        )*}
        reduced { $($reduced:ident)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum RuntimeFn {
            $($(#[$doc])* $name,)*
            $($(#[$machine_doc])* $machine,)*
            $($(#[$leaf_doc])* $leaf,)*
            $($reduced,)*
        }

        impl RuntimeFn {
            /// The function that a source names.
            pub fn from_name(name: &str) -> Option<RuntimeFn> {
                match name {
                    $(stringify!($name) if Audience::$audience != Audience::Builtin => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// A leaf has none, nor has a built-in without a direct entry.
            pub fn signature(self) -> Option<Signature> {
                let (parameters, result, audience, effects): (&[ValueType], _, _, _) = match self {
                    $(Self::$name => {
                        (&[$(<$type>::TYPE),*], <$result>::TYPE, Audience::$audience, Effects::$effects)
                    })*
                    $(Self::$machine => (&[], <$output>::TYPE, Audience::Machine, Effects::$does),)*
                    _ => return None,
                };
                Some(Signature { parameters, result, audience, effects })
            }

            /// Calls it with boxed arguments, as the interpreter does.
            #[inline(always)]
            #[allow(unused_mut, unused_variables)]
            pub(crate) fn call(self, vm: &mut Vm, args: &[Value]) -> Result<Value> {
                let run: fn(&mut Vm, &[Value]) -> Result<Value> = match self {
                    $(Self::$name => |vm, mut args| {
                        // SAFETY: a list is part of `args`, which outlives the call.
                        $(let $parameter = unsafe { <$type as Parameter>::from_raw(<$type as Parameter>::take(&mut args)) };)*
                        let result: $result = $body(vm, $($parameter),*)?;
                        Ok(result.into())
                    },)*
                    _ => unreachable!("bytecode calls only the boxed rows"),
                };
                run(vm, args)
            }

            /// The entry for machine code. It takes the engine, a realm unless it is a leaf, and the parameters.
            /// All but a leaf give a value or `Value::EXCEPTION`.
            #[allow(unused_variables)]
            pub fn address(self) -> usize {
                match self {
                    $(Self::$leaf => {
                        extern "C" fn entry($vm: &mut Vm, $($word: $word_type),*) -> $raw {
                            $leaf_body
                        }
                        entry as *const () as usize
                    })*
                    $(Self::$machine => {
                        extern "C" fn entry($vm: &mut Vm, realm: Gc<Realm>, $($input: $input_type),*) -> Value {
                            $vm.realm = realm;
                            let result: Result<$output> = $machine_body;
                            result.map_or(Value::EXCEPTION, Value::from)
                        }
                        entry as *const () as usize
                    })*
                    $(Self::$name => {
                        extern "C" fn entry(
                            vm: &mut Vm,
                            realm: Gc<Realm>,
                            $($parameter: <$type as Parameter>::Raw),*
                        ) -> Value {
                            vm.realm = realm;
                            // SAFETY: machine code keeps a list's values in its frame during the call.
                            $(let $parameter = unsafe { <$type as Parameter>::from_raw($parameter) };)*
                            let result: Result<$result> = $body(vm, $($parameter),*);
                            result.map_or(Value::EXCEPTION, Value::from)
                        }
                        entry as *const () as usize
                    })*
                    _ => unreachable!("the optimizer replaces {self:?}, and never calls it"),
                }
            }
        }
    };
}
pub(super) use runtime_functions;
