//! `draw --network`.

use crate::charts::{tags, texts};
use crate::{Folder, LINK, assert_has, in_checkout};

fn net(folder: &Folder, model: &str, output: &str) -> String {
    folder.json(&format!("draw {model} --network -o {output}"), 0);
    folder.read(output)
}

#[test]
fn units_are_named_after_their_processes() {
    let folder = Folder::new();
    folder.write("bank.lnt", std::fs::read(in_checkout("examples/bank.lnt")).unwrap());
    let svg = net(&folder, "bank.lnt", "net.svg");
    assert_eq!(tags(&svg, "unit"), ["MAIN", "Clerk#1", "Clerk#2", "Keeper#3", "Keeper#4"]);
    assert_eq!(tags(&svg, "tokens").iter().filter(|&&it| it == "1").count(), 4);
    assert!(texts(&svg).contains(&"LOCK"));
}

#[test]
fn a_rendezvous_joins_places_of_several_units_and_shows_its_data() {
    let folder = Folder::with(
        "hide b in (a ?x : Nat [x lt 2]; [x gt 0] -> b !x; stop |[b]| b ?y : Nat; stop)",
    );
    let dot = net(&folder, "m.lotos", "net.dot");
    assert_has(&dot, r#"t0 [label="A ?x [x lt 2]", style=solid]"#);
    assert_has(&dot, r#"t1 [label="B\nM#1: [x gt 0]; !x\nM#2: ?"#);
    assert_eq!((dot.matches("-> t1;").count(), dot.matches("t1 ->").count()), (2, 2));
}

#[test]
fn a_disable_empties_the_unit_of_its_body() {
    let folder = Folder::with("(a; stop ||| a; stop) [> b; stop");
    assert_has(&net(&folder, "m.lotos", "net.dot"), "[lhead=cluster_1,");
    assert!(texts(&net(&folder, "m.lotos", "net.svg")).iter().any(|it| it.starts_with("empties")));
}

#[test]
fn what_has_no_net_is_refused_by_name() {
    let folder = Folder::with("P [a] where process P [a] : noexit := a; (P [a] ||| P [a]) endproc");
    folder.write("link.aut", LINK);
    assert_has(&folder.error("draw m.lotos --network -o n.svg"), "process `P` calls itself");
    assert_has(&folder.error("draw link.aut --network -o n.svg"), "not a LOTOS or LNT program");
    let large = Folder::with(
        &["(a; a; a; stop)"; 14].join(" || ").replace("a; stop", "a; b; stop [] a; stop"),
    );
    assert_has(&large.error("draw m.lotos --network -o n.svg"), "more than 2000 transitions");
    assert_eq!(folder.listing(), ["link.aut", "m.lotos"]);
}
