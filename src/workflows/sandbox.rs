//! The process that runs workflows, which is this program started again. Being separate from the
//! server, it can be killed wherever it is stuck, and a fault in the engine costs one workflow.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Object, Runtime, Value};

use super::limits;

/// The first argument that makes this program the sandbox.
pub const COMMAND: &str = "workflow-sandbox";
/// The error that the sandbox reports when computing time runs out, or prints on stderr if it has
/// to exit.
pub(super) const OUT_OF_TIME: &str = "out of time";

const CONTROLS: &str = "$sandbox";
/// How long past the deadline the process exits, since some of the engine's own loops never check
/// for an interrupt.
const GRACE: Duration = Duration::from_millis(500);

/// The time at which the running code must stop, or `None` while no code runs.
type Deadline = Arc<Mutex<Option<Instant>>>;

/// Answers each line with a line, until stdin closes. An empty line ends a workflow.
pub fn serve() -> anyhow::Result<()> {
    let deadline = Deadline::default();
    let watched = Arc::clone(&deadline);
    std::thread::spawn(move || watch(&watched));
    let mut lines = io::stdin().lock().lines();
    loop {
        // Each workflow gets a new engine, made before it is asked for.
        let context = new_engine(&deadline)?;
        let mut time_left = limits::COMPUTING;
        loop {
            let Some(line) = lines.next().transpose()? else {
                return Ok(());
            };
            if line.is_empty() {
                break;
            }
            let started = Instant::now();
            *deadline.lock() = Some(started + time_left);
            let report = context.with(|ctx| take_turn(&ctx, line, &deadline))?;
            *deadline.lock() = None;
            time_left = time_left.saturating_sub(started.elapsed());
            io::stdout().write_all((report + "\n").as_bytes())?;
        }
    }
}

fn is_past(deadline: &Deadline, grace: Duration) -> bool {
    deadline
        .lock()
        .is_some_and(|at| Instant::now() > at + grace)
}

fn watch(deadline: &Deadline) {
    while !is_past(deadline, GRACE) {
        std::thread::sleep(GRACE / 2);
    }
    eprintln!("{OUT_OF_TIME}");
    std::process::exit(1);
}

/// Creates a JavaScript engine with the language's own objects and nothing else: no module loader,
/// and neither QuickJS's `std` nor its `os`.
fn new_engine(deadline: &Deadline) -> rquickjs::Result<Context> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(limits::MEMORY_MB << 20);
    runtime.set_max_stack_size(limits::STACK_KB << 10);
    let deadline = Arc::clone(deadline);
    runtime.set_interrupt_handler(Some(Box::new(move || is_past(&deadline, Duration::ZERO))));
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, handled| {
        // This fails only once time or memory has run out, which ends the workflow anyway.
        let _ = control(&ctx, "noteRejection")
            .and_then(|note| note.call::<_, ()>((promise, reason, handled)));
    })));
    let context = Context::full(&runtime)?;
    context.with(|ctx| {
        let load = |source: &str| evaluate(&ctx, source, "sandbox")?.get::<Function>();
        let compiles = |ctx: Ctx, body: String| {
            compile(ctx.clone(), body)
                .inspect_err(|_| drop(ctx.catch()))
                .is_ok()
        };
        let repair: Function =
            load(include_str!("repair.js"))?.call((Function::new(ctx.clone(), compiles)?,))?;
        load(include_str!("locale.js"))?.call::<_, ()>(())?;
        load(include_str!("days.js"))?.call::<_, ()>(())?;
        let results: Object = load(include_str!("results.js"))?.call(())?;
        let controls: Object = load(include_str!("sandbox.js"))?.call((
            Function::new(ctx.clone(), compile)?,
            repair,
            results,
        ))?;
        ctx.globals().prop(CONTROLS, controls)
    })?;
    Ok(context)
}

fn compile(ctx: Ctx<'_>, body: String) -> rquickjs::Result<Value<'_>> {
    evaluate(&ctx, &format!("(async () => {{{body}\n}})"), "workflow")
}

fn evaluate<'js>(ctx: &Ctx<'js>, source: &str, file: &str) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(file.to_owned());
    ctx.eval_with_options(source, options)
}

fn control<'js>(ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Function<'js>> {
    ctx.globals().get::<_, Object>(CONTROLS)?.get(name)
}

/// Passes a message to the code, runs the code until it ends or must wait, and returns the turn's
/// report as JSON.
fn take_turn(ctx: &Ctx, line: String, deadline: &Deadline) -> rquickjs::Result<String> {
    let thrown = match control(ctx, "receive")?.call::<_, ()>((line,)) {
        Ok(()) => ctx
            .drain_jobs()
            .err()
            .map(|error| error.into_value(ctx))
            .transpose()?,
        Err(_) => Some(ctx.catch()),
    };
    let reason = is_past(deadline, Duration::ZERO).then_some(OUT_OF_TIME);
    if thrown.is_some() || reason.is_some() {
        *deadline.lock() = Some(Instant::now() + GRACE);
        control(ctx, "abort")?.call::<_, ()>((thrown, reason))?;
    }
    control(ctx, "report")?.call(())
}
