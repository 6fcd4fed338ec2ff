//! The edit path and the look-ups before it, with no app behind them.

use std::sync::Arc;

use serde_json::json;
use shortcuts_mcp::action::{
    Action, AppLocks, Catalog, Context, Dispatcher, Inverse, Output, ToolSelection,
};
use shortcuts_mcp::apps::kit::{Edit, Editor, ReadBack};
use shortcuts_mcp::error::{Error, Result};
use shortcuts_mcp::journal::Journal;
use shortcuts_mcp::macos::System;
use shortcuts_mcp::policy::{Effect, Gate, Plan, Policy, ShortcutUse};
use shortcuts_mcp::store::Store;

use crate::support::Mac;

/// The context of a call to a server whose only action is `id`, which does nothing.
fn context(mac: &Mac, id: &str) -> Context {
    let plan = |_: serde_json::Value, _| async {
        Ok(Plan::new(Effect::Read, "Read").commit(async { Ok(Output::new(())) }))
    };
    let action = Action::with_schema(id, Effect::Read, "", || json!({}), plan);
    let system = Arc::new(System::new(mac.root().to_owned(), mac.home("")));
    let dispatcher = Dispatcher::new(
        Catalog::new(vec![action], ToolSelection::default()),
        Gate::new(Policy::default(), system),
        AppLocks::new(Arc::new(Store::new(&mac.home("")))),
        Journal::new(Arc::new(Store::new(&mac.home(""))), 0, None),
    );
    dispatcher.context(usize::MAX)
}

/// Its caller cancels during the read that follows the writes, and each item shows only at the
/// second look.
struct Interrupted {
    context: Context,
    has_written: bool,
    read: Vec<u32>,
    reads: usize,
}

impl Editor for Interrupted {
    type Change = u32;
    type Done = u32;

    const READS_IN_BULK: bool = true;

    async fn read_all(&mut self, items: &[&u32]) -> Result<()> {
        if self.has_written {
            self.context.cancel.cancel();
        }
        self.read = items.iter().map(|item| **item).collect();
        self.reads += 1;
        self.context.unless_halted(async {}).await
    }

    async fn is_current(&mut self, _: &mut u32) -> Result<bool> {
        Ok(true)
    }

    async fn write(&mut self, _: &mut u32) -> Result<()> {
        self.has_written = true;
        Ok(())
    }

    async fn read_back(&mut self, item: &u32) -> Result<ReadBack<u32>> {
        Ok(match self.read.contains(item) {
            false => ReadBack::Ignored(Error::failed("It is not there.")),
            true if self.reads < 2 => ReadBack::Pending(Error::failed("Not yet.")),
            true => ReadBack::Applied(*item, Inverse::NOTHING),
        })
    }
}

#[tokio::test]
async fn a_batch_that_is_cancelled_while_it_is_read_back_says_what_was_made() {
    let mac = Mac::sample();
    let context = context(&mac, "any.read");
    let open = |context| async {
        Ok(Interrupted {
            context,
            has_written: false,
            read: Vec::new(),
            reads: 0,
        })
    };
    let edit = Edit::new(vec!["1".into(), "2".into()], vec![Ok(1), Ok(2)]).expect("an edit");
    let output = edit.apply(&context, open).await.expect("a result");
    assert!(context.cancel.is_cancelled());
    assert_eq!(Vec::from_iter(output.value.done()), [&1, &2]);
}

#[tokio::test]
async fn a_look_up_in_mail_or_finder_counts_as_reading_others_words() {
    let mac = Mac::sample();
    let mut run = Plan::new(Effect::Run, "Run a shortcut");
    run.add_shortcut(ShortcutUse {
        name: "Post".to_owned(),
        id: None,
        takes_input: true,
    });
    for name in ["Mail", "Finder"] {
        let app = shortcuts_mcp::apps::ALL.iter().find(|app| app.name == name);
        let app = app.expect("the app");
        let context = context(&mac, app.lookup_action);
        assert!(context.allows_unasked(app.lookup_action, &run));
        app.authorize_lookup(&context).await.expect("allowed");
        assert!(!context.allows_unasked(app.lookup_action, &run), "{name}");
    }
}
