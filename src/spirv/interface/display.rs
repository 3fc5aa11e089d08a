//! An entry point's interface as text for people.

use std::fmt::{self, Display, Formatter};

use super::{
    Binding, BindingKind, BuiltInVariable, Dimension, EntryPoint, Mode, PushConstants, Scalar,
    SpecConstant, Varying,
};
use crate::Escaped;
use crate::spirv::enums::StorageClass;

impl Display for EntryPoint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "entry point{} ({})", name(&self.name), self.stage)?;
        rows(f, "mode", &self.modes)?;
        if let Some([x, y, z]) = self.workgroup_size {
            rows(f, "workgroup size", [format_args!("{x} x {y} x {z}")])?;
        }
        rows(f, "input", &self.inputs)?;
        rows(f, "output", &self.outputs)?;
        rows(f, "built-in", &self.built_ins)?;
        rows(f, "binding", &self.bindings)?;
        for block in &self.push_constants {
            rows(f, "push constants", [block])?;
            for member in &block.members {
                let (offset, name) = (known(member.offset), name(&member.name));
                rows(
                    f,
                    "",
                    [format_args!(
                        "  offset {offset}: {}{name}",
                        member.type_name
                    )],
                )?;
            }
        }
        rows(f, "spec constant", &self.spec_constants)
    }
}

impl Display for Mode {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.mode.fmt(f)?;
        self.parameters
            .iter()
            .try_for_each(|&value| write!(f, " {}", known(value)))
    }
}

impl Display for Dimension {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        known(self.size).fmt(f)?;
        self.spec_id
            .map_or(Ok(()), |id| write!(f, " (SpecId {id})"))
    }
}

impl Display for Varying {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "location {}", known(self.location))?;
        if self.index != 0 {
            write!(f, " index {}", self.index)?;
        }
        if self.component != 0 {
            write!(f, " component {}", self.component)?;
        }
        write!(f, ": {}{}", self.type_name, name(&self.name))
    }
}

impl Display for BuiltInVariable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let direction = if self.storage == StorageClass::INPUT {
            "in"
        } else {
            "out"
        };
        write!(f, "{direction} {}", self.built_in)?;
        if self.member.is_some() {
            write!(f, ", at component {} of its block", known(self.offset))?;
        }
        Ok(())
    }
}

impl Display for Binding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            set, binding, kind, ..
        } = self;
        write!(f, "set {set} binding {binding}: {kind}{}", name(&self.name))?;
        match self.count {
            Some(1) => {}
            Some(count) => write!(f, "[{count}]")?,
            None => f.write_str("[]")?,
        }
        f.write_str(unused(self.is_used))
    }
}

impl Display for BindingKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sampler => "sampler",
            Self::CombinedImageSampler => "combined image sampler",
            Self::SampledImage => "sampled image",
            Self::StorageImage => "storage image",
            Self::UniformTexelBuffer => "uniform texel buffer",
            Self::StorageTexelBuffer => "storage texel buffer",
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
            Self::InputAttachment => "input attachment",
            Self::AccelerationStructure => "acceleration structure",
            Self::Tensor => "tensor",
            Self::Other => "other",
        })
    }
}

impl Display for PushConstants {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} bytes{}{}",
            known(self.size),
            name(&self.name),
            unused(self.is_used)
        )
    }
}

impl Display for SpecConstant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            spec_id,
            type_name,
            default,
            ..
        } = self;
        write!(
            f,
            "SpecId {spec_id}: {type_name}{} = {default}",
            name(&self.name)
        )
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
        }
    }
}

fn rows(
    f: &mut Formatter<'_>,
    title: &str,
    items: impl IntoIterator<Item: Display>,
) -> fmt::Result {
    items
        .into_iter()
        .try_for_each(|item| write!(f, "\n  {title:<16}{item}"))
}

/// A space and the name, or nothing.
fn name(name: &str) -> impl Display {
    fmt::from_fn(move |f| match name {
        "" => Ok(()),
        _ => write!(f, " {}", Escaped(name.as_bytes())),
    })
}

fn known(value: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| match &value {
        Some(value) => value.fmt(f),
        None => f.write_str("?"),
    })
}

fn unused(is_used: bool) -> &'static str {
    if is_used { "" } else { " (unused)" }
}
