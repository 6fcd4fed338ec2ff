//! The steps that start something else: another shortcut, or an app.

use serde_json::json;

use super::names::{Kind, Typed};
use super::step::Step;
use super::translation::Translation;
use crate::apps::system::OPEN_APP;
use crate::error::Result;
use crate::shortcuts::Deed;

impl Translation<'_> {
    pub async fn run_shortcut(&mut self, step: &mut Step) -> Result<Typed> {
        self.begin(step, "Run a shortcut", &["name", "input"])?;
        let shortcut = self.creator.shortcuts.resolve(&step.plain("name")?).await?;
        let mut parameters = json!({
            "WFWorkflowName": shortcut.name,
            "WFWorkflow": {"workflowName": shortcut.name, "isSelf": false},
        });
        if let Some(id) = &shortcut.id {
            parameters["WFWorkflow"]["workflowIdentifier"] = json!(id);
        }
        let input = step.take("input");
        if let Some(input) = &input {
            parameters["WFInput"] = self.value("input", input)?.reference.attachment();
        }
        self.deeds.push(Deed::running(&shortcut, input.is_some()));
        self.notable.extend(self.outline.last().cloned());
        let result = self
            .workflow
            .built_in("runworkflow", "Shortcut Result", parameters);
        Ok(Typed::new(result, Kind::Any))
    }

    pub async fn open_app(&mut self, step: &mut Step) -> Result<Typed> {
        self.begin(step, "Open an app", &["app"])?;
        let arguments = json!({"app": step.plain("app")?});
        let mut plan = self.context.plan(OPEN_APP, arguments).await?;
        plan.acts_as(OPEN_APP);
        let id = plan
            .apps
            .first()
            .map(|app| app.bundle_id.clone())
            .unwrap_or_default();
        self.record(&plan);
        let parameters = json!({"WFAppIdentifier": id, "WFSelectedApp": {"BundleIdentifier": id}});
        Ok(Typed::new(
            self.workflow.built_in("openapp", "App", parameters),
            Kind::Nothing,
        ))
    }
}
