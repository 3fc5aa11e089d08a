//! How much each type holds. Parts are declared before the whole, so one pass measures all types,
//! however deeply they nest.

use super::{Type, TypeId, View};
use crate::spirv::enums::Decoration;

/// The default is for a type of which nothing is known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    components: Option<u64>,
    locations: Option<u64>,
    is_built_in_block: bool,
}

impl Size {
    fn plain(components: u64, locations: u64) -> Self {
        Self {
            components: Some(components),
            locations: Some(locations),
            is_built_in_block: false,
        }
    }

    fn times(self, count: Option<u64>) -> Self {
        let times = |each: Option<u64>| each?.checked_mul(count?);
        Self {
            components: times(self.components),
            locations: times(self.locations),
            ..self
        }
    }

    fn plus(self, other: Self) -> Self {
        let plus = |a: Option<u64>, b| a?.checked_add(b?);
        Self {
            components: plus(self.components, other.components),
            locations: plus(self.locations, other.locations),
            ..self
        }
    }
}

impl View<'_> {
    /// The number of scalars in a value of this type.
    ///
    /// A pointer is one; `void`, functions, opaque types and run-time arrays have none. A length
    /// that is a specialization constant counts with its default. The answer is `None` if a length
    /// has to be computed, or if the number exceeds 64 bits.
    pub fn components(&self, ty: TypeId) -> Option<u64> {
        self.size(ty).components
    }

    /// The locations that an input or output of this type takes, on the terms of
    /// [`components`](Self::components).
    pub fn locations(&self, ty: TypeId) -> Option<u64> {
        self.size(ty).locations
    }

    /// Whether this is a struct with a built-in member, or holds or points to such a struct.
    pub fn is_built_in_block(&self, ty: TypeId) -> bool {
        self.size(ty).is_built_in_block
    }

    fn size(&self, ty: TypeId) -> Size {
        self.sizes.get(&ty).copied().unwrap_or_default()
    }

    /// The size of a type whose parts have been measured.
    pub(super) fn measure(&self, ty: TypeId) -> Size {
        // Only a pointer may be used before its declaration.
        let part = |part| match (self.sizes.get(&part), self.ty(part)) {
            (Some(&size), _) => size,
            (None, Type::Pointer { .. }) => Size::plain(1, 1),
            (None, _) => Size::default(),
        };
        match self.ty(ty) {
            Type::Bool | Type::Number(_) => Size::plain(1, 1),
            Type::Vector { component, count } => {
                let is_wide = matches!(self.ty(component), Type::Number(ty) if ty.width > 32);
                let per_location = if is_wide { 2 } else { 4 };
                Size::plain(count.into(), count.div_ceil(per_location).into())
            }
            Type::Matrix { column, count } => part(column).times(Some(count.into())),
            Type::Array { element, length } => {
                part(element).times(length.map_or(Some(0), |length| self.integer(length)))
            }
            Type::Struct(members) => {
                (0..)
                    .zip(members)
                    .fold(Size::plain(0, 0), |sum, (index, member)| {
                        let size = member.map(part).unwrap_or_default();
                        let is_built_in = self
                            .member_decoration(ty, index, Decoration::BUILT_IN)
                            .is_some();
                        let is_built_in_block =
                            sum.is_built_in_block || size.is_built_in_block || is_built_in;
                        Size {
                            is_built_in_block,
                            ..sum.plus(size)
                        }
                    })
            }
            Type::Pointer { pointee, .. } => Size {
                is_built_in_block: pointee.is_some_and(|pointee| self.is_built_in_block(pointee)),
                ..Size::plain(1, 1)
            },
            _ => Size::plain(0, 0),
        }
    }
}
