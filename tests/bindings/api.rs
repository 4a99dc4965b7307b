//! The Rust crate. The examples in docs/rust.md are tests too.

use spvt::spirv::{self, Decoration, LinkageType, Op, StorageClass};
use spvt::{DiffFlags, Error, ErrorKind, Form, Kind, Layout, Measure, Module, Node, PrintFlags};
use spvt::{Properties, Result, Severity, Spaces, TargetFlags, Uniformity, Use, Value, Verdict};
use std::panic::{catch_unwind, AssertUnwindSafe};

const LOOP: &str = include_str!("loop.spvt");

fn value<'m>(m: &'m Module, name: &str) -> Value<'m> {
    let mut values = (1..Value::id_bound(m)).filter_map(|id| Value::from_id(m, id));
    values.find(|value| value.name() == name).expect(name)
}

fn node<'m>(m: &'m Module, name: &str) -> Node<'m> {
    let found = value(m, name);
    found.node().or_else(|| found.region()?.owner()).expect(name)
}

fn call(m: &Module, function: &str, argument: u32) -> Result<String> {
    m.runner()?.argument(argument)?.call(function)
}

fn panic_message<T>(work: impl FnOnce() -> T) -> &'static str {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("a panic");
    payload.downcast_ref::<&str>().expect("the same payload")
}

#[test]
fn words_bytes_and_text_give_one_module() -> Result<()> {
    let module = Module::parse(LOOP)?;
    let words = module.lift()?;
    let swapped: Vec<_> = words.iter().map(|word| word.swap_bytes()).collect();
    let bytes: Vec<_> = [0].into_iter().chain(words.iter().flat_map(|w| w.to_le_bytes())).collect();
    let saved = format!("\u{feff}{}", LOOP.trim_end().replace('\n', "\r\n"));
    for copy in [
        Module::lower(&words)?,
        Module::lower(&swapped)?,
        Module::read(&bytes[1..], "not aligned")?,
        Module::parse(&saved)?,
        Module::parse(&module.print(PrintFlags::STABLE_NAMES)?)?,
        module.try_clone()?,
    ] {
        assert_eq!(module.diff(&copy, DiffFlags::IGNORE_DEBUG, 3)?, None);
    }
    assert_eq!(module.diff(&module, DiffFlags::NONE, 3)?, None);
    assert_eq!(Module::lower(&[]).unwrap_err().kind(), ErrorKind::BadInput);
    assert!(module.print_function("sum", PrintFlags::DOT)?.starts_with("digraph"));
    Ok(())
}

#[test]
fn names_and_generated_constants_agree() {
    assert_eq!(spvt::version(), env!("CARGO_PKG_VERSION"));
    assert_eq!((spvt::opcode("IAdd"), spvt::opcode("Nothing")), (Some(Op::IAdd), None));
    assert_eq!(spvt::opcode_name(Op::Load).as_deref(), Some("Load"));
    assert_eq!(spvt::enumerant("GLSL.std.450", "Sqrt"), Some(spirv::GLSLstd450::Sqrt));
    assert_eq!(spvt::enumerant("LoopControl", "DontUnroll"), Some(spirv::LoopControl::DontUnroll));
    assert_eq!(spvt::enumerant_name("Dim", spirv::Dim::Dim2D).as_deref(), Some("2D"));
    assert!(spvt::passes().iter().any(|(name, _)| name == "optimize-fast-math"));
    assert!(spvt::targets().contains(&"vulkan1.3".into()));
    assert_eq!(spvt::string_literal("main"), [0x6E69616D, 0]);
}

#[test]
fn the_tree_and_its_analyses() -> Result<()> {
    let m = &Module::parse(LOOP)?;
    let (square, repeat, n) = (node(m, "square"), node(m, "i"), value(m, "n"));
    assert_eq!(square.to_string(), "%square = IMul %n, %n : u32");
    assert_eq!((square.args(), square.enclosing_loop()), (vec![n, n], Some(repeat)));
    assert_eq!((repeat.kind(), repeat.walk().count()), (Kind::Loop, 8));
    assert_eq!(square.previous().and_then(Node::target), repeat.merge());
    assert_eq!(n.uses()?[2], Use { node: square, arg: 1 });
    assert_eq!(m.functions()[0].loops()?, [repeat]);
    assert_eq!(repeat.regions()[0].incoming()?.len(), 2);
    let inside = ["i", "next", "n", "pair"].map(|name| value(m, name).is_defined_in(repeat));
    assert_eq!(inside, [true, true, false, false]);
    assert!(value(m, "done").dominates(square)? && !value(m, "grown").dominates(square)?);

    assert!(square.can_speculate());
    assert!(node(m, "quotient").properties().contains(Properties::PARTIAL));
    assert_eq!((node(m, "given").reads(), repeat.loop_writes()?), (Spaces::BUFFERS, Spaces::NONE));
    assert_eq!(value(m, "field").root(), Some(value(m, "pair")));
    assert_eq!(value(m, "lane").uniformity()?, Uniformity::Divergent);
    assert_eq!(node(m, "first").uniformity()?, Uniformity::Draw);
    assert_eq!(m.lint()?.len(), 1);

    assert_eq!(value(m, "Pair").measure(&[1], Layout::OfModule, Measure::Offset)?, Some(16));
    assert_eq!(value(m, "pair").decoration(Decoration::Binding), Some(2));
    let linkage = &value(m, "sum").decorations()[0];
    assert_eq!(
        (&linkage.strings[..], linkage.literals[0]),
        (&["sum".into()][..], LinkageType::Export)
    );
    let six = m.const_bits(m.type_int(32, false)?, 6)?;
    assert_eq!(square.evaluate(&[six, six])?.and_then(Value::constant), Some(36));
    Ok(())
}

#[test]
fn a_pass_moves_and_clones() -> Result<()> {
    let m = &Module::parse(LOOP)?;
    let twin = m.apply_pass("hoist", |m| {
        let repeat = node(m, "i");
        m.cursor_before(repeat)?;
        for op in repeat.walk().filter(|op| op.can_speculate()) {
            if !op.args().iter().any(|arg| arg.is_defined_in(repeat)) {
                op.move_to_cursor()?;
            }
        }
        node(m, "sum").clone_at_cursor()?.result().ok_or(Error::new("no result"))
    })?;
    assert_eq!(node(m, "square").enclosing_loop(), None);
    twin.set_name(Some("twin"))?;
    assert_eq!(call(m, "twin", 3)?, "27\n");
    Ok(())
}

#[test]
fn gotos_and_a_switch_are_built() -> Result<()> {
    let m = &Module::parse(LOOP)?;
    let uint = m.type_int(32, false)?;
    let pick = m.add_function(m.type_function(uint, &[uint])?)?;
    pick.set_name(Some("pick"))?;
    let (body, end) = (pick.body().unwrap(), m.add_block(pick)?);
    let picked = end.add_input(uint)?;
    m.cursor_at_end(body)?;
    m.set_line(Some(m.add_string("pick.rs")?), 7, 2)?;
    let slot = m.add_variable(StorageClass::Function, uint, Some(m.const_bits(uint, 100)?))?;
    let switch = m.build_switch(body.inputs()[0], 2)?;
    m.build_unreachable()?;
    for (case, label) in switch.regions().into_iter().zip([5, 6]) {
        case.set_labels(&[label], label == 6)?;
        m.cursor_at_end(case)?;
        m.build_jump(end, &[m.const_bits(uint, label * 2)?])?;
    }
    m.cursor_at_end(end)?;
    let sum = m.build(Op::IAdd, uint, &[picked, m.build_load(slot)?], &[])?;
    m.build_return(Some(sum))?;
    m.structurize(pick)?;
    m.check_types()?;
    assert_eq!([call(m, "pick", 5)?, call(m, "pick", 0)?], ["110\n", "112\n"]);
    let place = sum.node().and_then(Node::place).unwrap();
    assert_eq!((place.file.as_str(), place.line, place.column), ("pick.rs", 7, 2));
    Ok(())
}

#[test]
fn a_stale_handle_fails_the_module_and_a_foreign_one_does_not() -> Result<()> {
    let (m, other) = (&Module::parse(LOOP)?, &Module::parse(LOOP)?);
    let unused = node(m, "quotient");
    assert_eq!(other.cursor_before(unused).unwrap_err().kind(), ErrorKind::Misuse);
    assert_eq!(other.add_extension("a\0b").unwrap_err().kind(), ErrorKind::Misuse);
    assert!(!node(other, "i").contains(unused) && unused != node(other, "quotient"));
    other.verify(Form::Open)?;

    m.run_pass("dead-code")?;
    assert!(!unused.exists() && unused.to_string().contains("stale"));
    m.status()?;
    assert_eq!((unused.kind(), unused.args()), (Kind::None, vec![]));
    for error in [m.lift().err(), other.diff(m, DiffFlags::NONE, 0).err(), m.runner().err()] {
        assert!(error.unwrap().to_string().contains("has been erased"));
    }
    Ok(())
}

#[test]
fn a_pass_reports_all_its_errors_or_returns_its_own() -> Result<()> {
    let m = Module::read(LOOP.as_bytes(), "loop.spvt")?;
    let forbid_products = |m: &Module| {
        let mut products = m.walk().filter(|node| node.opcode() == Op::IMul);
        products.try_for_each(|node| m.diagnose(Severity::Error, Some(node), "a product"))
    };
    let error = m.apply_pass("forbid", forbid_products).unwrap_err();
    assert_eq!(error.diagnostics().iter().map(|d| d.line).collect::<Vec<_>>(), [19, 33]);
    assert!(m.to_string().contains("%square"));

    let own = Module::parse(LOOP)?.apply_pass::<()>("own", |_| Err(Error::new("mine")));
    assert_eq!(own, Err(Error::new("mine")));
    Ok(())
}

#[test]
fn panics_go_on_once_the_library_has_returned() -> Result<()> {
    let m = Module::parse(LOOP)?;
    assert_eq!(panic_message(|| m.reduce(|_| panic!("test"))), "test");
    assert_eq!(panic_message(|| m.observe::<()>(|_| panic!("late"), || panic!("work"))), "work");
    m.run_pass("promote")?; // that observer is gone

    let copy = m.try_clone()?;
    assert_eq!(panic_message(|| copy.observe(|_| panic!("eye"), || copy.optimize())), "eye");
    let nested = || m.apply_pass("outer", |m| m.apply_pass::<()>("inner", |_| panic!("pass")));
    assert_eq!(panic_message(nested), "pass");
    assert_eq!(m.lift().unwrap_err().kind(), ErrorKind::BadInput);
    Ok(())
}

#[test]
fn observers_nest_and_are_not_entered_twice() -> Result<()> {
    let (m, mut outer, mut inner) = (Module::parse(LOOP)?, vec![], 0);
    let note = |event: &spvt::PassEvent| {
        outer.push((event.pass.clone(), event.after, event.changed));
        m.apply_pass("unseen", |_| Ok(()))
    };
    let count = |_: &spvt::PassEvent| {
        inner += 1;
        Ok(())
    };
    m.observe(note, || m.observe(count, || m.run_pass("promote"))?.run_pass("dead-code"))?;
    assert_eq!(inner, 2);
    assert_eq!(outer, [("dead-code".into(), false, false), ("dead-code".into(), true, true)]);
    Ok(())
}

#[test]
fn runs_write_buffers_only_if_they_succeed() -> Result<()> {
    let m = Module::parse(&LOOP.replace("LocalSize(2", "LocalSize(1"))?;
    let (mut pair, mut trace) = ([3u32, 0, 0, 0, 0], String::new());
    let error = m.runner()?.bind(0, 2, &mut pair)?.step_limit(5)?.dispatch(None).unwrap_err();
    assert_eq!((error.kind(), pair[0]), (ErrorKind::BadInput, 3));
    assert!(m.runner()?.groups([0, 1, 1]).is_err());
    m.specialize(7, 10)?.runner()?.bind(0, 2, &mut pair)?.trace(&mut trace)?.dispatch(None)?;
    assert_eq!(pair[0], 270);
    assert!(trace.contains("%square = IMul %n, %n : u32 -> 9"));
    Ok(())
}

#[test]
fn a_kernel_becomes_a_shader() -> Result<()> {
    let (m, mut target) = (Module::parse(include_str!("kernel.spvt"))?, [0f32]);
    assert!(m.kernel_map()?.contains("push_constant"));
    m.set_target(Some("vulkan1.3"), TargetFlags::NONE)?.legalize()?;
    m.runner()?.bind(0, 0, &mut target)?.push_constants(&[2.5f32])?.dispatch(Some("fill"))?;
    assert_eq!(target, [2.5]);
    Ok(())
}

#[test]
fn checking_comparing_and_reducing() -> Result<()> {
    let m = Module::parse(LOOP)?;
    let error = spvt::check(&m.lift()?, "vulkan1.1", TargetFlags::NONE).unwrap_err();
    assert!(error.to_string().contains("Linkage"));
    m.set_target(Some("spv1.3"), TargetFlags::NONE)?.check()?;

    let changed = Module::parse(&LOOP.replace("IAdd %total", "ISub %total"))?;
    assert!(m.diff(&changed, DiffFlags::NONE, 0)?.unwrap().contains("ISub"));
    let verdict = |after| Ok(m.runner()?.compare(after, Some("sum"))?.verdict);
    assert_eq!(
        [verdict(&m), verdict(&changed)],
        [Ok::<_, Error>(Verdict::Same), Ok(Verdict::Different)]
    );

    let small = m.reduce(|m| Ok(m.walk().any(|node| node.opcode() == Op::UDiv)))?;
    assert_eq!(small.walk().map(Node::opcode).collect::<Vec<_>>(), [Op::Function, Op::UDiv, 0]);
    Ok(())
}

#[test]
fn entry_points_and_stages() -> Result<()> {
    let both = Module::parse(include_str!("stages.spvt"))?;
    assert_eq!(both.keep_entry_point("main").unwrap_err().kind(), ErrorKind::Misuse);
    let (vertex, fragment) = (both.try_clone()?, both.try_clone()?);
    vertex.keep_entry_point("main@Vertex")?.rename_entry_point("main", "first")?;
    fragment.keep_entry_point("@Fragment")?;
    let kept = vertex.try_clone()?;
    kept.preserve(spvt::PreserveFlags::INTERFACE)?.remove_unread_outputs(&fragment)?;
    let text = vertex.set_spec_default(0, 2.5)?.remove_unread_outputs(&fragment)?.to_string();
    assert!(kept.to_string().contains("@unread") && !text.contains("@unread"));
    assert!(text.contains("\"first\"") && text.contains("SpecConstant 2.5"));
    assert_eq!(both.remove_entry_points()?.functions(), []);
    Ok(())
}

#[test]
fn a_module_goes_to_another_thread() -> Result<()> {
    let m = Module::parse(LOOP)?;
    let expected = m.try_clone()?.optimize()?.lift();
    assert_eq!(std::thread::spawn(move || m.optimize()?.lift()).join().unwrap(), expected);
    Ok(())
}
