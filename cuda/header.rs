//! For `build.rs`: writes the definitions of each folder's `records.rs` in the kernels' language.

/// A type that kernels have too.
trait Type {
    /// The declaration of a variable, without its semicolon.
    fn declare(name: &str) -> String;
}

trait Value {
    fn literal(&self) -> String;
}

macro_rules! numbers {
    ($($type:ty: $name:literal $format:literal;)*) => {$(
        impl Type for $type {
            fn declare(name: &str) -> String {
                format!("{} {name}", $name)
            }
        }
        impl Value for $type {
            fn literal(&self) -> String {
                format!($format, self)
            }
        }
    )*};
}

numbers! { u32: "u32" "{}"; i32: "i32" "{}"; u64: "u64" "{}"; i64: "i64" "{}"; f32: "float" "{:?}f"; }

/// A length, which only a constant can have.
impl Value for usize {
    fn literal(&self) -> String {
        self.to_string()
    }
}

impl Type for usize {
    fn declare(name: &str) -> String {
        format!("#error {name} has a type that differs between host and card")
    }
}

impl<T: Type, const N: usize> Type for [T; N] {
    fn declare(name: &str) -> String {
        T::declare(&format!("{name}[{N}]"))
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn literal(&self) -> String {
        format!("{{{}}}", self.each_ref().map(T::literal).join(", "))
    }
}

fn constant<T: Type + Value>(name: &str, value: T) -> String {
    match value.literal() {
        table if table.starts_with('{') => format!("LITERAL {} = {table};\n", T::declare(name)),
        number => format!("#define {name} {number}\n"),
    }
}

macro_rules! records {
    (
        constants { $($(#[$_a:meta])* const $constant:ident: $constant_type:ty = $value:expr;)* }
        $($(#[$_b:meta])* struct $record:ident { $($(#[$_c:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $(const $constant: $constant_type = $value;)*
        $(
            struct $record;

            impl Type for $record {
                fn declare(name: &str) -> String {
                    format!("{} {name}", stringify!($record))
                }
            }
        )*

        /// This folder's share of `records.h`.
        pub fn text() -> String {
            let mut text = String::new();
            $(text += &constant(stringify!($constant), $constant);)*
            $(
                text += "typedef struct {\n";
                $(text += &format!("    {};\n", <$type>::declare(stringify!($field)));)*
                text += &format!("}} {};\n", stringify!($record));
                let _ = $record;
            )*
            text
        }
    };
}

mod api {
    use super::*;
    include!("api/records.rs");
}

mod common {
    use super::*;
    include!("common/records.rs");
}

mod getdecics {
    use super::*;
    include!("getdecics/records.rs");
}

mod native {
    use super::*;
    include!("native/records.rs");
}

/// The text of `records.h`.
pub fn records() -> String {
    api::text() + &common::text() + &getdecics::text() + &native::text()
}
