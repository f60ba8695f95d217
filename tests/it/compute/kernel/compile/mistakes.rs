#![allow(unused)]

use safecl::{Buffer, Queue, compute::*, device, kernel};

safecl::element_struct! {
    struct Pair {
        first: f32,
        second: f32,
    }
}

impl std::ops::Neg for Pair {
    type Output = f32;

    fn neg(self) -> f32 {
        self.first
    }
}

fn on_the_host(x: u32) -> u32 {
    x
}

#[device]
fn twice(x: u32) -> u32 {
    2 * x
}

#[kernel]
fn wrong_operand(_: Item, out: Out<f32>, x: f32, n: u32) {
    out.set(x * n); //~ cannot multiply `f32` by `u32`
}

#[kernel]
fn wrong_argument(_: Item, out: Out<f32>, n: u32) {
    out.set(n); //~ mismatched types
}

#[kernel]
fn wrong_argument_of_a_helper(_: Item, out: Out<u32>, x: f32) {
    // The copy of the body calls a stand-in, so rustc takes this for two mistakes.
    out.set(twice(x)); //~ mismatched types //~ mismatched types
}

#[kernel]
fn wrong_sign(_: Item, out: Out<u32>, n: u32) {
    out.set(-n); //~ cannot apply unary operator `-`
}

#[kernel]
fn wrong_literal(_: Item, out: Out<u32>) {
    let x: u32 = 1.5; //~ mismatched types
}

#[kernel]
fn writes_an_input(item: Item, values: &[u32]) {
    values[0] = 1; //~ cannot assign to `values[_]`
}

#[kernel]
fn host_function(_: Item, out: Out<u32>) {
    out.set(on_the_host(1)); //~ this function is host code
}

#[kernel]
fn host_function_by_name(_: Item, out: Out<[u32; 2]>) {
    out.set([1, 2].map(on_the_host)); //~ this function is host code
}

#[kernel]
fn host_method(_: Item, out: Out<u32>, n: u32) {
    let text = n.to_string(); //~ `to_string` cannot be called in a kernel
}

#[kernel]
fn host_operator(_: Item, out: Out<f32>, pair: Pair) {
    out.set(-pair); //~ the operators and functions of `Pair` are host code
}

#[kernel]
fn host_macro(_: Item) {
    println!("hello"); //~ this macro cannot be used in a kernel
}

#[kernel]
fn formatted(_: Item, n: u32) {
    assert!(n > 0, "{n} is zero"); //~ a formatted message cannot be used in a kernel
}

#[kernel]
fn text(_: Item) {
    let name = "x"; //~ text cannot be used in a kernel
}

#[kernel]
fn unchecked(_: Item, values: &[u32]) {
    unsafe { values.get_unchecked(9) }; //~ `unsafe` cannot be used in a kernel
}

#[device]
fn question_mark(x: Option<u32>) -> Option<u32> {
    Some(x? + 1) //~ `?` cannot be used in a kernel
}

#[kernel]
fn conditional(_: Item, out: Out<u32>) {
    #[cfg(unix)] //~ this attribute cannot be used in a kernel
    out.set(1);
}

#[kernel]
fn returns(_: Item) -> u32 { //~ a return type cannot be used in a kernel
    1
}

#[kernel(group = 4)]
fn stale_view(group: Group, out: Out<u32>) {
    let mut tile = group.tile();
    let old = tile.share(1);
    tile.share(2); //~ cannot borrow `tile` as mutable more than once
    out.set(old[0]);
}

#[kernel]
fn no_size(group: Group) {} //~ a kernel that takes a `Group` needs a size

#[kernel(group = 4)]
fn too_few_sizes(group: Group<2>) {} //~ one size for each axis

#[kernel(group = 4, halo = 2)]
fn all_halo(group: Group) {} //~ the halo leaves nothing of the group

#[kernel]
fn copy(item: Item, out: Out<u32>, values: &[u32]) {
    out.set(values[item.index()]);
}

fn aliased(queue: &Queue, mut buffer: Buffer<u32>) {
    copy(queue, 1, &mut buffer, &buffer); //~ cannot borrow `buffer` as immutable
}

macro_rules! shadowing {
    ($x:ident) => {
        #[kernel] //~ a macro gives `x` two meanings
        fn two_meanings(_: Item, out: Out<u32>, $x: u32) {
            let x = 1;
            out.set($x + x);
        }
    };
}

shadowing!(x);

fn closures(x: &Buffer<f32>, n: u32, weights: Vec<f32>) {
    use safecl::closure;

    x.iter().map(closure!(|x| x * n)); //~ cannot multiply `f32` by `u32`
    x.iter().map(closure!(|x| if x { 1 } else { 0 })); //~ mismatched types
    x.iter().map(closure!(|x| on_the_host(x as u32))); //~ this function is host code
    x.iter().map(closure!(|x| x.total_cmp(&x) as i32 + 1)); //~ `total_cmp` cannot be called in a kernel
    // rustc says this of the variable, and of the whole closure.
    x.iter().map(closure!(|x| x * weights[0])); //~ cannot capture a value of type `Vec<f32>` //~ cannot capture
    x.iter().map(closure!(|x| dbg!(x))); //~ this macro cannot be used in a kernel
    x.iter().map(closure!(twice)); //~ expected a closure
}

fn closure_that_assigns(x: &Buffer<f32>, mut total: f32) {
    x.iter().map(safecl::closure!(|x| { //~ this closure only implements `FnMut`
        total += x;
        total
    }));
}

macro_rules! adder {
    ($buffer:ident, $other:ident) => {
        $buffer.iter().map(safecl::closure!(|x| x + $other))
    };
}

fn closure_with_two_meanings(buffer: &Buffer<f32>, x: f32) {
    adder!(buffer, x); //~ attempt to use a non-constant value
}
