//! Declaring what stands outside functions, as in the C header declare.h.

use crate::calls::c_string;
use crate::{sys, Module, Result, Value};

type TakesInstruction = unsafe extern "C" fn(
    *mut sys::spvt_module,
    u32,
    sys::spvt_value,
    *const sys::spvt_value,
    usize,
    *const u32,
    usize,
) -> sys::spvt_value;

impl Module {
    // ---- Any instruction. Its ids are `args`, and all other words are `literals` ----

    pub(crate) fn instruction(
        &self,
        function: TakesInstruction,
        (opcode, ty, args, literals): (u32, Option<Value>, &[Value], &[u32]),
    ) -> Result<Option<Value<'_>>> {
        let (ty, args) = (self.own_or_none(ty)?, self.own_all(args)?);
        let (words, count) = (literals.as_ptr(), literals.len());
        // SAFETY: as for `call!`.
        let result =
            unsafe { function(self.as_raw(), opcode, ty, args.as_ptr(), args.len(), words, count) };
        self.status().map(|()| self.some(result))
    }

    /// A new declaration outside functions. Gives its result, if it has one.
    pub fn declare(
        &self,
        opcode: u32,
        ty: Option<Value>,
        args: &[Value],
        literals: &[u32],
    ) -> Result<Option<Value<'_>>> {
        self.instruction(sys::spvt_declare, (opcode, ty, args, literals))
    }

    /// A shared type or constant: asking twice gives the same value.
    pub fn intern(
        &self,
        opcode: u32,
        ty: Option<Value>,
        args: &[Value],
        literals: &[u32],
    ) -> Result<Value<'_>> {
        self.instruction(sys::spvt_intern, (opcode, ty, args, literals)).and_then(need_result)
    }

    /// The constant that an instruction gives, if every device computes the same.
    pub fn evaluate(
        &self,
        opcode: u32,
        ty: Value,
        args: &[Value],
        literals: &[u32],
    ) -> Result<Option<Value<'_>>> {
        self.instruction(sys::spvt_evaluate, (opcode, Some(ty), args, literals))
    }

    // ---- The header ----

    /// As in SPIR-V's header: 0x00010300 is 1.3, which a new module has.
    pub fn set_spirv_version(&self, version: u32) -> Result<()> {
        edit!(self, spvt_set_spirv_version, version)
    }

    /// Sets the addressing model and the memory model.
    pub fn set_memory_model(&self, addressing: u32, memory: u32) -> Result<()> {
        edit!(self, spvt_set_memory_model, addressing, memory)
    }

    /// Adds a capability, unless it is there.
    pub fn add_capability(&self, capability: u32) -> Result<()> {
        edit!(self, spvt_add_capability, capability)
    }

    /// Adds an extension, unless it is there.
    pub fn add_extension(&self, name: &str) -> Result<()> {
        edit!(self, spvt_add_extension, c_string(name)?.as_ptr())
    }

    /// An extended instruction set, such as "GLSL.std.450".
    pub fn import_set(&self, name: &str) -> Result<Value<'_>> {
        make!(self, spvt_import_set, c_string(name)?.as_ptr())
    }

    /// A new OpString, such as the name of a source file.
    pub fn add_string(&self, text: &str) -> Result<Value<'_>> {
        make!(self, spvt_add_string, c_string(text)?.as_ptr())
    }

    /// The interface may be left empty for [`Module::legalize`] to fill.
    pub fn add_entry_point(
        &self,
        model: u32,
        function: Value,
        name: &str,
        interface: &[Value],
    ) -> Result<()> {
        let (function, name, all) =
            (self.own(function)?, c_string(name)?, self.own_all(interface)?);
        edit!(self, spvt_add_entry_point, model, function, name.as_ptr(), all.as_ptr(), all.len())
    }

    /// Adds an execution mode to an entry point.
    pub fn add_execution_mode(&self, function: Value, mode: u32, literals: &[u32]) -> Result<()> {
        let function = self.own(function)?;
        edit!(self, spvt_add_execution_mode, function, mode, literals.as_ptr(), literals.len())
    }

    // ---- Types. All but structs are shared ----

    /// The type `void`.
    pub fn type_void(&self) -> Result<Value<'_>> {
        make!(self, spvt_type_void)
    }

    /// The type `bool`.
    pub fn type_bool(&self) -> Result<Value<'_>> {
        make!(self, spvt_type_bool)
    }

    /// An integer type of so many bits.
    pub fn type_int(&self, width: u32, is_signed: bool) -> Result<Value<'_>> {
        make!(self, spvt_type_int, width, is_signed)
    }

    /// A float type of so many bits.
    pub fn type_float(&self, width: u32) -> Result<Value<'_>> {
        make!(self, spvt_type_float, width)
    }

    /// A vector type.
    pub fn type_vector(&self, element: Value, count: u32) -> Result<Value<'_>> {
        make!(self, spvt_type_vector, self.own(element)?, count)
    }

    /// An array type. One with a stride comes from [`Module::declare`].
    pub fn type_array(&self, element: Value, length: u32) -> Result<Value<'_>> {
        make!(self, spvt_type_array, self.own(element)?, length)
    }

    /// A new struct type.
    pub fn type_struct(&self, members: &[Value]) -> Result<Value<'_>> {
        make!(self, spvt_type_struct, self.own_all(members)?.as_ptr(), members.len())
    }

    /// A pointer type.
    pub fn type_pointer(&self, storage_class: u32, pointee: Value) -> Result<Value<'_>> {
        make!(self, spvt_type_pointer, storage_class, self.own(pointee)?)
    }

    /// A function type.
    pub fn type_function(&self, result: Value, parameters: &[Value]) -> Result<Value<'_>> {
        let (result, parameters) = (self.own(result)?, self.own_all(parameters)?);
        make!(self, spvt_type_function, result, parameters.as_ptr(), parameters.len())
    }

    // ---- Constants, all shared ----

    /// `true` or `false`.
    pub fn const_bool(&self, truth: bool) -> Result<Value<'_>> {
        make!(self, spvt_const_bool, truth)
    }

    /// An integer or float of up to 64 bits, from its low bits.
    pub fn const_bits(&self, ty: Value, bits: u64) -> Result<Value<'_>> {
        make!(self, spvt_const_bits, self.own(ty)?, bits)
    }

    /// The nearest float of 32 or 64 bits.
    pub fn const_float(&self, ty: Value, number: f64) -> Result<Value<'_>> {
        make!(self, spvt_const_float, self.own(ty)?, number)
    }

    /// A vector, matrix, array or struct.
    pub fn const_composite(&self, ty: Value, members: &[Value]) -> Result<Value<'_>> {
        let (ty, members) = (self.own(ty)?, self.own_all(members)?);
        make!(self, spvt_const_composite, ty, members.as_ptr(), members.len())
    }

    /// The zero of a type.
    pub fn const_null(&self, ty: Value) -> Result<Value<'_>> {
        make!(self, spvt_const_null, self.own(ty)?)
    }

    /// An undefined value of a type.
    pub fn const_undef(&self, ty: Value) -> Result<Value<'_>> {
        make!(self, spvt_const_undef, self.own(ty)?)
    }

    // ---- Variables and functions ----

    /// A pointer to a new variable that holds a `ty`. One of the storage class Function goes to the
    /// start of the function that the cursor is in.
    pub fn add_variable(
        &self,
        storage_class: u32,
        ty: Value,
        initializer: Option<Value>,
    ) -> Result<Value<'_>> {
        make!(self, spvt_add_variable, storage_class, self.own(ty)?, self.own_or_none(initializer)?)
    }

    /// A function with an empty [body](Value::body). One that is imported stays empty.
    pub fn add_function(&self, ty: Value) -> Result<Value<'_>> {
        make!(self, spvt_add_function, self.own(ty)?)
    }
}

pub(crate) fn need_result(result: Option<Value>) -> Result<Value> {
    result.ok_or_else(|| crate::Error::misuse("the instruction has no result"))
}
