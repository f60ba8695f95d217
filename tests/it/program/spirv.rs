/// `kernel void k(global uint* x) { *x = C; }`, where `C` is specialization constant 7, or 5.
pub fn spirv() -> Vec<u8> {
    let (kernel, void, uint, pointer, function, constant, x, label) = (1, 2, 3, 4, 5, 6, 7, 8);
    let instructions: [(u32, &[u32]); 16] = [
        (17, &[4]),                         // OpCapability Addresses
        (17, &[6]),                         // OpCapability Kernel
        (14, &[2, 2]),                      // OpMemoryModel Physical64 OpenCL
        (15, &[6, kernel, b'k'.into()]),    // OpEntryPoint Kernel "k"
        (71, &[constant, 1, 7]),            // OpDecorate SpecId 7
        (19, &[void]),                      // OpTypeVoid
        (21, &[uint, 32, 0]),               // OpTypeInt
        (32, &[pointer, 5, uint]),          // OpTypePointer CrossWorkgroup
        (33, &[function, void, pointer]),   // OpTypeFunction
        (50, &[uint, constant, 5]),         // OpSpecConstant
        (54, &[void, kernel, 0, function]), // OpFunction
        (55, &[pointer, x]),                // OpFunctionParameter
        (248, &[label]),                    // OpLabel
        (62, &[x, constant]),               // OpStore
        (253, &[]),                         // OpReturn
        (56, &[]),                          // OpFunctionEnd
    ];
    let body = instructions.into_iter().flat_map(|(opcode, operands)| {
        [(operands.len() as u32 + 1) << 16 | opcode].into_iter().chain(operands.iter().copied())
    });
    [0x0723_0203, 0x1_0000, 0, 9, 0].into_iter().chain(body).flat_map(u32::to_le_bytes).collect()
}
