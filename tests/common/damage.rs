//! What must hold when a damaged module is read.

use irpack::{InstId, Module, Source};

/// Whatever `damaged` tells of the instructions `ids` is what `module` has.
#[track_caller]
pub fn assert_same_or_error(
    damaged: &dyn Source,
    module: &Module,
    ids: impl Iterator<Item = InstId>,
) {
    assert_eq!(
        (damaged.dialect(), damaged.ids()),
        (module.dialect(), module.ids())
    );
    for id in ids {
        if let Ok(inst) = damaged.inst(id) {
            assert_eq!(inst, module.at(id));
        }
        if let Ok(loc) = damaged.loc(id) {
            assert_eq!(loc, module.loc(id).unwrap());
        }
    }
}
