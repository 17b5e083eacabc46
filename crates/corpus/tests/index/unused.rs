//! The warnings about unused names.

use karri::index::is_unused;

use crate::{analyse, analyse_text, messages};

#[track_caller]
fn check_files(files: &[(&str, &str)], expected: &[&str]) {
    let analysis = analyse(files);
    let warnings = messages(&analysis).into_iter().map(|it| it.trim_end_matches(" is never used"));
    assert_eq!(Vec::from_iter(warnings), expected);
    assert!(analysis.diagnostics.iter().all(|it| is_unused(it) && !it.is_error()));
}

#[track_caller]
fn check_lnt(definitions: &str, main: &str, expected: &[&str]) {
    let text = format!(
        "module m is {definitions} process MAIN [A: any] is {main}; A end process end module"
    );
    check_files(&[("m.lnt", &text)], expected);
}

#[track_caller]
fn check_lotos(types: &str, behaviour: &str, expected: &[&str]) {
    let text = format!("specification S [a] : noexit {types} behaviour a; {behaviour} endspec");
    check_files(&[("m.lotos", &text)], expected);
}

#[test]
fn a_local_name_in_lnt_needs_a_use() {
    check_lnt(
        "",
        "var x: Nat in hide H: any in null end hide end var",
        &["variable `x`", "gate `H`"],
    );
    check_lnt("", "var x: Nat in hide H: any in use x; access H end hide end var", &[]);
    check_lnt("", "var x: Nat in A (?x) end var", &["variable `x` is assigned, but never read"]);
    check_lnt("", "trap E: exit -> null in loop L in null end loop end trap", &["exception `E`"]);
    let process = "process P [A: any] (x: Nat, out y: Nat) is A (x); y := 0 end process";
    check_lnt(process, "var x, y: Nat in x := 0; P [...] (...) end var", &[]);
    check_lnt(
        "function f (x: Nat): Nat is return 0 end function",
        "A (f (x -> 1))",
        &["parameter `x`"],
    );
    check_lnt("function f (x: Nat): Nat is !external null end function", "A (f (1))", &[]);
}

#[test]
fn a_process_without_a_body_may_meet_any_action() {
    for body in ["!external null", "!virtual", ""] {
        let process = format!("process P [G: any] (n: Nat) is {body} end process");
        check_lnt(&process, "par A in P [A] (1) || A (2) end par", &[]);
    }
}

#[test]
fn a_local_name_in_lotos_needs_a_use_unless_it_cannot_be_avoided() {
    let library = "library NATURAL endlib";
    check_lotos(library, "a ?x : Nat; exit (1) >> accept y : Nat in stop", &[]);
    let binders = "hide h in let x : Nat = 0 in choice y : Bool [] stop";
    check_lotos(library, binders, &["gate `h`", "variable `x`", "variable `y`"]);
}

#[test]
fn a_name_that_only_refers_to_itself_is_unused() {
    let process = "process P [G, H: any] (n: Nat) is G; P [G, H] (n) end process";
    check_lnt(process, "P [A, A] (0)", &["gate `H`", "parameter `n`"]);
    check_lnt("process P [G, H: any] is G; P [H, G] end process", "P [A, A]", &[]);
    check_lnt(
        "type T is c (t: T), d with == end type process P is P end process",
        "null",
        &["type `T`", "process `P`"],
    );
    let process =
        "P [a, a] (0) where process P [g, h] (n : Nat) : noexit := g; P [g, h] (n) endproc";
    check_lotos("library NATURAL endlib", process, &["gate `h`", "parameter `n`"]);
    let types = "type T is sorts N opns z : -> N s, f : N -> N
                 eqns forall x : N ofsort N f (z) = z; f (s (x)) = f (x) endtype";
    check_lotos(types, "a !z; stop", &["operation `f`"]);
    check_lotos(types, "a !f (z); stop", &[]);
    check_lotos(types, "stop", &["type `T`"]);
}

#[test]
fn a_forgotten_part_gives_one_warning() {
    let chain = "type T is c end type channel C is (t: T) end channel
                 process Q is hide G: C in G (c) end hide end process process P is Q end process";
    check_lnt(chain, "null", &["process `P`"]);
    let cycle = "stop where process P : noexit := Q endproc process Q : noexit := i; P endproc";
    check_lotos("", cycle, &["process `P` is used only by what is itself never used"]);
}

#[test]
fn what_is_used_without_being_named_gets_no_warning() {
    let equality = "type T is c, d end type type L is list of T with member end type
                    function == (x, y: T): Bool is use x, y; return true end function";
    check_lnt(equality, "A (member (c, {d}))", &[]);
    let bound = "function n: Nat is return 3 end function type R is range 0 .. n of Nat end type";
    check_lnt(bound, "A (?any R)", &[]);

    let base = "type T is sorts N opns z : -> N f : N -> N endtype";
    let equations = format!("{base} type U is T eqns ofsort N f (z) = z endtype");
    check_lotos(&equations, "a !f (z); stop", &[]);
    check_lotos(&format!("{base} type U is T opns o : -> N endtype"), "a !z; stop", &[]);
    let actual = "type T is sorts N opns z : -> N f : N -> N eqns ofsort N f (z) = z endtype
        type G is formalsorts N formalopns f : N -> N opns g : N -> N eqns forall x : N ofsort N g (x) = f (x) endtype
        type H is G actualizedby T endtype";
    check_lotos(actual, "a !g (z); stop", &[]);
}

#[test]
fn a_library_exports_its_definitions() {
    let module =
        "module m (BIT) is type T is c end type process P [G: any] is null end process end module";
    check_files(&[("m.lnt", module)], &["gate `G`"]);
    let library = "type T is sorts N opns z : -> N endtype
                   process P : noexit := stop where process Q : noexit := stop endproc endproc";
    check_files(&[("m.lib", library)], &["process `Q`"]);
}

#[test]
fn an_import_is_unused_only_if_the_model_can_do_without_it() {
    let main = "module m (idle, bits, relay, user) is
                function f: Nat is return 1 end function process MAIN is P end process end module";
    let files = [
        ("m.lnt", main),
        ("idle.lnt", "module idle is process Q [G: any] is null end process end module"),
        ("bits.lnt", "module bits is !nat_bits 2 end module"),
        ("relay.lnt", "module relay (far) is end module"),
        ("far.lnt", "module far is process P is stop end process end module"),
        ("user.lnt", "module user is function g: Nat is return f end function end module"),
    ];
    check_files(&files, &["module `idle`", "module `user`"]);
    check_lotos("library BOOLEAN endlib", "stop", &["library `BOOLEAN`"]);
    check_lotos("library NATURAL endlib", "a !true; stop", &[]);
}

#[test]
fn a_text_with_an_error_gets_no_such_warning() {
    let analysis = analyse_text("specification S [a, b] : noexit behaviour a; bb; stop endspec");
    assert_eq!(messages(&analysis), ["unknown gate `bb`"]);
}
