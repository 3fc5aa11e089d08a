//! Removes the instructions of a shader whose results nothing uses.
//!
//! ```text
//! cargo run --example dead_code -- in.spv out.spv
//! ```

use irpack::Module;
use irpack::spirv::edit::{Editor, Node};
use irpack::spirv::enums::Decoration;
use irpack::spirv::{self, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &paths[..] else {
        return Err("usage: dead_code IN.spv OUT.spv".into());
    };
    let before = spirv::import(&std::fs::read(input)?)?;
    let after = remove_dead_code(&before)?;
    println!(
        "{} instructions, from {}",
        after.insts().len() - 1,
        before.insts().len() - 1
    );
    Ok(std::fs::write(output, spirv::export(&after)?)?)
}

/// Removes what is unused, then what only that used, and so on.
pub fn remove_dead_code(module: &Module) -> irpack::Result<Module> {
    let view = View::new(module)?;
    let mut editor = Editor::new(module)?;
    // These have a meaning outside the module, whether or not any instruction uses them.
    let is_visible = |id| {
        let decorations = [Decoration::BUILT_IN, Decoration::LINKAGE_ATTRIBUTES];
        decorations
            .into_iter()
            .any(|it| view.decoration(id, it).is_some())
    };
    let is_removable = |id| view.is_safe_to_delete(id) && !is_visible(id);

    let mut pending: Vec<Node> = editor.iter().collect();
    while let Some(node) = pending.pop() {
        if editor.contains(node)
            && editor.result_id(node).is_some()
            && !editor.is_used(node)
            && editor.original(node).is_some_and(is_removable)
        {
            pending.extend(editor.all_operands(node).filter_map(|it| it.target()));
            editor.remove(node)?;
        }
    }
    editor.finish()
}
