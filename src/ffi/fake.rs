//! A function table for tests that stands in front of the real driver. It counts references, and
//! lets a script answer any call in the driver's place.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "these are the C API's functions")]

use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::{
    api::{Api, Table},
    functions::{Callback, ConstPtr, Ptr, Sizes, Text},
    sys,
};

/// `Some(status)` answers the call, and `None` passes it to the driver.
type Script = dyn Fn(&Call<'_>) -> Option<i32> + Send + Sync;

#[derive(Default)]
struct State {
    script: Option<Arc<Script>>,
    references: HashMap<usize, usize>,
    /// Devices and shared memory, which the crate sometimes keeps on purpose.
    may_stay: HashSet<usize>,
    over_released: Vec<&'static str>,
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

thread_local!(static ANSWERED_OBJECT: Cell<usize> = const { Cell::new(0) });

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The exclusive use of the fake table. Drop all its objects first.
pub(crate) struct Fake(#[allow(dead_code, reason = "held for its drop")] MutexGuard<'static, ()>);

impl Fake {
    pub(crate) fn start() -> Self {
        static EXCLUSIVE: Mutex<()> = Mutex::new(());
        let guard = EXCLUSIVE.lock().unwrap_or_else(PoisonError::into_inner);
        *state() = State::default();
        Self(guard)
    }

    pub(crate) fn api(&self) -> &'static Api {
        static API: LazyLock<Api> = LazyLock::new(|| Api::new(table()));
        &API
    }

    /// Replaces the script.
    pub(crate) fn script(&self, script: impl Fn(&Call<'_>) -> Option<i32> + Send + Sync + 'static) {
        state().script = Some(Arc::new(script));
    }

    /// How many objects the crate holds. Panics if it has released one that it did not hold.
    pub(crate) fn live_objects(&self) -> usize {
        let state = state();
        assert_eq!(state.over_released, [""; 0], "released too often");
        state.references.len()
    }

    /// Waits for the crate's helper threads. Returns whether they have released all that they must.
    pub(crate) fn wait_for_releases(&self) -> bool {
        let holds_more = || {
            let state = state();
            state.references.keys().any(|object| !state.may_stay.contains(object))
        };
        let start = Instant::now();
        while holds_more() && start.elapsed() < Duration::from_secs(30) {
            std::thread::sleep(Duration::from_millis(1));
        }
        !holds_more()
    }
}

impl Drop for Fake {
    /// The next test would take a helper thread's last calls for its own.
    fn drop(&mut self) {
        let script = state().script.take();
        drop(script);
        self.wait_for_releases();
    }
}

/// One call, with each argument as a word.
pub(crate) struct Call<'a> {
    pub(crate) name: &'static str,
    pub(crate) args: &'a [usize],
}

impl Call<'_> {
    /// Whether this is the info function `function`, asked for `name`.
    pub(crate) fn asks(&self, function: &str, name: u32) -> bool {
        self.name == function && self.args[self.args.len() - 4] == name as usize
    }

    /// Answers an info call with these bytes.
    pub(crate) fn answer(&self, bytes: &[u8]) -> Option<i32> {
        assert!(self.name.contains("Info"));
        let &[.., size, value, needed] = self.args else { unreachable!() };
        // SAFETY: an info call's last arguments are null, or have room for `size` bytes and a size.
        unsafe {
            if value != 0 {
                (value as *mut u8).copy_from(bytes.as_ptr(), bytes.len().min(size));
            }
            if needed != 0 {
                *(needed as *mut usize) = bytes.len();
            }
        }
        Some(sys::CL_SUCCESS)
    }

    /// Answers a call whose last arguments are a capacity, an array and a count.
    pub(crate) fn answer_list<T: Copy>(&self, items: &[T]) -> Option<i32> {
        let &[.., capacity, array, count] = self.args else { unreachable!() };
        // SAFETY: such arguments are null, or have room for `capacity` items and a count.
        unsafe {
            if array != 0 {
                (array as *mut T).copy_from(items.as_ptr(), items.len().min(capacity));
            }
            if count != 0 {
                *(count as *mut u32) = items.len() as u32;
            }
        }
        Some(sys::CL_SUCCESS)
    }

    /// Answers a call that creates an object with `object`, which the crate then has a reference to.
    pub(crate) fn answer_object(&self, object: usize) -> Option<i32> {
        ANSWERED_OBJECT.set(object);
        self.count(object);
        Some(sys::CL_SUCCESS)
    }

    /// Answers a call that creates an object with a new reference to one of the driver's own.
    pub(crate) fn answer_with(&self, object: usize) -> Option<i32> {
        let retain = match self.name {
            "clCreateContext" => real().clRetainContext,
            _ => real().clRetainMemObject,
        };
        // SAFETY: the test keeps the object alive, and it is of the kind that the call creates.
        assert_eq!(unsafe { retain.unwrap()(object as Ptr) }, sys::CL_SUCCESS);
        self.answer_object(object)
    }

    /// Answers a `clEnqueue…` call with a marker that has the same wait list and event.
    pub(crate) fn answer_with_marker(&self) -> Option<i32> {
        let &[queue, .., count, list, event] = self.args else { unreachable!() };
        let marker = real().clEnqueueMarkerWithWaitList.unwrap();
        // SAFETY: these arguments are passed on unchanged.
        let code = unsafe { marker(queue as Ptr, count as u32, list as _, event as _) };
        self.count(0);
        Some(code)
    }

    /// The first `len` entries of the list that is the argument at `index`.
    pub(crate) fn list<T: Copy>(&self, index: usize, len: usize) -> Vec<T> {
        // SAFETY: the test knows the list's type, and that it is as long.
        unsafe { std::slice::from_raw_parts(self.args[index] as *const T, len).to_vec() }
    }

    /// Runs the script. A release is counted first, as the driver may then reuse the address.
    fn intercept(&self) -> Option<i32> {
        let script = state().script.clone();
        let answer = script.and_then(|script| script(self));
        let succeeds = answer.is_none_or(|code| code == sys::CL_SUCCESS);
        if succeeds && (self.name.starts_with("clRelease") || self.name == "clSVMFree") {
            let object = self.args[self.args.len() - 1];
            let mut state = state();
            match state.references.remove(&object) {
                Some(1) => {}
                Some(count) => drop(state.references.insert(object, count - 1)),
                None => state.over_released.push(self.name),
            }
        }
        answer
    }

    /// Counts the references that a successful call has given out.
    fn count(&self, returned: usize) {
        let last = self.args[self.args.len() - 1];
        // SAFETY: the driver has just filled these out-parameters.
        let gained = unsafe {
            match (self.name, self.args) {
                ("clCreateKernelsInProgram" | "clCreateSubDevices", &[.., capacity, array, _])
                    if array != 0 =>
                {
                    std::slice::from_raw_parts(array as *const usize, capacity).to_vec()
                }
                (name, _) if name.starts_with("clEnqueue") && last != 0 => {
                    vec![*(last as *const usize)]
                }
                (name, _) if name.starts_with("clRetain") => vec![last],
                (name, _)
                    if name.starts_with("clCreate")
                        || matches!(name, "clLinkProgram" | "clSVMAlloc") =>
                {
                    vec![returned]
                }
                _ => Vec::new(),
            }
        };
        for object in gained.into_iter().filter(|&object| object != 0) {
            let mut state = state();
            *state.references.entry(object).or_default() += 1;
            if self.name.contains("Device") || self.name == "clSVMAlloc" {
                state.may_stay.insert(object);
            }
        }
    }
}

/// The results of the functions that return no status.
trait Returned: Copy {
    const FAILED: Self;
    fn word(self) -> usize;
}

impl Returned for () {
    const FAILED: Self = ();
    fn word(self) -> usize {
        0
    }
}

impl Returned for Ptr {
    const FAILED: Self = std::ptr::null_mut();
    fn word(self) -> usize {
        self as usize
    }
}

fn real() -> &'static Table {
    &super::load().unwrap().table
}

macro_rules! define_fakes {
    (
        status { $($status:ident($($sa:ident: $st:ty),*);)* }
        pointer { $($pointer:ident($($pa:ident: $pt:ty),*);)* }
        other { $($other:ident($($oa:ident: $ot:ty),*) -> $result:ty;)* }
    ) => {
        fn table() -> Table {
            // Scripts answer for the graphics extensions. Any other function needs the real one.
            let is_scripted = |name: &str| ["KHR", "GL", "WithProperties"].iter().any(|part| name.contains(part));
            Table {
                $($status: (real().$status.is_some() || is_scripted(stringify!($status))).then_some($status),)*
                $($pointer: (real().$pointer.is_some() || is_scripted(stringify!($pointer))).then_some($pointer),)*
                $($other: real().$other.and(Some($other)),)*
            }
        }

        $(unsafe extern "system" fn $status($($sa: $st),*) -> i32 {
            let call = Call { name: stringify!($status), args: &[$($sa as usize),*] };
            call.intercept().unwrap_or_else(|| {
                // SAFETY: the arguments are passed on unchanged.
                let code = unsafe { real().$status.unwrap()($($sa),*) };
                if code == sys::CL_SUCCESS {
                    call.count(0);
                }
                code
            })
        })*

        $(unsafe extern "system" fn $pointer($($pa: $pt,)* code: *mut i32) -> Ptr {
            let call = Call { name: stringify!($pointer), args: &[$($pa as usize),*] };
            // SAFETY: the arguments are passed on unchanged, and the crate always passes `code`.
            unsafe {
                if let Some(answer) = call.intercept() {
                    *code = answer;
                    return ANSWERED_OBJECT.take() as Ptr;
                }
                let returned = real().$pointer.unwrap()($($pa,)* code);
                if *code == sys::CL_SUCCESS {
                    call.count(returned.word());
                }
                returned
            }
        })*

        $(unsafe extern "system" fn $other($($oa: $ot),*) -> $result {
            let call = Call { name: stringify!($other), args: &[$($oa as usize),*] };
            // SAFETY: the arguments are passed on unchanged, and the crate always gives
            // `clLinkProgram` room for its status.
            unsafe {
                if let Some(answer) = call.intercept() {
                    if let ("clLinkProgram", &[.., status]) = (call.name, call.args) {
                        *(status as *mut i32) = answer;
                    }
                    return <$result>::FAILED;
                }
                let returned = real().$other.unwrap()($($oa),*);
                call.count(returned.word());
                returned
            }
        })*
    };
}

opencl_functions!(define_fakes);
