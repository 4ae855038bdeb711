//! Generator functions and objects.

use super::function::dynamic_function;
use crate::builtins::prelude::*;
use crate::self_hosted::js;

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

pub static GENERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::IteratorPrototype),
    shape: Shape::Object(Class::Object),
    members: &[&[
        Member::Link("constructor", Intrinsic::GeneratorFunctionPrototype, Attributes::CONFIGURABLE),
        Member::PerSite("next", 1, js!("generator.js", next)),
        Member::SelfHosted("return", 1, js!("generator.js", resumeWithReturn)),
        Member::SelfHosted("throw", 1, js!("generator.js", resumeWithThrow)),
        Member::Text("@@toStringTag", "Generator", Attributes::CONFIGURABLE),
    ]],
};
