//! The array methods that take a callback, in JavaScript. Each is small enough to be inlined.

use crate::realm::Member;

/// A method that has `array`, `length` and a checked `callback` in scope.
macro_rules! method {
    ($name:literal, $second:literal, $($body:expr),+) => {
        Member::PerSite($name, 1, concat!(
            "function ", $name, "(callback, ", $second, ") {
                if (this == null) %ThrowTypeError('Array.prototype.", $name, " called on null or undefined');
                const array = %ToObject(this), length = %ToLength(array.length);
                %RequireCallable(callback);",
                $($body,)+
            "}"
        ))
    };
}

#[rustfmt::skip]
macro_rules! find {
    ($name:literal, $indices:literal, $found:literal, $missing:literal) => {
        method!(
            $name, "receiver",
            "for (", $indices, ") {
                const item = array[index];
                if (%Call(callback, receiver, item, index, array)) return ", $found, ";
            }
            return ", $missing, ";"
        )
    };
}

#[rustfmt::skip]
macro_rules! reduce {
    ($name:literal, $first:literal, $within:literal, $step:literal) => {
        method!(
            $name, "total",
            "let index = ", $first, ";
            if (total === undefined && arguments.length < 2) {
                while (", $within, " && !(index in array)) ", $step, ";
                if (!(", $within, ")) %ThrowTypeError('Reduce of empty array with no initial value');
                total = array[", $step, "];
            }
            for (; ", $within, "; ", $step, ") {
                if (index in array) total = callback(total, array[index], index, array);
            }
            return total;"
        )
    };
}

#[rustfmt::skip]
pub(super) const METHODS: &[Member] = &[
    method!("forEach", "receiver", "
        for (let index = 0; index < length; index++) {
            if (index in array) %Call(callback, receiver, array[index], index, array);
        }"),
    // A plain result grows by appending, so that it is packed unless the source has holes.
    method!("map", "receiver", "
        const isPlain = %IsPlainArray(array);
        const result = isPlain ? [] : %ArraySpeciesCreate(array, length);
        if (isPlain) %ReserveElements(result, length);
        for (let index = 0; index < length; index++) {
            if (index in array) %DefineKeyed(result, index, %Call(callback, receiver, array[index], index, array));
        }
        if (isPlain && result.length !== length) result.length = length;
        return result;"),
    method!("filter", "receiver", "
        const result = %IsPlainArray(array) ? [] : %ArraySpeciesCreate(array, 0);
        for (let index = 0, count = 0; index < length; index++) {
            if (!(index in array)) continue;
            const item = array[index];
            if (%Call(callback, receiver, item, index, array)) %DefineKeyed(result, count++, item);
        }
        return result;"),
    method!("flatMap", "receiver", "
        const result = %IsPlainArray(array) ? [] : %ArraySpeciesCreate(array, 0);
        for (let index = 0, count = 0; index < length; index++) {
            if (!(index in array)) continue;
            const mapped = %Call(callback, receiver, array[index], index, array);
            if (!%IsArray(mapped)) %DefineKeyed(result, count++, mapped);
            else for (let inner = 0, end = mapped.length; inner < end; inner++) {
                if (inner in mapped) %DefineKeyed(result, count++, mapped[inner]);
            }
        }
        return result;"),
    method!("every", "receiver", "
        for (let index = 0; index < length; index++) {
            if (index in array && !%Call(callback, receiver, array[index], index, array)) return false;
        }
        return true;"),
    method!("some", "receiver", "
        for (let index = 0; index < length; index++) {
            if (index in array && %Call(callback, receiver, array[index], index, array)) return true;
        }
        return false;"),
    find!("find", "let index = 0; index < length; index++", "item", "undefined"),
    find!("findIndex", "let index = 0; index < length; index++", "index", "-1"),
    find!("findLast", "let index = length - 1; index >= 0; index--", "item", "undefined"),
    find!("findLastIndex", "let index = length - 1; index >= 0; index--", "index", "-1"),
    reduce!("reduce", "0", "index < length", "index++"),
    reduce!("reduceRight", "length - 1", "index >= 0", "index--"),
];

pub(super) const FROM: &str = "function from(items, mapper, receiver) {
    if (mapper !== undefined) %RequireCallable(mapper);
    if (items == null) %IterableToArray(items);
    const isPlain = this === %Intrinsic('Array') || !%IsConstructor(this);
    const method = items[%Symbol('iterator')];
    let result, index = 0;
    if (method == null) {
        const source = %ToObject(items), length = %ToLength(source.length);
        result = isPlain ? [] : new this(length);
        if (isPlain) %ReserveElements(result, length);
        for (; index < length; index++) {
            const item = source[index];
            %DefineKeyed(result, index, mapper === undefined ? item : %Call(mapper, receiver, item, index));
        }
    } else {
        %RequireCallable(method);
        if (isPlain && mapper === undefined) return %IterableToArray(items, method);
        result = isPlain ? [] : new this();
        const iterator = %Call(method, items);
        if (!%IsObject(iterator)) %ThrowTypeError('Result of the Symbol.iterator method is not an object');
        for (const next = iterator.next; ; index++) {
            const step = %Call(next, iterator);
            if (!%IsObject(step)) %ThrowTypeError('Iterator result ', step, ' is not an object');
            if (step.done) break;
            const item = step.value;
            try {
                %DefineKeyed(result, index, mapper === undefined ? item : %Call(mapper, receiver, item, index));
            } catch (error) {
                %CloseIteratorAndThrow(iterator, error);
            }
        }
    }
    if (!isPlain) result.length = index;
    return result;
}";
