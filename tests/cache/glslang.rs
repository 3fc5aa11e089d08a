//! The example, with the real compiler.

use std::fs;
use std::path::PathBuf;

use irpack::cache::Origin::{Built, Local};
use tempfile::tempdir;

use crate::example::Glslang;
use crate::{common, support};

const SHADER: &str = "#version 450
#extension GL_GOOGLE_include_directive : require
#include \"red.glsl\"
layout(location = 0) out vec4 color;
void main() {
#ifdef VULKAN
    color = vec4(RED, 0, 0, 1);
#endif
}
";

#[test]
#[ignore = "needs the tools"]
fn a_hit_is_a_compile_and_each_edit_misses() {
    let dir = tempdir().unwrap();
    let cache = support::open(&dir);
    let program = PathBuf::from(common::tool("glslangValidator").get_program());
    let glslang = Glslang::new(&program).unwrap();
    let (shader, include) = (dir.path().join("a.frag"), dir.path().join("red.glsl"));
    let shader = shader.to_str().unwrap();
    let compile = |options: &[&str]| {
        let entry = glslang.compile_cached(&cache, shader, options).unwrap();
        assert_eq!(
            entry.export().unwrap(),
            glslang.compile(shader, options).unwrap()
        );
        entry.origin()
    };
    let twice = |options| [compile(options), compile(options)];

    fs::write(shader, SHADER).unwrap();
    fs::write(&include, "const float RED = 1.0;\n").unwrap();
    assert_eq!(twice(&[]), [Built, Local]);
    fs::write(shader, SHADER.replace("0, 0, 1", "0, 1, 1")).unwrap();
    assert_eq!(twice(&[]), [Built, Local]);
    fs::write(&include, "const float RED = 0.5;\n").unwrap();
    assert_eq!(twice(&[]), [Built, Local]);
    assert_eq!(twice(&["-g"]), [Built, Local]);
    assert_eq!(twice(&["--target-env", "vulkan1.2"]), [Built, Local]);

    // A comment reaches the output only as debug information.
    fs::write(&include, "const float RED = 0.5; // half\n").unwrap();
    assert_eq!([compile(&[]), compile(&["-g"])], [Local, Built]);

    fs::write(&include, "const float RED = ;\n").unwrap();
    let error = glslang.compile_cached(&cache, shader, &[]).unwrap_err();
    assert!(error.to_string().contains("syntax error"), "{error}");
}
