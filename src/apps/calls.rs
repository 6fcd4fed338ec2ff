//! `calls.start`: hands a phone or FaceTime link to macOS, which asks the user before it dials.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::contacts::Lookup;
use crate::apps::kit::{AppDescriptor, BundleSwitch, Mac};
use crate::error::{Error, Result};
use crate::policy::{Content, Effect, Plan};
use crate::text::handle::Kind;

const DEADLINE: Duration = Duration::from_secs(30);
/// The characters to escape in a link, where an address's `?`, `/` or `#` would name someone else.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'+')
    .remove(b'@')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A phone number, an email address, or a contact's name or id.
    to: String,
    /// phone (the default) goes through the user's iPhone; audio and video are FaceTime.
    kind: Option<Medium>,
    /// Which of a contact's numbers or addresses, such as mobile or work.
    label: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Medium {
    Phone,
    Audio,
    Video,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Requested {
    requested: &'static str,
    to: String,
    name: Option<String>,
    label: Option<String>,
}

pub static APP: AppDescriptor = AppDescriptor {
    locks_changes: false,
    // FaceTime is opened by links, and gets no Apple event.
    needs_automation: false,
    bundle_switch: Some(BundleSwitch {
        position: 60,
        title: "Calls",
        rule: "app:FaceTime",
        ability: "ask to start phone and FaceTime calls",
    }),
    ..AppDescriptor::new("FaceTime", &["com.apple.FaceTime"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let description =
        "Start a phone call, or a FaceTime audio or video call. The user confirms it on the Mac.";
    let action = Action::new("calls.start", Effect::Send, description, mac, plan);
    vec![action.keywords(
        "ring dial telephone mobile cell number talk speak voice chat someone person mom \
         mum dad back",
    )]
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Requested>> {
    let either = &[Kind::Phone, Kind::Email];
    let (scheme, noun, kinds): (_, _, &[Kind]) = match input.kind.unwrap_or(Medium::Phone) {
        Medium::Phone if Kind::of(&input.to) == Some(Kind::Email) => {
            return Err(Error::bad_input(
                "An address can only be called by FaceTime. Set `kind` to audio or video.",
            ));
        }
        Medium::Phone => ("tel", "phone call", &[Kind::Phone]),
        Medium::Audio => ("facetime-audio", "FaceTime audio call", either),
        Medium::Video => ("facetime", "FaceTime video call", either),
    };
    let mut lookup = Lookup::new(&mac, &context);
    let to = lookup
        .recipient(&input.to, kinds, input.label.as_deref())
        .await?;
    let link = format!("{scheme}://{}", utf8_percent_encode(&to.handle, ESCAPED));
    let mut plan = Plan::new(Effect::Send, format!("Start a {noun}"));
    plan.add_recipients([to.handle.clone()]);
    plan.add_targets("Contact", &to.name)
        .add_targets("Label", &to.label);
    match lookup.app_read() {
        Some(contacts) => plan.add_app(contacts),
        None => plan.returns(Content::Own),
    };
    let result = Requested {
        requested: noun,
        to: to.handle,
        name: to.name,
        label: to.label,
    };
    Ok(plan.commit(async move {
        let open = mac.system.program("open").arg(link);
        let refusal = format!("macOS did not take the request for a {noun}");
        open.run_change(DEADLINE).await?.require_success(&refusal)?;
        let note = "macOS was asked to place the call. The user must confirm it there, and \
            whether it rings or is answered is not known.";
        Ok(Output::new(result)
            .with_notes([note])
            .with_inverse(Inverse::Irreversible))
    }))
}
