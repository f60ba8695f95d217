//! Reads SPIR-V: its header, and its calls, in which macros, overloads and links
//! have all been resolved.

use std::collections::HashMap;

use super::call_graph::CallGraph;
use crate::error::{Error, Result};

const SPIRV_MAGIC: u32 = 0x0723_0203;
const SPIRV_HEADER_WORDS: usize = 5;

const OP_NAME: u32 = 5;
const OP_ENTRY_POINT: u32 = 15;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_END: u32 = 56;
const OP_FUNCTION_CALL: u32 = 57;

/// The module's words, aligned and in this machine's byte order.
pub(in crate::program) fn spirv_words(il: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = il.as_chunks();
    let read = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|read| {
            words.len() > SPIRV_HEADER_WORDS && rest.is_empty() && read(words[0]) == SPIRV_MAGIC
        })
        .ok_or_else(|| {
            Error::invalid_input(format_args!(
                "these {} bytes are not SPIR-V, which is whole words that start with {SPIRV_MAGIC:#010x}",
                il.len()
            ))
        })?;
    Ok(words.iter().copied().map(read).collect())
}

/// The graph and the names, by id, of the module that follows the driver's header in `binary`.
pub(super) fn call_graph(binary: &[u8]) -> (CallGraph<u32>, HashMap<u32, String>) {
    let start = binary.windows(4).position(|bytes| bytes == SPIRV_MAGIC.to_ne_bytes());
    let words = binary[start.unwrap_or(binary.len())..].as_chunks().0;
    let words: Vec<_> = words.iter().copied().map(u32::from_ne_bytes).collect();

    let (mut graph, mut names, mut caller) = (CallGraph::default(), HashMap::new(), None);
    let mut rest = words.get(SPIRV_HEADER_WORDS..).unwrap_or_default();
    while let Some([first, operands @ ..]) =
        rest.first().and_then(|first| rest.split_off(..(first >> 16) as usize))
    {
        match (first & 0xffff, operands) {
            (OP_NAME, &[id, ref name @ ..]) => {
                let name = name.iter().flat_map(|word| word.to_le_bytes());
                let name: Vec<_> = name.take_while(|&byte| byte != 0).collect();
                names.insert(id, String::from_utf8_lossy(&name).into_owned());
            }
            (OP_ENTRY_POINT, &[_, kernel, ..]) => graph.roots.push(kernel),
            (OP_FUNCTION, &[_, id, ..]) => caller = Some(id),
            (OP_FUNCTION_END, _) => caller = None,
            (OP_FUNCTION_CALL, &[_, _, callee, ..]) if let Some(caller) = caller => {
                graph.calls.entry(caller).or_default().push(callee);
            }
            _ => {}
        }
    }
    (graph, names)
}

#[cfg(test)]
mod tests {
    use super::{OP_ENTRY_POINT, OP_FUNCTION, OP_FUNCTION_CALL, SPIRV_MAGIC, call_graph};

    #[test]
    fn a_long_cycle_is_found_behind_any_header_and_before_any_tail() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (1..100).chain([100_000]) {
            let mut words = vec![SPIRV_MAGIC, 0, 0, 0, 0, 3 << 16 | OP_ENTRY_POINT, 6, 0];
            for id in 0..length {
                words.extend([3 << 16 | OP_FUNCTION, 0, id]);
                words.extend([4 << 16 | OP_FUNCTION_CALL, 0, 0, (id + 1) % length]);
            }
            let cycle = |binary: &[u8]| call_graph(binary).0.find_cycle().map(|cycle| cycle.len());
            let mut binary = vec![1; random.usize(..16)];
            binary.extend(words.into_iter().flat_map(u32::to_ne_bytes));
            assert_eq!(cycle(&binary[..random.usize(..binary.len())]), None);
            binary.extend((0..random.usize(..40)).map(|_| random.u8(..8)));
            assert_eq!(cycle(&binary), Some(length as usize + 1));
        }
    }
}
