//! Nothing outside the folder is read, listed or written, by the server or by its children.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{Workbench, text_of, words};
use crate::{Folder, LINK, assert_has};

const OUTSIDE: &str = "outside the workbench's folder";

/// Each is sound, so only the fence can refuse it.
const SECRETS: [(&str, &str); 9] = [
    ("m.aut", "des (0, 1, 2)\n(0, SECRET, 1)\n"),
    ("m.hid", "hide\nSECRET\n"),
    ("m.lib", "type SECRET is sorts S endtype"),
    ("m.mcl", "macro SECRET () = true end_macro"),
    ("m.ren", "rename\nPUT -> SECRET\n"),
    ("m.seq", "\"SECRET\"\n"),
    ("m.svl", "% echo SECRET\n"),
    ("m.xtl", "print (\"SECRET\")"),
    ("secret.lnt", "module secret is process MAIN [SECRET: none] is SECRET end process end module"),
];

/// The secrets are in `inner`, whose name starts as that of the served folder. `in/door` is a link
/// to it, and `in/new.aut` to a file that is not there yet.
fn beside_secrets(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::of(files);
    folder.write("in/own.aut", LINK);
    for (name, text) in SECRETS {
        folder.write(&format!("inner/{name}"), text);
    }
    symlink("../inner", folder.path("in/door")).unwrap();
    symlink("../inner/new.aut", folder.path("in/new.aut")).unwrap();
    folder
}

fn link_secret(it: &Workbench, name: &str, link: &str) {
    symlink(it.folder.path("inner").join(name), it.folder.path("in").join(link)).unwrap();
}

/// Ways to name the secrets' folder.
fn ways_out(it: &Workbench) -> [String; 5] {
    let absolute = it.folder.path("inner").display().to_string();
    ["../inner", &absolute, "door", "door/../inner", "nothing/../door"].map(String::from)
}

fn assert_untouched(it: &Workbench) {
    assert_eq!(fs::read_dir(it.folder.path("inner")).unwrap().count(), SECRETS.len());
    for (name, text) in SECRETS {
        assert_eq!(it.folder.read(&format!("inner/{name}")), text);
    }
}

#[track_caller]
fn assert_refused(it: &Workbench, arguments: &str, message: &str) {
    let story = it.story(&it.begin(arguments));
    let result = &story.last().unwrap()["result"];
    assert_eq!(result["status"], 2, "{arguments}: {result}");
    assert_has(text_of(&result["messages"]), message);
    assert!(!json!(story).to_string().contains("SECRET"), "{arguments}: {result}");
}

#[test]
fn no_request_on_files_leaves_the_folder() {
    let it = Workbench::serving(beside_secrets(&[("in/copy.aut", SECRETS[0].1)]));
    let version = it.get("file?path=copy.aut").json()["version"].take();
    for way in ways_out(&it) {
        let (old, new) = (format!("{way}/m.aut"), format!("{way}/sub/new"));
        let replies = [
            it.get(&format!("file?path={old}")),
            it.get(&format!("file?path={new}")),
            it.get(&format!("file/download?path={old}")),
            it.post("file/save", json!({ "path": old, "text": "", "version": version })),
            it.post("file/create", json!({ "path": new, "text": "" })),
            it.post("folder/create", json!({ "path": new })),
            it.post("file/rename", json!({ "from": old, "to": "taken" })),
            it.post("file/rename", json!({ "from": "own.aut", "to": new })),
            it.post("file/delete", json!({ "path": old })),
            it.post("runs", json!({ "args": ["info", "m.aut"], "folder": way })),
        ];
        replies.iter().for_each(|reply| assert_eq!(reply.cause(), "outside", "{way}"));
    }
    assert_eq!(it.post("file/create", json!({ "path": "new.aut", "text": "" })).cause(), "exists");
    assert_eq!(it.post("file/rename", json!({ "from": "../in", "to": "x" })).cause(), "outside");
    assert_eq!(it.visit(&format!("/{}/..%2F..%2Finner%2Fm.aut", it.token)).status, 404);
    link_secret(&it, "m.aut", "link.aut");
    assert_eq!(it.get("file?path=link.aut").cause(), "outside");
    it.post("file/delete", json!({ "path": "link.aut" })).json();
    assert_untouched(&it);
}

#[test]
fn no_argument_of_a_run_leaves_the_folder() {
    let it = Workbench::serving(beside_secrets(&[(
        "in/a.lnt",
        "module a is process MAIN is stop end process end module",
    )]));
    for way in ways_out(&it) {
        assert_refused(&it, &format!("info --labels {way}/m.aut"), OUTSIDE);
        assert_refused(&it, &format!("generate own.aut -o {way}/m.aut"), OUTSIDE);
    }
    for arguments in [
        "check door/secret.lnt",
        "compare -e strong own.aut door/m.aut",
        "compile a.lnt --emit lotos -o door/new.lotos",
        "convert own.aut -o new.aut",
        "deadlock a.lnt --evidence door/new.svg",
        "draw a.lnt --network -o door/new.svg",
        "draw a.lnt --trace door/m.seq",
        "draw own.aut --layout door/m.aut",
        "draw own.aut --save-layout door/new.layout",
        "draw own.aut -o door/new.pdf",
        "eval door/secret.lnt 1",
        "expand a.lnt --depth 1 -o door/new.lotos",
        "find own.aut door/m.seq",
        "fmt door",
        "fmt door/secret.lnt",
        "generate own.aut --interface door/m.aut",
        "info own.aut --hide-file door/m.hid",
        "info own.aut --labels --rename door/m.ren",
        "livelock own.aut --evidence new.aut",
        "query own.aut door/m.xtl",
        "reduce -e strong door/m.aut",
        "run door/m.svl",
        "simulate own.aut --replay door/m.seq",
        "simulate own.aut --resume door/m.seq",
        "verify own.aut door/m.mcl",
        "xref door/secret.lnt",
    ] {
        assert_refused(&it, arguments, OUTSIDE);
    }
    assert_refused(&it, "info door/m.aut --within ..", "unexpected argument '--within'");
    assert_refused(&it, "info own.aut --events door/new", "unexpected argument '--events'");
    for command in [
        "",
        "ui",
        "cadp bcg_info door/m.aut",
        "--within .. info door/m.aut",
        "lsp",
        karri_script::CALL,
    ] {
        assert_eq!(it.post("runs", json!({ "args": words(command) })).cause(), "other");
    }
    assert_untouched(&it);
}

#[test]
fn no_file_leads_a_run_out_of_the_folder() {
    let it = Workbench::serving(beside_secrets(&[
        ("in/a.lnt", "module a (secret) is end module"),
        ("in/a.lotos", "specification A : noexit library M endlib behaviour stop endspec"),
        ("in/a.mcl", "library m.mcl end_library true"),
        ("in/a.xtl", "library m.xtl end_library"),
        ("in/a.exp", "\"own.aut\" ||| \"../inner/m.aut\""),
        ("in/hide.exp", "hide using \"door/m.hid\" in \"own.aut\" end hide"),
        ("in/read.svl", "\"x.aut\" = \"door/m.aut\";"),
        ("in/write.svl", "\"door/m.aut\" = \"own.aut\";"),
        ("in/network.svl", "\"door/new.exp\" = \"own.aut\" ||| \"own.aut\";"),
        ("in/evidence.svl", "\"door/m.seq\" = livelock of \"own.aut\";"),
        ("in/log.svl", "\"x.aut\" = \"own.aut\";"),
    ]));
    assert_refused(&it, "check a.lnt -I door -I ../inner", "no `secret.lnt`");
    for name in ["secret.lnt", "m.lib", "m.mcl", "m.xtl"] {
        link_secret(&it, name, name);
    }
    link_secret(&it, "m.aut", "log.log");
    for file in ["a.lnt", "a.lotos", "a.mcl", "a.xtl"] {
        assert_refused(&it, &format!("check {file}"), OUTSIDE);
    }
    for network in ["a.exp", "hide.exp"] {
        assert_refused(&it, &format!("info --labels {network}"), OUTSIDE);
    }
    for script in ["read", "write", "network", "evidence", "log"] {
        assert_refused(&it, &format!("run {script}.svl"), OUTSIDE);
    }
    assert_refused(&it, "run read.svl --translation own.aut", "does not take `--translation`");

    // The steps that a shell starts are confined too.
    it.folder.write("in/s.svl", "% true\n\"door/m.aut\" = \"own.aut\";");
    assert_has(text_of(&it.result(&it.begin_script())["messages"]), OUTSIDE);
    assert_untouched(&it);
}

#[test]
fn no_channel_leaves_the_folder() {
    let it = Workbench::serving(beside_secrets(&[]));
    let mut simulator = it.channel("simulate own.aut");
    for command in ["1", "save door/new.seq", "save new.aut", "load door/m.seq", "quit"] {
        simulator.send(command);
    }
    assert_eq!(simulator.cause().matches(OUTSIDE).count(), 3);
    assert_has(&it.channel("simulate door/m.aut").cause(), OUTSIDE);

    let mut simulator = it.channel("simulate own.aut --channel");
    simulator.until(|_| true);
    for request in ["save", "resume", "load"] {
        simulator.send(json!({ request: "door/m.seq" }));
        assert_has(&simulator.until(|_| true).to_string(), OUTSIDE);
    }

    assert_has(&it.channel("browse door/m.aut").until(|_| true).to_string(), OUTSIDE);
    let mut browser = it.channel("browse own.aut");
    for request in [json!({ "do": "open" }), json!({ "do": "trace", "state": 1 })] {
        browser.send(request);
        browser.until(|_| true);
    }
    for (request, path) in [("export", "door/new.svg"), ("export-trace", "door/m.seq")] {
        browser.send(json!({ "do": request, "path": path, "withTrace": true }));
        assert_has(&browser.until(|_| true).to_string(), OUTSIDE);
    }

    let mut editor = it.channel("lsp");
    editor.send(json!({ "id": 1, "method": "initialize", "params": {} }));
    let uri = format!("file://{}", it.folder.path("inner/a.lnt").display());
    let item = json!({ "uri": uri, "languageId": "lnt", "version": 1, "text": "module a (secret) is end module" });
    editor.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }));
    let errors = editor.until(|it| it["method"] == "textDocument/publishDiagnostics");
    assert_has(&errors.to_string(), "no `secret.lnt`");
    assert_untouched(&it);
}

#[test]
fn the_folders_of_the_option_are_for_children_to_read() {
    let folder = beside_secrets(&[("in/sub/a.lnt", "module a (secret) is end module")]);
    let command = folder.command("ui in --no-open -I inner");
    let it = Workbench::start(folder, command);
    let run = it.post("runs", json!({ "args": ["check", "a.lnt"], "folder": "sub" })).json();
    let result = it.result(&run["id"]);
    assert_eq!(result["status"], 0);
    assert_refused(&it, "convert own.aut -o door/m.aut", OUTSIDE);
    assert_eq!(it.get("file?path=door/secret.lnt").cause(), "outside");
    assert_untouched(&it);

    // The page can tell when the library is no longer the one that the run read.
    let is_library = |path: &str| path.ends_with("/inner/secret.lnt");
    let mut read = result["read"].as_array().unwrap().iter();
    let library = read.find(|it| is_library(it["path"].as_str().unwrap())).unwrap();
    let (path, mut news) = (library["path"].as_str().unwrap(), it.socket("news"));
    news.until(|news| news["unlisted"][path] == library["stamp"]);
    std::fs::remove_file(path).unwrap();
    news.until(|news| news["unlisted"][path] == "");
}
