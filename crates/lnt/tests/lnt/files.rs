//! Imports, roots, and files as people save them.

use karri_lnt::{Request, load_with};
use karri_source::Sources;

use crate::support::{module, text};

fn constant(name: &str, imports: &str, value: u8) -> String {
    format!(
        "module M ({imports}) is function {name}: Nat is return {value} end function end module"
    )
}

#[test]
fn the_nearest_module_wins_in_any_letter_case_and_is_read_once() {
    let main = "module main (One, TWO, bit) is process MAIN [A: any] is A (a, b, c, d) end process
                end module";
    let project = text(main)
        .file("one.LNT", constant("a", "Two", 1))
        .file("include/ONE.lnt", "not LNT")
        .file("include/Two.lnt", constant("b", "three", 2))
        .file("three.lnt", "not LNT")
        .file("include/three.lnt", constant("c", "", 3))
        .file("include/BIT.lnt", constant("d", "", 4));
    assert_eq!(project.path(), "A !1 !2 !3 !4");
}

#[test]
fn a_module_sees_what_its_importer_defines() {
    let node = "module node is function size: Nat is !virtual null end function
                process P [G: any] is G (Row (size)) end process end module";
    let main = "module main (node) is type Row is array [1 .. 2] of Nat end type
                function size: Nat is return 5 end function end module";
    assert_eq!(text(main).file("node.lnt", node).root("p").path(), "G !ROW (5, 5)");
}

#[test]
fn a_root_takes_gates_and_values() {
    let project = module("process P [G, H: any] (n: Int) is G (n); H end process", "stop");
    assert_eq!(project.root("P (1 + 2)").path(), "G !+3; H");
    assert_eq!(project.root("P [X, Y] (n -> -1)").path(), "X !-1; Y");
    assert_eq!(project.root("P [H -> Z, ...] (0)").path(), "G !+0; Z");
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    let source = "-- caf\u{e9}\nmodule Main is (* \u{e0} *)\n\nprocess main [a: any] is\n\t\
                  a (TRUE); -- x\n  i\nend process\nend module\n";
    let latin1 = source.chars().map(|letter| letter as u8).collect();
    let variants = [
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        source.replace(' ', "\u{a0}"),
        source.trim_end().to_owned(),
        format!("\u{feff}{source}\u{1a}"),
    ];
    for bytes in variants.map(String::into_bytes).into_iter().chain([latin1]) {
        assert_eq!(text(bytes).path(), "A !TRUE; i");
    }
}

#[test]
fn a_file_in_utf_16_gets_one_message() {
    let wide = "\u{feff}module M is end module".encode_utf16().flat_map(u16::to_le_bytes);
    let messages = text(Vec::from_iter(wide)).messages();
    assert!(messages.contains("UTF-16") && messages.matches("error").count() == 1, "{messages}");
}

#[test]
fn queries_can_name_the_functions_that_a_type_asks_for() {
    let project = module("type L is list of Bool with reverse end type", "stop");
    let request = Request { path: "main.lnt".as_ref(), include: &[], root: None, term: None };
    let loaded = load_with(&request, &project, &mut Sources::default(), karri_source::Extra::Names);
    let specification = loaded.specification.unwrap();
    let operations = &specification.program.signature.operations;
    let has = |name| specification.names.operations.iter().any(|&id| operations[id].name == name);
    assert!(has("reverse") && has("cons") && !has("member"));
}
