//! `Serialize` and `Deserialize` for modules.

use std::borrow::Cow;
use std::num::NonZeroU32;

use ::serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::ir::{self, Builder, Dialect, Handle, InstId, Loc, Op, RawLoc, Source};
use crate::{Codec, Error, Options, Reader, Result};

/// A module is its dialect, its instructions by index, and its attachments. It comes back `==`.
impl Serialize for ir::Module {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let attachments = self
            .attachments
            .iter()
            .map(|(name, (role, bytes))| Attachment {
                name: name.into(),
                role: *role,
                bytes: bytes.into(),
            });
        let module = Module {
            dialect: self.dialect.name().into(),
            version: self.dialect.version(),
            insts: Insts(self),
            attachments: attachments.collect(),
            unknown_chunks: Cow::Borrowed(&self.unknown_chunks),
        };
        module.serialize(serializer)
    }
}

/// The input is validated: whatever it holds, the result is a valid module or an error.
impl<'de> Deserialize<'de> for ir::Module {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let module = Module::<Vec<Inst<'_>>>::deserialize(deserializer)?;
        module.build().map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Module<'a, I> {
    dialect: Cow<'a, str>,
    version: u32,
    insts: I,
    attachments: Vec<Attachment<'a>>,
    unknown_chunks: Cow<'a, [([u8; 4], Vec<u8>)]>,
}

/// Instructions are named by their index, from 1; 0 is none.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Inst<'a> {
    parent: u32,
    op: u16,
    ty: u32,
    operands: Vec<Operand<'a>>,
    original_id: Option<NonZeroU32>,
    raw_loc: Option<u32>,
    loc: Option<u32>,
}

#[derive(Serialize, Deserialize)]
enum Operand<'a> {
    Ref(u32),
    U32(u32),
    Word(u32),
    I64(i64),
    /// As bits, since JSON has no NaN.
    F64Bits(u64),
    Str(Cow<'a, str>),
    /// A string that is not UTF-8.
    RawStr(Cow<'a, [u8]>),
    Blob(Cow<'a, [u8]>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Attachment<'a> {
    name: Cow<'a, str>,
    #[serde(with = "Role")]
    role: ir::Role,
    bytes: Cow<'a, [u8]>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ir::Role")]
enum Role {
    Content,
    Debug,
    Encoding,
}

/// Serializes like a `Vec<Inst>`, one instruction at a time.
struct Insts<'a>(&'a ir::Module);

impl Serialize for Insts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use ::serde::ser::{Error, SerializeSeq};

        let mut insts = serializer.serialize_seq(Some(self.0.ids().len()))?;
        for inst in self.0.insts() {
            insts.serialize_element(&Inst::of(self.0, inst).map_err(Error::custom)?)?;
        }
        insts.end()
    }
}

impl<'a> Inst<'a> {
    fn of(module: &ir::Module, inst: ir::Inst<'a>) -> Result<Self> {
        let index = |id: Option<InstId>| id.map_or(0, InstId::get);
        let operand = |operand| match operand {
            ir::Operand::Ref(target) => Operand::Ref(index(target)),
            ir::Operand::U32(value) => Operand::U32(value),
            ir::Operand::Word(value) => Operand::Word(value),
            ir::Operand::I64(value) => Operand::I64(value),
            ir::Operand::F64(value) => Operand::F64Bits(value.to_bits()),
            ir::Operand::Str(bytes) => match str::from_utf8(bytes) {
                Ok(text) => Operand::Str(text.into()),
                Err(_) => Operand::RawStr(bytes.into()),
            },
            ir::Operand::Blob(bytes) => Operand::Blob(bytes.into()),
        };
        Ok(Self {
            parent: index(module.parent(inst.id())?),
            op: inst.op().0,
            ty: index(inst.ty()),
            operands: inst.operands().map(operand).collect(),
            original_id: inst.original_id(),
            raw_loc: module.raw_loc(inst.id())?.map(|loc| loc.0),
            loc: module.loc(inst.id())?.map(|loc| loc.0),
        })
    }

    /// Defines `handle` as this instruction. `handles` has one for each index.
    fn define(
        &self,
        builder: &mut Builder,
        handle: Handle,
        handles: &[Option<Handle>],
    ) -> Result<()> {
        let target = |index: u32| {
            let missing = || Error::malformed(format!("there is no instruction {index}"));
            handles.get(index as usize).copied().ok_or_else(missing)
        };
        let operands = self.operands.iter().map(|operand| {
            Ok(match operand {
                Operand::Ref(index) => ir::Operand::Ref(target(*index)?),
                Operand::U32(value) => ir::Operand::U32(*value),
                Operand::Word(value) => ir::Operand::Word(*value),
                Operand::I64(value) => ir::Operand::I64(*value),
                Operand::F64Bits(bits) => ir::Operand::F64(f64::from_bits(*bits)),
                Operand::Str(text) => ir::Operand::Str(text.as_bytes()),
                Operand::RawStr(bytes) => ir::Operand::Str(bytes),
                Operand::Blob(bytes) => ir::Operand::Blob(bytes),
            })
        });
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let (op, ty) = (Op(self.op), target(self.ty)?);
        match (target(self.parent)?, handle == Builder::ROOT) {
            (None, true) => builder.set(handle, op, ty, &operands),
            (Some(parent), false) => builder.define(handle, parent, op, ty, &operands),
            _ => return Err(Error::malformed("all but the first must have a parent")),
        }
        builder.set_original_id(handle, self.original_id);
        builder.set_loc(handle, self.loc.map(Loc));
        if let Some(loc) = self.raw_loc {
            builder.set_raw_loc(handle, RawLoc(loc));
        }
        Ok(())
    }
}

impl Module<'_, Vec<Inst<'_>>> {
    fn build(self) -> Result<ir::Module> {
        if self.insts.is_empty() {
            return Err(Error::malformed("the module has no root"));
        }
        let mut builder = Builder::new(Dialect::new(self.dialect.into_owned(), self.version));
        let mut handles = vec![None, Some(Builder::ROOT)];
        handles.resize_with(self.insts.len() + 1, || Some(builder.declare()));
        for ((inst, &handle), index) in self.insts.iter().zip(handles.iter().flatten()).zip(1..) {
            let defined = inst.define(&mut builder, handle, &handles);
            defined.map_err(|error| error.context(format_args!("instruction {index}")))?;
        }
        for Attachment { name, role, bytes } in self.attachments {
            builder.attach(name, role, bytes);
        }
        let mut module = builder.finish()?;
        module.unknown_chunks = self.unknown_chunks.into_owned();
        // The reader is the judge of which tags are free.
        if !module.unknown_chunks.is_empty() {
            let file = crate::to_vec(&module, &Options::default().codec(Codec::None))?;
            if Reader::new(file).and_then(|it| it.load()).ok().as_ref() != Some(&module) {
                return Err(Error::malformed("an unknown chunk has a reserved tag"));
            }
        }
        Ok(module)
    }
}
