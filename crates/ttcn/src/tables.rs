//! The four parts of a TTCN-2 suite: overview, declarations, constraints and behaviour.

use std::io;
use std::iter::{empty, once};

use karri_testcase::NodeId;

use crate::messages::{Field, Value, field_name};
use crate::names::escaped;
use crate::sheet::{Form, Heading, Row, Sheet};
use crate::{Document, TAC, TNOAC};

const COMMENTS: Heading = ("Comments", "Comment");
const BEHAVIOUR: &[Heading] = &[
    ("Label", "LabelId"),
    ("Behaviour Description", "Line"),
    ("Constraints Ref", "Cref"),
    ("Verdict", "VerdictId"),
    COMMENTS,
];

const fn form(
    title: Heading,
    fields: &'static [Heading],
    around: [&'static str; 2],
    columns: &'static [Heading],
) -> Form {
    Form { title, fields, around, columns }
}

#[rustfmt::skip]
mod forms {
    use super::{BEHAVIOUR, COMMENTS, Form, form};

    pub const STRUCTURE: Form = form(("Test Suite Structure", "SuiteStructure"),
        &[("Suite Name", "SuiteId"), ("Standards Ref", "StandardsRef"), ("PICS Ref", "PICSref"),
          ("PIXIT Ref", "PIXITref"), ("Test Method(s)", "TestMethods"), COMMENTS],
        ["Structure&Objectives", ""], &[COMMENTS]);
    pub const INDEX: Form = form(("Test Case Index", "TestCaseIndex"), &[], ["", "CaseIndex"],
        &[("Test Group Reference", "TestGroupRef"), ("Test Case Id", "TestCaseId"),
          ("Selection Ref", "SelectExprId"), ("Description", "Description")]);
    pub const ENUMERATION: Form = form(("ASN.1 Type Definition", "ASN1_TypeDef"),
        &[("Type Name", "ASN1_TypeId")], ["", "ASN1_TypeDefinition"], &[("Type Definition", "")]);
    pub const PARAMETERS: Form = form(("Test Suite Parameter Declarations", "TS_ParDcls"), &[],
        ["", "TS_ParDcl"],
        &[("Parameter Name", "TS_ParId"), ("Type", "TS_ParType"), ("Default Value", "TS_ParDefault"),
          ("PICS/PIXIT Ref", "PICS_PIXITref"), COMMENTS]);
    pub const PCO_TYPES: Form = form(("PCO Type Declarations", "PCO_TypeDcls"), &[],
        ["", "PCO_TypeDcl"], &[("PCO Type", "PCO_TypeId"), ("Role", "PCO_Role")]);
    pub const PCOS: Form = form(("PCO Declarations", "PCO_Dcls"), &[], ["", "PCO_Dcl"],
        &[("PCO Name", "PCO_Id"), ("PCO Type", "PCO_TypeId"), ("Role", "PCO_Role")]);
    pub const TIMERS: Form = form(("Timer Declarations", "TimerDcls"), &[], ["", "TimerDcl"],
        &[("Timer Name", "TimerId"), ("Duration", "Duration"), ("Unit", "Unit")]);
    pub const MESSAGE: Form = form(("ASP Type Definition", "TTCN_ASP_TypeDef"),
        &[("ASP Name", "ASP_Id"), ("PCO Type", "PCO_Type"), COMMENTS], ["ASP_ParDcls", "ASP_ParDcl"],
        &[("Parameter Name", "ASP_ParId"), ("Parameter Type", "ASP_ParType")]);
    pub const CONSTRAINT: Form = form(("ASP Constraint Declaration", "TTCN_ASP_Constraint"),
        &[("Constraint Name", "ConsId"), ("ASP Type", "ASP_Id"), ("Derivation Path", "DerivPath"), COMMENTS],
        ["ASP_ParValues", "ASP_ParValue"],
        &[("Parameter Name", "ASP_ParId"), ("Parameter Value", "ConsValue")]);
    pub const CASE: Form = form(("Test Case Dynamic Behaviour", "TestCase"),
        &[("Test Case Name", "TestCaseId"), ("Group", "TestGroupRef"), ("Purpose", "TestPurpose"),
          ("Default", "DefaultsRef")],
        ["BehaviourDescription", "BehaviourLine"], BEHAVIOUR);
    pub const STEP: Form = form(("Test Step Dynamic Behaviour", "TestStep"),
        &[("Test Step Name", "TestStepId"), ("Group", "TestStepRef"), ("Objective", "Objective"),
          ("Default", "DefaultsRef")],
        ["BehaviourDescription", "BehaviourLine"], BEHAVIOUR);
}

const PCO_TYPE: &str = "Link";

fn row(cells: &[&str]) -> Row {
    Row::Cells(cells.iter().map(|&cell| cell.into()).collect())
}

pub(crate) fn write(document: &Document, sheet: &mut Sheet) -> io::Result<()> {
    sheet.part(("", "Suite"), |sheet| {
        if sheet.is_machine {
            sheet.field("SuiteId", &document.name)?;
        }
        sheet.part(("I Test Suite Overview", "SuiteOverviewPart"), |it| overview(document, it))?;
        sheet
            .part(("II Declarations Part", "DeclarationsPart"), |it| declarations(document, it))?;
        sheet.part(("III Constraints Part", "ConstraintsPart"), |sheet| {
            let all = &document.messages.constraints;
            group(sheet, ["ASP_Constraints", "TTCN_ASP_Constraints"], all, |sheet, constraint| {
                let message = &document.messages.types[constraint.message].name;
                let values = constraint.values.iter().enumerate();
                let rows = values.map(|(index, it)| Row::Cells(vec![field_name(index), value(it)]));
                let fields = [&*constraint.name, message, "", &escaped(constraint.label)];
                sheet.table(&forms::CONSTRAINT, &fields, rows)
            })
        })?;
        sheet.part(("IV Dynamic Part", "DynamicPart"), |it| dynamic_part(document, it))
    })
}

/// A table for each item, within two keywords. MP has no empty group.
fn group<T>(
    sheet: &mut Sheet,
    [outer, inner]: [&'static str; 2],
    items: &[T],
    table: impl Fn(&mut Sheet, &T) -> io::Result<()>,
) -> io::Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let tables = |sheet: &mut Sheet| items.iter().try_for_each(|item| table(sheet, item));
    sheet.part(("", outer), |it| {
        if inner.is_empty() { tables(it) } else { it.part(("", inner), tables) }
    })
}

fn overview(document: &Document, sheet: &mut Sheet) -> io::Result<()> {
    let fields = [&*document.name, "", "", "", "Remote", "Generated by karri"];
    sheet.table(&forms::STRUCTURE, &fields, empty())?;
    let tests = document.tests.iter().zip(&document.suite.tests);
    sheet.table(
        &forms::INDEX,
        &[],
        tests.map(|(name, it)| row(&["", name, "", &escaped(&it.name)])),
    )
}

fn declarations(document: &Document, sheet: &mut Sheet) -> io::Result<()> {
    let (messages, timers) = (&document.messages.types, [TAC, TNOAC]);
    let enumerations = messages.iter().flat_map(|it| &it.fields).filter_map(|field| match field {
        Field::Enumeration { name, constants } => Some((name, constants)),
        _ => None,
    });
    let enumerations: Vec<_> = enumerations.collect();
    group(sheet, ["TS_TypeDefs", "ASN1_TypeDefs"], &enumerations, |sheet, (name, constants)| {
        let items: Vec<_> =
            constants.iter().zip(0..).map(|(it, rank)| format!("{it} ({rank})")).collect();
        let definition = format!("ENUMERATED {{ {} }}", items.join(", "));
        sheet.table(&forms::ENUMERATION, &[name], once(row(&[&definition])))
    })?;
    let parameters = timers
        .iter()
        .map(|it| row(&[it.parameter, "INTEGER", &it.milliseconds.to_string(), "", it.meaning]));
    sheet.table(&forms::PARAMETERS, &[], parameters)?;
    sheet.table(&forms::PCO_TYPES, &[], once(row(&[PCO_TYPE, "LT"])))?;
    sheet.table(&forms::PCOS, &[], once(row(&["PCO", PCO_TYPE, "LT"])))?;
    sheet.table(
        &forms::TIMERS,
        &[],
        timers.iter().map(|it| row(&[it.name, it.parameter, "ms"])),
    )?;
    group(sheet, ["ASP_TypeDefs", "TTCN_ASP_TypeDefs"], messages, |sheet, message| {
        let rows = message.fields.iter().enumerate().map(|(index, field)| {
            let kind = match field {
                Field::Integer => "INTEGER",
                Field::Boolean => "BOOLEAN",
                Field::Enumeration { name, .. } => name,
                Field::Text => "IA5String",
            };
            row(&[&field_name(index), kind])
        });
        sheet.table(&forms::MESSAGE, &[&message.name, PCO_TYPE, &escaped(message.gate)], rows)
    })
}

fn value(value: &Value) -> String {
    match value {
        Value::Integer(text) | Value::Word(text) => text.clone(),
        Value::Boolean(truth) => truth.to_string().to_uppercase(),
        Value::Text(text) => format!("\"{}\"", escaped(text).replace('"', "\"\"")),
    }
}

fn dynamic_part(document: &Document, sheet: &mut Sheet) -> io::Result<()> {
    let Document { suite, trees, .. } = document;
    let is_head = |node: &&NodeId| trees.place(**node).is_attached;
    let tests: Vec<_> = suite.tests.iter().zip(&document.tests).zip(&trees.own).collect();
    group(sheet, ["TestCases", ""], &tests, |sheet, ((test, name), nodes)| {
        let local = |&head| once(Row::Header(document.tree_name(head))).chain(document.tree(head));
        let main = document.main_tree(test.start).into_iter();
        let rows = main.chain(nodes.iter().filter(is_head).flat_map(local));
        sheet.table(&forms::CASE, &[name, "", &escaped(&test.name), ""], rows)
    })?;
    let steps: Vec<_> = trees.shared.iter().filter(is_head).collect();
    group(sheet, ["TestStepLibrary", ""], &steps, |sheet, &&head| {
        let fields = [&*document.tree_name(head), "", "A part of several tests", ""];
        sheet.table(&forms::STEP, &fields, document.tree(head).into_iter())
    })
}
