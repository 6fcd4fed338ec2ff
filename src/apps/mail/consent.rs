//! What the user is shown of a message before it is drafted or sent.

use super::outgoing::{Kind, Outgoing};
use super::safe_name;
use crate::action::Planned;
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::shorten;

const MAX_SUBJECT_CHARS: usize = 200;

pub fn describe(effect: Effect, outgoing: &Outgoing) -> Planned {
    let what = match outgoing.kind() {
        None => "an email",
        Some(Kind::Reply) => "a reply",
        Some(Kind::ReplyAll) => "a reply to all",
        Some(Kind::Forward) => "a forwarded email",
        Some(Kind::Redirect) => "a redirected email",
    };
    let mut plan = Planned::legacy_draft(
        effect,
        format!(
            "{} {what}",
            if effect == Effect::Send {
                "Send"
            } else {
                "Draft"
            }
        ),
    );
    let [to, cc, bcc] = &outgoing.recipients;
    // A send's recipients are all listed first, where the `to:` rules judge them.
    let lists = match effect {
        Effect::Send => {
            plan.recipients = outgoing.recipients.concat();
            vec![("Of those, as Cc", cc), ("Of those, as Bcc", bcc)]
        }
        _ => vec![("To", to), ("Cc", cc), ("Bcc", bcc)],
    };
    plan.targets.extend(
        lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(label, list)| (label, list.join(", "))),
    );
    plan.targets.push(("From", outgoing.sender.address.clone()));
    plan.targets
        .push(("Subject", shorten(&outgoing.subject, MAX_SUBJECT_CHARS)));
    if let Some((_, fetched)) = &outgoing.original {
        // The subject can be changed, and must not disguise what is quoted or passed on.
        let from = fetched
            .letter
            .from
            .first()
            .map_or("", |person| &person.address);
        plan.targets.push((
            "Quotes the message from",
            shorten(
                &format!("{from}: {}", fetched.letter.subject),
                MAX_SUBJECT_CHARS,
            ),
        ));
        plan.reads_content = true;
    }
    plan.targets.extend(
        outgoing
            .files
            .iter()
            .map(|file| ("Attachment", file.display().to_string())),
    );
    let passed_on = outgoing
        .passed_on()
        .into_iter()
        .flat_map(|fetched| &fetched.letter.attachments);
    plan.targets
        .extend(passed_on.map(|file| ("Attachment", safe_name(&file.name))));
    plan.excerpt =
        (!outgoing.body.text.is_empty()).then(|| Plan::excerpt_of("Text", &outgoing.body.text));
    plan.apps.extend(outgoing.looked_in.clone());
    plan
}
