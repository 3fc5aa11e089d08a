//! Classes of opcodes. The core ones of a kind have consecutive numbers, which never change.

use crate::Op;
use crate::spirv::ext::glsl;
use crate::spirv::op;

/// Whether `$op` is one of the named opcodes, or lies in one of the inclusive ranges.
macro_rules! among {
    ($op:expr; $($first:ident $(..= $last:ident)?),* $(,)?) => {
        $(among!(@one $op, $first $(, $last)?))||*
    };
    (@one $op:expr, $only:ident) => { $op == op::$only };
    (@one $op:expr, $first:ident, $last:ident) => { (op::$first..=op::$last).contains(&$op) };
}

/// Whether `op` is the last instruction of a block.
pub fn ends_block(op: Op) -> bool {
    among!(op;
        BRANCH..=UNREACHABLE,
        TERMINATE_INVOCATION,
        IGNORE_INTERSECTION_KHR,
        TERMINATE_RAY_KHR,
        EMIT_MESH_TASKS_EXT,
        ABORT_KHR,
    )
}

/// Whether it reads memory or texels through its first operand.
pub(super) fn is_load(op: Op) -> bool {
    among!(op;
        LOAD,
        IMAGE_SAMPLE_IMPLICIT_LOD..=IMAGE_READ,
        IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD..=IMAGE_SPARSE_DREF_GATHER,
        IMAGE_SPARSE_READ,
    )
}

/// The position of the pointer that its result is derived from.
pub(super) fn base_position(op: Op) -> Option<usize> {
    if among!(op;
        UNTYPED_ACCESS_CHAIN_KHR,
        UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR,
        UNTYPED_PTR_ACCESS_CHAIN_KHR,
        UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR,
    ) {
        return Some(1);
    }
    among!(op;
        ACCESS_CHAIN..=PTR_ACCESS_CHAIN,
        IN_BOUNDS_PTR_ACCESS_CHAIN,
        IMAGE_TEXEL_POINTER,
        COPY_OBJECT,
    )
    .then_some(0)
}

pub(super) fn is_opaque_type(op: Op) -> bool {
    among!(op;
        TYPE_IMAGE..=TYPE_SAMPLED_IMAGE,
        TYPE_RUNTIME_ARRAY,
        TYPE_OPAQUE,
        TYPE_EVENT..=TYPE_FORWARD_POINTER,
        TYPE_PIPE_STORAGE,
        TYPE_NAMED_BARRIER,
    )
}

pub(super) fn is_code_motion_safe(op: Op) -> bool {
    among!(op;
        NOP,
        UNDEF,
        LOAD,
        ACCESS_CHAIN,
        IN_BOUNDS_ACCESS_CHAIN,
        ARRAY_LENGTH,
        VECTOR_EXTRACT_DYNAMIC..=TRANSPOSE,
        CONVERT_F_TO_U..=QUANTIZE_TO_F16,
        BITCAST,
        S_NEGATE..=S_MUL_EXTENDED,
        ANY..=IS_INF,
        LOGICAL_EQUAL..=F_UNORD_GREATER_THAN_EQUAL,
        SHIFT_RIGHT_LOGICAL..=BIT_COUNT,
        SIZE_OF,
    )
}

/// Whether, in a shader, it does nothing but give its result.
pub(super) fn is_pure(op: Op) -> bool {
    is_code_motion_safe(op)
        || is_load(op)
        || among!(op;
            TYPE_VOID..=TYPE_FORWARD_POINTER,
            TYPE_ACCELERATION_STRUCTURE_KHR,
            TYPE_RAY_QUERY_KHR,
            TYPE_HIT_OBJECT_NV,
            CONSTANT_TRUE..=CONSTANT_NULL,
            VARIABLE,
            IMAGE_TEXEL_POINTER,
            SAMPLED_IMAGE,
            IMAGE..=IMAGE_QUERY_SAMPLES,
            IMAGE_SPARSE_TEXELS_RESIDENT,
            PHI,
        )
}

/// Whether it only compares neighbouring fragments.
pub(super) fn is_derivative(op: Op) -> bool {
    among!(op; D_PDX..=FWIDTH_COARSE, IMAGE_QUERY_LOD)
}

/// `Modf` and `Frexp` write through a pointer.
pub(super) fn is_pure_glsl(number: u32) -> bool {
    matches!(number, glsl::ROUND..=glsl::N_CLAMP) && !matches!(number, glsl::MODF | glsl::FREXP)
}

pub(super) fn is_scalarizable(op: Op) -> bool {
    among!(op;
        PHI,
        COPY_OBJECT,
        VECTOR_INSERT_DYNAMIC,
        CONVERT_F_TO_U..=QUANTIZE_TO_F16,
        S_NEGATE..=VECTOR_TIMES_SCALAR,
        I_ADD_CARRY..=S_MUL_EXTENDED,
        IS_NAN..=F_UNORD_GREATER_THAN_EQUAL,
        SHIFT_RIGHT_LOGICAL..=BIT_COUNT,
    )
}

pub(super) fn is_scalarizable_glsl(number: u32) -> bool {
    matches!(
        number,
        glsl::ROUND..=glsl::INVERSE_SQRT
            | glsl::MODF
            | glsl::F_MIN..=glsl::F_MIX
            | glsl::STEP..=glsl::FREXP
            | glsl::LDEXP
            | glsl::FIND_I_LSB..=glsl::FIND_U_MSB
            | glsl::N_MIN..=glsl::N_CLAMP
    )
}

/// Whether it can be evaluated on Booleans and 32-bit integers.
pub(super) fn folds_words(op: Op) -> bool {
    is_integer_arithmetic(op)
        || among!(op; LOGICAL_EQUAL..=S_LESS_THAN_EQUAL, SHIFT_RIGHT_LOGICAL..=NOT)
}

/// Whether it can be evaluated on constants of any type.
pub(super) fn folds_constants(op: Op) -> bool {
    is_integer_arithmetic(op)
        || among!(op;
            VECTOR_SHUFFLE..=COMPOSITE_INSERT,
            TRANSPOSE,
            CONVERT_F_TO_U..=CONVERT_U_TO_F,
            QUANTIZE_TO_F16,
            F_NEGATE,
            F_ADD,
            F_SUB,
            F_MUL,
            F_DIV,
            VECTOR_TIMES_SCALAR,
            VECTOR_TIMES_MATRIX,
            MATRIX_TIMES_VECTOR,
            DOT,
            F_ORD_EQUAL..=F_UNORD_GREATER_THAN_EQUAL,
        )
}

pub(super) fn folds_constants_glsl(number: u32) -> bool {
    matches!(
        number,
        glsl::SIN..=glsl::ATAN | glsl::ATAN2..=glsl::SQRT | glsl::F_MIN..=glsl::F_MIX
    )
}

fn is_integer_arithmetic(op: Op) -> bool {
    among!(op; U_CONVERT, S_CONVERT, S_NEGATE, I_ADD, I_SUB, I_MUL, U_DIV, S_DIV, U_MOD..=S_MOD)
}
