//! Graphs and evidence on disk.

use crate::{ENDLESS, Folder, assert_has, switches};

#[test]
fn a_small_graph_is_written_exactly() {
    let folder = Folder::with("a !1; i; exit");
    folder.json("generate m.lotos -o m.aut", 0);
    assert_eq!(
        folder.read("m.aut"),
        "des (0, 3, 4)\n(0, \"A !1\", 1)\n(1, i, 2)\n(2, \"exit\", 3)\n"
    );
    assert_eq!(folder.listing(), ["m.aut", "m.lotos"]);
}

#[test]
fn a_large_graph_has_the_same_bytes_on_any_number_of_threads() {
    let folder = Folder::with(&switches(13));
    let [first, others @ ..] = [1, 2, 5].map(|threads| {
        folder.json(&format!("generate m.lotos -o m.aut --threads {threads}"), 0);
        folder.read("m.aut")
    });
    assert!(others.iter().all(|other| *other == first));
    assert_eq!(first.lines().next().unwrap().trim_end(), "des (0, 106496, 8192)");
    assert_eq!(first.lines().count(), 1 + 13 * 8192);
}

#[test]
fn evidence_is_a_sequence_or_a_chain() {
    let folder = Folder::with("a !1; i; stop");
    folder.json("deadlock m.lotos --evidence e.seq", 1);
    assert_eq!(folder.read("e.seq"), "\"A !1\"\n\"i\"\n<deadlock>\n");
    folder.json("deadlock m.lotos --evidence e.aut", 1);
    assert_eq!(folder.read("e.aut"), "des (0, 2, 3)\n(0, \"A !1\", 1)\n(1, i, 2)\n");
    let folder = Folder::with("a; exit");
    folder.json("deadlock m.lotos --evidence e.seq", 0);
    assert_eq!(folder.listing(), ["m.lotos"]);
}

#[test]
fn a_bad_target_is_reported_before_the_search() {
    let folder = Folder::with(ENDLESS);
    folder.write("folder.aut/file", "");
    for (options, part) in [
        ("-o absent/m.aut", "absent/m.aut"),
        ("-o folder.aut", "folder"),
        ("-o m.pdf", "`.pdf`"),
        ("-o m.lotos", "`.lotos`"),
        ("-o /dev/stdout", "/dev/stdout"),
        ("--evidence e.png", "`.png`"),
        ("-o m.aut --evidence ./m.aut", "already"),
    ] {
        assert_has(&folder.error(&format!("generate m.lotos --max-states 9 {options}")), part);
    }
    assert_eq!(folder.listing(), ["folder.aut", "m.lotos"]);
}

#[cfg(target_os = "linux")]
#[test]
fn links_permissions_and_devices_are_respected() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use rustix::fs::{CWD, Mode, mkfifoat};

    let folder = Folder::with("stop");
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    symlink("real.aut", folder.path("link.aut")).unwrap();
    folder.json("generate m.lotos -o link.aut", 0);
    assert_eq!(
        (folder.read("real.aut"), mode("real.aut")),
        ("des (0, 0, 1)\n".into(), mode("m.lotos"))
    );
    fs::set_permissions(folder.path("real.aut"), fs::Permissions::from_mode(0o640)).unwrap();
    folder.json("generate m.lotos -o link.aut", 0);
    assert!(folder.path("link.aut").is_symlink() && mode("real.aut") == 0o640);

    symlink("m.lotos", folder.path("input.aut")).unwrap();
    assert_has(&folder.error("generate m.lotos -o input.aut"), "already reads");
    mkfifoat(CWD, folder.path("pipe.aut"), Mode::RWXU).unwrap();
    assert_has(&folder.error("generate m.lotos -o pipe.aut"), "pipe");
    folder.json("generate m.lotos -o /dev/null", 0);
}
