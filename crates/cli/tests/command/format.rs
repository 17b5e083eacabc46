//! `fmt` and `check --tree`.

use std::fs;

use serde_json::json;

use crate::{Folder, Run, assert_has};

const UNTIDY: &str = "module m is process MAIN[A:any]is A(1)end process end module";
const TIDY: &str = "module m is\n\nprocess MAIN [A: any] is\n   A (1)\nend process\n\nend module\n";

fn status_and_out(run: &Run) -> (i32, &str) {
    (run.status, &run.out)
}

#[test]
fn check_lists_what_a_run_then_rewrites() {
    let folder = Folder::of(&[
        ("a/m.lnt", UNTIDY),
        ("b/m.LNT", TIDY),
        ("a/.old/m.lnt", UNTIDY),
        ("a/n.txt", "x"),
    ]);
    assert_eq!(status_and_out(&folder.run("fmt --check a b")), (1, "a/m.lnt\n"));
    let files =
        json!([{"file": "a/m.lnt", "changed": true}, {"file": "b/m.LNT", "changed": false}]);
    assert_eq!(folder.json("fmt --check a b", 1)["files"], files);
    assert_eq!(folder.read("a/m.lnt"), UNTIDY);
    assert_eq!(status_and_out(&folder.run("fmt a b")), (0, "formatted a/m.lnt\n"));
    assert_eq!([folder.read("a/m.lnt"), folder.read("a/.old/m.lnt")], [TIDY, UNTIDY]);
    assert_eq!(status_and_out(&folder.run("fmt --check a b")), (0, ""));
}

#[test]
fn a_file_with_an_error_is_left_and_the_others_are_formatted() {
    let broken = [
        ("syntax.lnt", UNTIDY.replace("end process", ""), "expected"),
        ("name.lnt", UNTIDY.replace("A(1)", "A(x)"), "`x`"),
        ("name.lotos", "specification S:noexit behaviour A;stop endspec".into(), "`A`"),
        ("syntax.lib", "type T is sorts endtype".into(), "expected"),
        ("syntax.mcl", "<true>  ".into(), "expected"),
        ("name.mcl", "<true>X".into(), "`X`"),
        ("brackets.mcl", "library mine.mcl end_library (true".into(), "brackets"),
        ("graph.aut", "des (0,0,1)".into(), "does not format `.aut`"),
    ];
    for (name, text, message) in broken {
        let folder = Folder::of(&[(name, &text), ("m.lnt", UNTIDY)]);
        assert_has(&folder.error(&format!("fmt {name} m.lnt")), message);
        assert_eq!([folder.read(name), folder.read("m.lnt")], [&text, TIDY]);
        let status = folder.run(&format!("fmt --syntax-only {name}")).status;
        assert_eq!(status, if name.starts_with("name") { 0 } else { 2 }, "{name}");
    }
}

#[test]
fn imports_need_not_be_there_or_right() {
    let files = [
        ("m.lnt", "module m(absent)is process MAIN is P end process end module"),
        ("n.lnt", "module n(wrong)is end module"),
        ("s.lotos", "specification S:noexit library ABSENT endlib behaviour P endspec"),
        ("P.lib", "process P[A]:noexit:=A!theirs;stop endproc"),
        ("p.mcl", "library absent.mcl end_library ALWAYS(\"A\".true*)"),
        ("q.mcl", "library wrong.mcl end_library <true>true"),
        ("r.mcl", "library standard.mcl end_library <MINE(1)>true"),
    ];
    let folder = Folder::of(&files);
    folder.write("wrong.mcl", "macro");
    folder.write("standard.mcl", "macro MINE (N) = { G !N } end_macro");
    folder.write("wrong.lnt", "module wrong is type");
    for (name, _) in files {
        let run = folder.run(&format!("fmt {name}"));
        assert_eq!((run.out, run.err), (format!("formatted {name}\n"), String::new()));
    }
}

#[test]
fn comments_keep_bytes_that_are_not_utf_8() {
    let folder = Folder::new();
    folder.write(
        "m.lnt",
        b"\xef\xbb\xbfmodule m is--\xe9t\xe9 \xef\xbf\xbd\r\n(*\xff\xfe\xc3*)end module",
    );
    assert_eq!(folder.run("fmt m.lnt").status, 0);
    let expected =
        b"\xef\xbb\xbfmodule m is --\xe9t\xe9 \xef\xbf\xbd\r\n\r\n(*\xff\xfe\xc3*) end module\r\n";
    assert_eq!(fs::read(folder.path("m.lnt")).unwrap(), expected);
}

#[cfg(unix)]
#[test]
fn a_link_and_permissions_are_kept_and_a_tidy_file_is_not_written() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let folder = Folder::of(&[("real/m.lnt", UNTIDY)]);
    fs::set_permissions(folder.path("real/m.lnt"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real/m.lnt", folder.path("m.lnt")).unwrap();
    folder.run("fmt m.lnt");
    let written = fs::metadata(folder.path("real/m.lnt")).unwrap();
    assert!(folder.path("m.lnt").is_symlink());
    assert_eq!((&*folder.read("real/m.lnt"), written.mode() & 0o777), (TIDY, 0o640));
    folder.run("fmt m.lnt");
    assert_eq!(fs::metadata(folder.path("m.lnt")).unwrap().ino(), written.ino());
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::new();
    let filter = |arguments, input: &str| -> Run {
        let mut command = assert_cmd::Command::from_std(folder.command(arguments));
        command.write_stdin(input).output().unwrap().into()
    };
    assert_eq!(status_and_out(&filter("fmt --stdin m.lnt", UNTIDY)), (0, TIDY));
    assert_eq!(status_and_out(&filter("fmt --stdin m.lnt --check", UNTIDY)), (1, "m.lnt\n"));
    assert_eq!(status_and_out(&filter("fmt --stdin m.lnt", "module")), (2, ""));
    assert!(folder.listing().is_empty());

    // Only with its library can a formula be parsed.
    folder.write("own.mcl", "macro M (F) = not F end_macro");
    let formula = |text| format!("library own.mcl end_library {text}");
    assert_eq!(filter("fmt --stdin p.mcl", &formula("M (true)")).status, 0);
    assert_eq!(filter("fmt --stdin p.mcl", &formula("M (true) and")).status, 2);
}

#[test]
fn a_long_file_is_judged_as_a_short_one() {
    let long = |last| "< true >true and\n".repeat(1000) + last;
    let [right, untyped, broken] = ["true", "X", "and"].map(long);
    let folder = Folder::of(&[("a.mcl", &right), ("b.mcl", &untyped), ("c.mcl", &broken)]);
    let run = folder.run("fmt --threads 2 a.mcl b.mcl c.mcl");
    assert_eq!(status_and_out(&run), (2, "formatted a.mcl\n"));
    assert_eq!(run.err.matches("error: ").count(), 2, "{}", run.err);
}

#[test]
fn a_tree_shows_how_each_language_groups() {
    let folder = Folder::of(&[
        (
            "m.lnt",
            "module m is\nprocess MAIN [A: any] is\nA (1 + 2); loop A end loop\nend process end module",
        ),
        ("s.lotos", "specification S [A] : noexit behaviour\nA; stop [] stop ||| stop endspec"),
        ("p.mcl", "macro M (F) = not F end_macro\nM (true or false)"),
    ]);
    let expected = "\
m.lnt
  module m  @1:1
    process MAIN  @2:1
      gate A: any  @2:15
      sequence  @3:1
        invoke A  @3:1
          infix  @3:4
            number 1  @3:4
            operator +  @3:6
            number 2  @3:8
        loop  @3:12
          invoke A  @3:17
s.lotos
  specification S  @1:1
    gate A  @1:18
    functionality noexit  @1:23
    parallel  @2:1
      choice  @2:1
        sequence  @2:1
          action A  @2:1
          stop  @2:4
        operator []  @2:9
        stop  @2:12
      operator |||  @2:17
      stop  @2:21
p.mcl
  or  @1:15
    not  @1:15
      constant true  @2:4
    constant false  @2:12
";
    assert_eq!(status_and_out(&folder.run("check --tree m.lnt s.lotos p.mcl")), (0, expected));
    let node = json!({
        "kind": "gate", "text": "A: any", "parent": 1, "line": 2, "column": 15, "end_line": 2, "end_column": 16,
    });
    assert_eq!(folder.json("check --tree m.lnt", 0)["trees"][0]["nodes"][2], node);
}

#[test]
fn only_a_syntax_error_leaves_a_file_without_a_tree() {
    let folder = Folder::of(&[("m.lnt", &UNTIDY.replace("A(1)", "B ")), ("n.lnt", "module n is")]);
    let trees = &folder.json("check --tree m.lnt n.lnt", 2)["trees"];
    assert_eq!((trees.as_array().unwrap().len(), &trees[0]["file"]), (1, &json!("m.lnt")));
}
