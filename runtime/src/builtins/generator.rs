//! Generator functions and objects. `intrinsics::language::generator` explains the `$` slots.
//!
//! The methods are JavaScript so that the optimizer can inline them and drop their result objects.

use super::function::dynamic_function;
use crate::call::Call;
use crate::object::{Attributes, Class};
use crate::realm::{Intrinsic, Member, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub static GENERATOR_FUNCTION: Spec = Spec {
    parent: Some(Intrinsic::Function),
    shape: Shape::Constructor("GeneratorFunction", 1, generator_function, Intrinsic::GeneratorFunctionPrototype),
    members: &[],
};

fn generator_function(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    dynamic_function(vm, call, "function*", Intrinsic::GeneratorFunctionPrototype)
}

pub static GENERATOR_FUNCTION_PROTOTYPE: Spec = Spec::function(
    Shape::Object(Class::Object),
    &[&[
        Member::Link("prototype", Intrinsic::GeneratorPrototype, Attributes::CONFIGURABLE),
        Member::Link("constructor", Intrinsic::GeneratorFunction, Attributes::CONFIGURABLE),
        Member::Text("@@toStringTag", "GeneratorFunction", Attributes::CONFIGURABLE),
    ]],
);

/// A method that resumes the generator after `$prepare`, or does `$finished` if it cannot any more.
macro_rules! resuming {
    ($name:literal, $prepare:literal, $finished:literal) => {
        concat!(
            "function (value) {
                const before = this?.$point;
                if (!(before >= 0)) {
                    if (before !== -2) %ThrowNotResumable(this, '",
            $name,
            "');",
            $finished,
            "
                }
                this.$sent = value;",
            $prepare,
            "
                const result = %CallGenerator(this.$function, this, this.$store);
                const after = this.$point;
                return after & 1 ? result : { value: result, done: after < 0 };
            }"
        )
    };
}

pub static GENERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::IteratorPrototype),
    shape: Shape::Object(Class::Object),
    members: &[&[
        Member::Link("constructor", Intrinsic::GeneratorFunctionPrototype, Attributes::CONFIGURABLE),
        Member::PerSite("next", 1, resuming!("next", "", "return { value: undefined, done: true };")),
        Member::SelfHosted("return", 1, resuming!("return", "this.$mode = 1;", "return { value, done: true };")),
        Member::SelfHosted("throw", 1, resuming!("throw", "this.$mode = 2;", "throw value;")),
        Member::Text("@@toStringTag", "Generator", Attributes::CONFIGURABLE),
    ]],
};
