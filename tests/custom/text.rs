use irpack::text::{self, Options};
use irpack::{ErrorKind, InstId};

use crate::{function, sample};

fn dump(options: &Options) -> String {
    let mut out = Vec::new();
    text::dump(&sample(), &mut out, options).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn every_kind_of_operand_is_shown() {
    let expected = r#"// calc version 3
// attachment ast: 4 bytes
// attachment irpack.dialect: 46 bytes
// attachment map: 5 bytes
%1 = op0
  %2 = int  // id 40
  %3 = func "odd"
    %6 = op77 none, 4294967295u, ?0x10, -9223372036854775808, -0.0, nan:0xfff8000000000001, "\"café\"\\\n\u{1b}", "\xff", x"00ff"
  %4 = func "main" : %2(int)
    %7 = call %5("peek")  // raw loc 5
      %8 = const 2 : %2(int)  // loc 12
  %5 = func "peek"
    %9 = call %8
"#;
    assert_eq!(dump(&Options::default()), expected);
}

#[test]
fn colour_adds_only_escapes() {
    let mut options = Options::default();
    options.color = true;
    let colored = dump(&options);
    let pieces = colored.split('\x1b').skip(1);
    let plain: String = pieces
        .map(|piece| piece.split_once('m').unwrap().1)
        .collect();
    assert_eq!(plain, dump(&Options::default()));
}

#[test]
fn chosen_instructions_are_shown_alone() {
    let (module, options, mut out) = (sample(), Options::default(), Vec::new());
    text::dump_insts(&module, &[function(&module, "peek")], &mut out, &options).unwrap();
    assert_eq!(out, b"%5 = func \"peek\"\n  %9 = call %8\n");
    let missing = text::dump_insts(
        &module,
        &[InstId::new(u32::MAX).unwrap()],
        &mut out,
        &options,
    );
    assert_eq!(missing.unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_failed_write_is_reported() {
    let error = text::dump(&sample(), &mut [0; 200][..], &Options::default()).unwrap_err();
    assert_eq!(error.io_kind(), Some(std::io::ErrorKind::WriteZero));
}
