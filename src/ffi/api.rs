//! The function table, and the one place where calls are traced and statuses become errors.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "these are the C API's functions")]

use std::{
    ffi::{CStr, CString},
    fmt,
    mem::transmute,
    sync::OnceLock,
};

use super::{
    call::{CallKind, Calls, call_slowly},
    callback::in_callback,
    functions::{Callback, ConstPtr, Ptr, Sizes, Text},
    sys,
};
use crate::{
    error::{Error, Requirement, Result, Status, Unsupported},
    fork,
    logging::{self, report},
};

/// An OpenCL library. Every handle refers to the one that it came from, so a test can use a table
/// of its own while other tests use the real one.
///
/// Each method has the name, the parameters and the safety contract of its C function. Only `ffi` can
/// call them.
pub(crate) struct Api {
    pub(super) table: Table,
    pub(super) one_at_a_time: Option<Calls>,
    serialized: [OnceLock<Box<Api>>; 2],
}

impl Api {
    pub(super) fn new(table: Table) -> Self {
        Self { table, one_at_a_time: None, serialized: Default::default() }
    }

    /// The same functions, where `calls` are made one at a time.
    pub(super) fn serialized(&self, calls: Calls) -> &Self {
        if self.one_at_a_time == Some(calls) {
            return self;
        }
        self.serialized[calls as usize]
            .get_or_init(|| Box::new(Self { one_at_a_time: Some(calls), ..Self::new(self.table) }))
    }

    /// Whether even an ordinary call needs more than a jump.
    #[inline(always)]
    fn needs_care(&self) -> bool {
        matches!(self.one_at_a_time, Some(Calls::All))
            || logging::may_trace()
            || in_callback()
            || fork::is_child()
    }
}

#[inline]
fn check(function: &'static str, code: i32) -> Result<()> {
    if code == sys::CL_SUCCESS { Ok(()) } else { Err(Error::from_call(function, code)) }
}

impl Error {
    /// Logs a failed call and makes its error.
    #[cold]
    pub(crate) fn from_call(function: &'static str, code: i32) -> Self {
        logging::log_notices();
        let status = Status::from_code(code);
        let error = Self::Call { function, status };
        // These two answer a question; nothing has gone wrong.
        if !matches!(status, Status::DEVICE_NOT_FOUND | Status::KERNEL_ARG_INFO_NOT_AVAILABLE) {
            report!(Error, "{error}");
        }
        error
    }
}

#[cold]
fn missing(operation: &'static str) -> Error {
    let missing = Requirement::Feature("a newer OpenCL loader".into());
    Unsupported { operation, device: "the installed OpenCL library".into(), missing }.into()
}

/// Evaluates `$call` with `$function` bound to the table's entry.
macro_rules! invoke {
    ($api:ident.$name:ident($($argument:ident),*), |$function:ident| $call:expr) => {{
        let Some($function) = $api.table.$name else { return Err(missing(stringify!($name))) };
        // SAFETY: the caller keeps the C function's contract.
        let call = move || unsafe { $call };
        const KIND: CallKind = CallKind::of(stringify!($name));
        if !matches!(KIND, CallKind::Ordinary) || $api.needs_care() {
            let describe = move |f: &mut fmt::Formatter<'_>| {
                write!(f, concat!($(" ", stringify!($argument), "={:?}"),*), $($argument),*)
            };
            let function = (stringify!($name), KIND);
            call_slowly($api.one_at_a_time, function, &fmt::from_fn(describe), &mut { call })?
        } else {
            call()
        }
    }};
}

macro_rules! define_api {
    (
        status { $($status:ident($($sa:ident: $st:ty),*);)* }
        pointer { $($pointer:ident($($pa:ident: $pt:ty),*);)* }
        other { $($other:ident($($oa:ident: $ot:ty),*) -> $result:ty;)* }
    ) => {
        /// An entry is `None` if the library is older than the function.
        #[derive(Clone, Copy)]
        pub(super) struct Table {
            $(pub(super) $status: Option<unsafe extern "system" fn($($st),*) -> i32>,)*
            $(pub(super) $pointer: Option<unsafe extern "system" fn($($pt,)* *mut i32) -> Ptr>,)*
            $(pub(super) $other: Option<unsafe extern "system" fn($($ot),*) -> $result>,)*
        }

        impl Table {
            /// # Safety
            ///
            /// `find` must give null, or that function of an OpenCL library that is never unloaded.
            #[allow(clippy::missing_transmute_annotations, reason = "the fields have the types")]
            pub(super) unsafe fn resolve(find: impl Fn(&CStr) -> Ptr) -> Self {
                let find = |name: &str| find(&CString::new(name).expect("a name has no NUL"));
                // SAFETY: an OpenCL library gives these names the signatures in the list.
                unsafe {
                    Self {
                        $($status: transmute(find(stringify!($status))),)*
                        $($pointer: transmute(find(stringify!($pointer))),)*
                        $($other: transmute(find(stringify!($other))),)*
                    }
                }
            }
        }

        impl Api {
            $(
                #[inline]
                pub(super) unsafe fn $status(&self, $($sa: $st),*) -> Result<()> {
                    check(stringify!($status), invoke!(self.$status($($sa),*), |f| f($($sa),*)))
                }
            )*
            $(
                #[inline]
                pub(super) unsafe fn $pointer(&self, $($pa: $pt),*) -> Result<Ptr> {
                    let (pointer, code) = invoke!(self.$pointer($($pa),*), |f| {
                        let mut code = sys::CL_SUCCESS;
                        (f($($pa,)* &mut code), code)
                    });
                    check(stringify!($pointer), code)?;
                    if pointer.is_null() {
                        return Err(Error::from_call(stringify!($pointer), sys::CL_OUT_OF_RESOURCES));
                    }
                    Ok(pointer)
                }
            )*
            $(
                pub(super) unsafe fn $other(&self, $($oa: $ot),*) -> Result<$result> {
                    Ok(invoke!(self.$other($($oa),*), |f| f($($oa),*)))
                }
            )*
        }
    };
}

opencl_functions!(define_api);
