//! A user's program, which test_packages.py builds outside the checkout.

use spvt::spirv::Op;
use spvt::Module;
use std::{error::Error, fs};

fn remainder_to_mask(module: &Module) -> spvt::Result<()> {
    for node in module.walk().filter(|node| node.opcode() == Op::UMod) {
        let [x, divisor] = node.args()[..] else { continue };
        if let (Some(2), Some(ty)) = (divisor.constant(), divisor.ty()) {
            node.set_op(Op::BitwiseAnd, &[x, module.const_bits(ty, 1)?], &[])?;
        }
    }
    Ok(())
}

fn save(module: &Module, path: &str) -> Result<(), Box<dyn Error>> {
    let bytes: Vec<u8> = module.lift()?.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(fs::write(path, bytes)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = fs::read("collatz.spv")?;
    let words = bytes.chunks(4).map(|word| word.try_into().map(u32::from_le_bytes));
    let module = Module::lower(&words.collect::<Result<Vec<_>, _>>()?)?;
    save(module.optimize()?, "small-rust.spv")?;
    module.apply_pass("remainder-to-mask", remainder_to_mask)?;
    save(&module, "masked-rust.spv")
}
