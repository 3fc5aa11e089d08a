//! Entry points' interfaces, checked against `spirv-cross --reflect`.

use irpack::ErrorKind;
use irpack::spirv::enums::ExecutionModel;
use irpack::spirv::interface::{self, BindingKind, EntryPoint, Varying};
use irpack::spirv::{self, op};
use serde_json::Value;

use crate::{SAMPLE, SAMPLE_DEBUG, VARYINGS, binary, common, mutants};

fn entry_points(bytes: &[u8]) -> irpack::Result<Vec<EntryPoint>> {
    interface::entry_points(&spirv::import(bytes).unwrap())
}

#[test]
fn a_compute_shader_shows_its_resources() {
    let expected = "\
entry point main (GLCompute)
  mode            LocalSize 64 1 1
  workgroup size  64 (SpecId 0) x 1 x 1
  built-in        in GlobalInvocationId
  binding         set 0 binding 0: uniform buffer scene
  binding         set 0 binding 1: storage buffer Particles
  binding         set 1 binding 0: combined image sampler palette
  binding         set 1 binding 1: storage image target
  push constants  8 bytes step
                    offset 0: f32 dt
                    offset 4: u32 count
  spec constant   SpecId 0: u32 = 64
  spec constant   SpecId 1: f32 DRAG = 0.98";
    for bytes in [SAMPLE, SAMPLE_DEBUG] {
        assert_eq!(entry_points(bytes).unwrap()[0].to_string(), expected);
    }
}

#[test]
fn a_vertex_shader_shows_its_locations() {
    let expected = "\
entry point main (Vertex)
  input           location 0: vec3<f32> position
  input           location 1: mat4x4<f32> model
  input           location 5: vec4<f64> precise_origin
  output          location 0: vec2<f32> uv
  output          location 0 component 2: f32 depth
  output          location 1: array<vec3<f32>, 2> surface.normals
  output          location 3: vec4<f32> surface.colour
  output          location 7: f32 surface.weight
  built-in        out Position, at component 0 of its block
  built-in        out PointSize, at component 4 of its block
  built-in        out ClipDistance, at component 5 of its block
  built-in        out CullDistance, at component 6 of its block
  built-in        in VertexIndex";
    let entry = &entry_points(VARYINGS).unwrap()[0];
    assert_eq!(entry.to_string(), expected);
    assert!(
        entry
            .inputs
            .iter()
            .map(|input| input.locations)
            .eq([1, 4, 2].map(Some))
    );
}

#[test]
fn mutants_are_answered_safely() {
    for bytes in mutants(SAMPLE, 300).chain(mutants(VARYINGS, 300)) {
        match entry_points(&bytes) {
            Ok(entries) => {
                let text: String = entries.iter().map(EntryPoint::to_string).collect();
                assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
            }
            Err(error) => assert_eq!(error.kind(), ErrorKind::Limit),
        }
    }
}

#[test]
fn a_quadratic_answer_is_refused() {
    let mut insts = vec![(op::ENTRY_POINT, &[5, 1, 0][..]); 2000];
    insts.extend([(op::EXECUTION_MODE, &[1, 17, 1, 1, 1][..]); 2000]);
    insts.extend([(op::TYPE_VOID, &[2][..]), (op::FUNCTION, &[2, 1, 0, 2])]);
    assert_eq!(
        entry_points(&binary(&insts)).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

fn list<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().map_or(&[], Vec::as_slice)
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

fn their_bindings(report: &Value) -> Vec<(u64, u64, BindingKind)> {
    use BindingKind::*;
    let groups = [
        ("ubos", UniformBuffer, Other),
        ("ssbos", StorageBuffer, Other),
        ("textures", CombinedImageSampler, UniformTexelBuffer),
        ("separate_images", SampledImage, UniformTexelBuffer),
        ("images", StorageImage, StorageTexelBuffer),
        ("separate_samplers", Sampler, Other),
        ("subpass_inputs", InputAttachment, Other),
        ("acceleration_structures", AccelerationStructure, Other),
    ];
    sorted(groups.into_iter().flat_map(|(key, kind, of_texels)| {
        list(report, key).iter().filter_map(move |item| {
            let has_texels = item["type"].as_str()?.ends_with("Buffer");
            let set = item["set"].as_u64().unwrap_or(0);
            Some((
                set,
                item["binding"].as_u64()?,
                if has_texels { of_texels } else { kind },
            ))
        })
    }))
}

/// `spirv-cross` has one item for each variable, with a location unless its members have their own.
fn check_locations(ours: &[Varying], theirs: &[Value]) {
    let mut ours: Vec<_> = ours
        .iter()
        .filter(|varying| varying.member.unwrap_or(0) == 0)
        .collect();
    assert_eq!(ours.len(), theirs.len());
    for location in theirs.iter().filter_map(|item| item["location"].as_u64()) {
        let at = ours
            .iter()
            .position(|varying| varying.location == Some(location as u32));
        ours.swap_remove(at.unwrap());
    }
    assert!(ours.iter().all(|varying| varying.member.is_some()));
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn the_corpus_agrees_with_spirv_cross() {
    let files = common::corpus_files("spirv", "spv");
    let mut compared = 0;
    for path in &files {
        let entries = entry_points(&common::read(path)).unwrap();
        let output = common::tool("spirv-cross")
            .arg(path)
            .arg("--reflect")
            .output()
            .unwrap();
        if !output.status.success() {
            continue;
        }
        println!("{}", path.display());
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        // It reports the resources of the first entry point.
        let entry = &entries[0];
        let bindings = entry
            .bindings
            .iter()
            .map(|b| (b.set.into(), b.binding.into(), b.kind));
        assert_eq!(sorted(bindings), their_bindings(&report));
        check_locations(&entry.inputs, list(&report, "inputs"));
        check_locations(&entry.outputs, list(&report, "outputs"));
        assert_eq!(
            entry.push_constants.len(),
            list(&report, "push_constants").len()
        );
        let spec_ids = list(&report, "specialization_constants")
            .iter()
            .map(|item| item["id"].as_u64());
        assert!(
            entry
                .spec_constants
                .iter()
                .map(|c| Some(c.spec_id.into()))
                .eq(sorted(spec_ids))
        );

        let theirs = list(&report, "entryPoints");
        assert_eq!(entries.len(), theirs.len());
        for entry in entries
            .iter()
            .filter(|entry| entry.stage == ExecutionModel::GL_COMPUTE)
        {
            let theirs = theirs
                .iter()
                .find(|item| item["name"] == *entry.name)
                .unwrap();
            for (axis, ours) in entry.workgroup_size.unwrap().into_iter().enumerate() {
                assert_eq!(
                    theirs["workgroup_size_is_spec_constant_id"][axis],
                    ours.spec_id.is_some()
                );
                assert_eq!(
                    theirs["workgroup_size"][axis].as_u64(),
                    ours.spec_id.map(u64::from).or(ours.size)
                );
            }
        }
        compared += 1;
    }
    println!("compared {compared} of {}", files.len());
    assert!(compared > files.len() / 2);
}
