//! Works out, for a preview, which of its plans the run would ask about. It tries them on a copy of
//! the gate, so nothing here counts as done or agreed to.

use parking_lot::Mutex;

use super::bulk::Call;
use super::effect::Effect;
use super::gate::Gate;
use super::plan::Plan;
use super::rule::Callee;
use crate::error::Result;
use crate::macos::App;

pub struct Forecast {
    /// The call as it was when the preview began.
    call: Call,
    /// The gate and the call as the run would have them by now.
    so_far: (Gate, Call),
    entries: Mutex<Vec<Entry>>,
}

struct Entry {
    action: (String, Effect, Option<App>),
    plan: Plan,
    place: Option<usize>,
}

impl Forecast {
    pub fn new(gate: &Gate, call: &Call) -> Self {
        Self {
            call: call.detached(),
            so_far: (gate.detached(), call.detached()),
            entries: Mutex::default(),
        }
    }

    /// Adds the run's next plan, and fails if the run would. `place` is the plan's position among the
    /// changes that the preview lists, if it is one of them.
    pub fn add(
        &self,
        gate: &Gate,
        action: Callee,
        plan: &Plan,
        place: Option<usize>,
    ) -> Result<()> {
        let (copy, call) = &self.so_far;
        copy.learn_reading_from(gate);
        copy.rehearse(action, plan, call)?;
        self.entries.lock().push(Entry {
            action: (
                action.id.to_owned(),
                action.usual_effect,
                action.app.cloned(),
            ),
            plan: plan.clone(),
            place,
        });
        Ok(())
    }

    /// Returns the place of each plan that would be asked about if the run began now. The plans are
    /// tried afresh, because the preview's own reads are real, and a run after it starts with them.
    pub fn dialogs(&self, gate: &Gate) -> Result<Vec<Option<usize>>> {
        let (copy, call, mut places) = (gate.detached(), self.call.detached(), Vec::new());
        for entry in self.entries.lock().iter() {
            let (id, usual_effect, app) = &entry.action;
            let action = Callee {
                id,
                usual_effect: *usual_effect,
                app: app.as_ref(),
            };
            if copy.rehearse(action, &entry.plan, &call)? {
                places.push(entry.place);
            }
        }
        Ok(places)
    }
}
