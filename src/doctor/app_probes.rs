//! Runs the apps' probes. It starts no app, raises no prompt, gets round no rule, and removes every
//! scratch item. An app's message could quote the user's data, so a finding holds only the name of
//! a step and the kind of an error.

use std::{fs, io};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::permissions::{has_full_disk_access, request_advice};
use super::report::kind_in_words;
use crate::action::{Context, SelfTest};
use crate::apps::eventkit;
use crate::apps::kit::Mac;
use crate::apps::kit::probe::{Expectation, Mode, Need, OnError, Probe, Step, items};
use crate::error::{Error, ErrorKind};
use crate::finding::{Finding, Status};
use crate::macos::apple_events::Permission;
use crate::macos::{App, private_folder};
use crate::policy::{Effect, Plan};

const SCRATCH: &str = "shortcuts-mcp self-test";

/// Why a probe ended early.
enum Stop {
    Skipped { reason: String, fix: String },
    Failed(String),
}

/// One run of one probe.
struct Run<'a> {
    mac: &'a Mac,
    context: &'a Context,
    /// The first app that the probe needs.
    app: Option<&'a App>,
    kept: Value,
    /// The steps that have made a scratch item, oldest first.
    made: Vec<&'a Step>,
    may_have_left_item: bool,
}

pub async fn run(mac: &Mac, context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for probe in mac.apps.iter().flat_map(|app| (app.probes)()) {
        if context.cancel.is_cancelled() {
            break;
        }
        context.set_status(format!("Trying {}", probe.name));
        findings.push(run_one(&probe, mac, context).await);
    }
    findings
}

async fn run_one(probe: &Probe, mac: &Mac, context: &Context) -> Finding {
    let root = mac.system.path("/");
    let mut run = Run {
        mac,
        context,
        app: None,
        kept: json!({
            "scratch": format!("{SCRATCH} {:08x}", fastrand::u32(..)),
            "root": root.to_string_lossy().trim_end_matches('/'),
        }),
        made: Vec::new(),
        may_have_left_item: false,
    };
    let outcome = run.steps(probe).await;
    let outcome = run.clean_up().await.and(outcome);
    match outcome {
        Ok(()) => Finding::ok(probe.name, "it works"),
        Err(Stop::Failed(detail) | Stop::Skipped { reason: detail, .. })
            if run.may_have_left_item =>
        {
            let fix = format!(
                "Remove any item called \"{SCRATCH}\", or untitled document, that it left. \
                 Please file a bug with this report."
            );
            Finding::problem(probe.name, detail, fix)
        }
        Err(Stop::Failed(detail)) => Finding::probe(probe.name, Err(detail)),
        Err(Stop::Skipped { reason, fix }) => {
            Finding::note(probe.name, format!("not tried: {reason}")).with_fix(fix)
        }
    }
}

impl<'a> Run<'a> {
    async fn steps(&mut self, probe: &'a Probe) -> Result<(), Stop> {
        for need in &probe.needs {
            self.require(need).await?;
        }
        for removal in probe.steps.iter().flat_map(|step| &step.clean_up) {
            let allowed = self.authorize_removal(removal).await;
            allowed.map_err(|_| Stop::not_allowed(removal))?;
        }
        let folder = write_files(probe).map_err(|_| {
            Stop::skipped("no scratch file could be written", "Free some disk space.")
        })?;
        self.kept["folder"] = json!(folder.as_ref().map(|it| it.path().to_string_lossy()));
        // A creation is never cancelled halfway, or the id to remove would not be known.
        let (uncancelled, _) = self.context.after_cancel();
        for step in &probe.steps {
            if self.context.cancel.is_cancelled() {
                return Err(Stop::cancelled());
            }
            if step.clean_up.is_empty() {
                self.step(step, self.context).await?;
            } else {
                let made = self.step(step, &uncancelled).await;
                self.may_have_left_item |= matches!(made, Err(Stop::Failed(_)));
                made?;
                self.made.push(step);
            }
        }
        Ok(())
    }

    /// Removes the scratch items, newest first, even if the call has been cancelled.
    async fn clean_up(&mut self) -> Result<(), Stop> {
        let (uncancelled, _) = self.context.after_cancel();
        let mut outcome = Ok(());
        while let Some(creation) = self.made.pop() {
            for removal in &creation.clean_up {
                outcome = outcome.and(self.step(removal, &uncancelled).await);
            }
        }
        self.may_have_left_item |= outcome.is_err();
        outcome
    }

    async fn require(&mut self, need: &'a Need) -> Result<(), Stop> {
        let (Need::Open(app) | Need::EventKit(app)) = need else {
            return match has_full_disk_access(self.mac).await {
                Some(true) => Ok(()),
                _ => Err(Stop::skipped(
                    "it needs Full Disk Access",
                    "Add `full_disk_access` (--full-disk-access).",
                )),
            };
        };
        let name = &app.name;
        self.app.get_or_insert(app);
        if self.context.refuse_denied_app(app).is_err() {
            let fix = "To try it, take the app out of SHORTCUTS_MCP_DENY.";
            return Err(Stop::skipped(format!("{name} is denied"), fix));
        }
        let reason = if let Need::EventKit(_) = need {
            let access = eventkit::permission_check(self.mac, app, false, self.context).await;
            if access.is_some_and(|access| access.status == Status::Ok) {
                return Ok(());
            }
            format!("EventKit needs full access to {name}")
        } else if let Some(bundle_id) = self.open_release(app).await {
            if self.kept["app"].is_null() {
                self.kept["app"] = bundle_id.into();
            }
            return Ok(());
        } else {
            format!("{name} must be open and permitted")
        };
        Err(Stop::skipped(reason, request_advice(name)))
    }

    /// The bundle id of the newest release of `app` that is running and permitted.
    async fn open_release(&self, app: &App) -> Option<String> {
        let only = [app.bundle_id.as_str()];
        let descriptor = self.mac.descriptor_of(app);
        let bundle_ids = descriptor.map_or(&only[..], |own| own.bundle_ids);
        let cancel = &self.context.cancel;
        let session = self.mac.engine.local_session("permissions", None, cancel);
        let mut session = session.await.ok()?;
        for bundle_id in bundle_ids.iter().rev() {
            let release = App::new(&app.name, bundle_id);
            match session.permission(&release, false).await {
                Ok(Permission::Granted) => return Some(release.bundle_id),
                Ok(Permission::AppClosed) => {}
                _ => return None,
            }
        }
        None
    }

    /// Asks the policy about a removal before its item is made. With no item there is no real
    /// plan, so this judges the most that such a call could declare.
    async fn authorize_removal(&self, removal: &Step) -> Result<(), Error> {
        let action = self.context.catalog().get(removal.action)?;
        let app = self.app.ok_or_else(|| Error::failed("It names no app."))?;
        let mut plan = Plan::new(action.effect, removal.name);
        plan.add_app(app.clone());
        if action.effect != Effect::Read {
            plan.add_possible_effect(Effect::Write)
                .add_possible_effect(Effect::Delete);
        }
        if action.app.is_none() {
            if self.mac.hides_things_in(app) {
                return Err(Error::refused("The general actions do not reach the app."));
            }
            self.context.bind_to_actions_of(app, &mut plan);
        }
        let context = self.context.for_self_test(self_test(removal));
        context.authorize(removal.action, &plan).await
    }

    async fn step(&mut self, step: &Step, context: &Context) -> Result<(), Stop> {
        let context = context.for_self_test(self_test(step));
        let list = step.for_each.map(|list| look_up(list, &self.kept));
        let rounds = list.map_or(vec![Value::Null], |list| {
            items(list.unwrap_or(&Value::Null)).to_vec()
        });
        for item in rounds {
            self.kept["item"] = item;
            if step.condition.is_none_or(|holds| holds(&self.kept)) {
                let result = self.call(step, &context).await;
                self.judge(step, result)?;
            }
        }
        Ok(())
    }

    async fn call(&self, step: &Step, context: &Context) -> Result<Value, ErrorKind> {
        let mut outcome = Err(ErrorKind::Failed);
        for template in &step.arguments {
            let arguments = fill(template, &self.kept).ok_or(ErrorKind::Failed)?;
            outcome = if step.mode == Mode::PlanOnly {
                let plan = context.plan(step.action, arguments).await;
                plan.map(|_| Value::Null).map_err(|error| error.kind)
            } else {
                match context.call(step.action, arguments).await {
                    Ok(output) if output.failures.is_some() => Err(ErrorKind::Failed),
                    Ok(output) => Ok(output.value),
                    Err(error) => Err(error.kind),
                }
            };
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn judge(&mut self, step: &Step, result: Result<Value, ErrorKind>) -> Result<(), Stop> {
        let failed = |how: &str| Stop::Failed(format!("{}: {how}", step.name));
        let cannot_try =
            |reason| Stop::skipped(reason, "Once that is so, run the self-test again.");
        let result = match (result, &step.on_error) {
            (Ok(_), OnError::Expect(_)) => return Err(failed("it gave no error")),
            (Ok(result), _) => result,
            (Err(kind), OnError::Expect(expected)) if kind == *expected => return Ok(()),
            (Err(kind), OnError::Skip(kinds, reason)) if kinds.contains(&kind) => {
                return Err(cannot_try(*reason));
            }
            (Err(ErrorKind::Refused), _) => return Err(Stop::not_allowed(step)),
            (Err(ErrorKind::Cancelled), _) => return Err(Stop::cancelled()),
            (Err(_), OnError::Ignore) => return Ok(()),
            (Err(kind), _) => return Err(failed(&kind_in_words(kind))),
        };
        if let Some(name) = step.keep {
            self.kept[name] = result.clone();
        }
        self.kept["result"] = result;
        for expectation in &step.expectations {
            let holds = match expectation {
                Expectation::Equals(pointer, expected) => {
                    let found = self.kept["result"].pointer(pointer);
                    fill(expected, &self.kept).as_ref() == Some(found.unwrap_or(&Value::Null))
                }
                Expectation::Holds(holds) => holds(&self.kept),
                Expectation::SkipUnless(holds, _) if holds(&self.kept) => true,
                Expectation::SkipUnless(_, reason) => return Err(cannot_try(*reason)),
            };
            if !holds {
                return Err(failed("the result is not as assumed"));
            }
        }
        Ok(())
    }
}

impl Stop {
    fn skipped(reason: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Skipped {
            reason: reason.into(),
            fix: fix.into(),
        }
    }

    fn cancelled() -> Self {
        Self::skipped("it was cancelled", "Run the self-test again.")
    }

    fn not_allowed(Step { name, action, .. }: &Step) -> Self {
        Self::skipped(
            format!("{name} ({action}) is refused, or would ask first"),
            format!(
                "To try it, run the self-test with `{action}` in SHORTCUTS_MCP_ALLOW, nothing \
                 against it in SHORTCUTS_MCP_ASK or SHORTCUTS_MCP_DENY, and no SHORTCUTS_MCP_HIDE."
            ),
        )
    }
}

fn self_test(step: &Step) -> SelfTest {
    SelfTest {
        by_apple_events: step.by_apple_events,
        removes_scratch_item: step.mode == Mode::RemoveScratchItem,
    }
}

/// Writes the probe's files, if it has any, to a folder that is deleted on drop.
fn write_files(probe: &Probe) -> io::Result<Option<TempDir>> {
    if probe.files.is_empty() {
        return Ok(None);
    }
    let folder = private_folder()?;
    for (path, bytes) in &probe.files {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder.path()))?;
        fs::write(file, bytes)?;
    }
    Ok(Some(folder))
}

fn look_up<'a>(path: &str, kept: &'a Value) -> Option<&'a Value> {
    let found = kept.pointer(&format!("/{path}"));
    found.filter(|value| !value.is_null())
}

/// Puts kept values in place of `{name/key}`. Returns `None` if a value is missing, since a call
/// with an argument left out could fall back on an item of the user's.
fn fill(template: &Value, kept: &Value) -> Option<Value> {
    match template {
        Value::Array(list) => list.iter().map(|item| fill(item, kept)).collect(),
        Value::Object(fields) => (fields.iter())
            .map(|(key, value)| Some((key.clone(), fill(value, kept)?)))
            .collect(),
        Value::String(text) => {
            let (mut filled, mut rest) = (String::new(), text.as_str());
            while let Some((before, after)) = rest.split_once('{') {
                let (path, after) = after.split_once('}')?;
                let value = look_up(path, kept)?;
                if text.len() == path.len() + "{}".len() {
                    return Some(value.clone());
                }
                filled += before;
                filled += &value.as_str().map_or_else(|| value.to_string(), Into::into);
                rest = after;
            }
            Some((filled + rest).into())
        }
        other => Some(other.clone()),
    }
}
