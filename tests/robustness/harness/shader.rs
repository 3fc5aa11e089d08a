//! The view, the queries and the editor take any SPIR-V module, however invalid.

use irpack::spirv::View;
use irpack::spirv::edit::Editor;
use irpack::spirv::view::{ConstantId, TypeId};
use irpack::{InstId, Module, Source};

use super::accepted;

pub(super) fn run(module: &Module) {
    let Some(view) = accepted(View::new(module)) else {
        return;
    };
    for id in module.ids() {
        query(&view, id);
    }
    if let Some(file) = accepted(module.export())
        && let Some(editor) = accepted(Editor::new(module))
    {
        let unedited = editor.finish().unwrap().export().unwrap();
        assert!(unedited == file, "the editor changes the module");
    }
}

/// Asks what follows references, which may form a cycle or lead to the wrong kind of instruction.
fn query(view: &View<'_>, id: InstId) {
    if let Some(ty) = TypeId::of(view.inst(id)) {
        view.ty(ty);
        view.locations(ty);
        view.is_opaque_type(id);
        view.is_storage_buffer(id);
        view.is_storage_image(id);
    }
    if let Some(constant) = ConstantId::of(view.inst(id)) {
        view.constant(constant);
    }
    view.base_address(id);
    view.is_foldable(id);
    view.is_read_only_load(id);
    view.is_safe_to_delete(id);
    view.is_valid_base_image(id);
    view.is_valid_base_pointer(id);
}
